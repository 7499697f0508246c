#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/ir/survey.hpp>
#include <ndsafe/kernels/resize/tuning.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/runtime/launch/shortcut.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>

// A resize has kernels of its own that are many times faster than its fused form. Within a large chain it is therefore
// *staged*: it is written to scratch memory a slab at a time, and the rest of the chain reads it from there.

namespace ndsafe::detail {

/// The most bytes of scratch memory to keep between two passes.
inline index_t slab_room(const device_limits& limits) {
    return std::min(tuning::slab_bytes, limits.max_allocation);
}

NDSAFE_DETAIL_COLD_BEGIN

/// The operands of a kernel, with scratch views in place of those that repay staging.
class staged_operands {
public:
    /// Slabs are a multiple of `unit` layers thick. The kernel's range has this rank and extent.
    staged_operands(const queue& q, const operands& all, const survey& found, int rank, const triple& extent,
                    index_t unit = 1)
        : queue_{q}, last_axis_{rank - 1} {
        if (rank == 1 || has_slabs(all)) return;
        index_t bytes = 0;
        for (std::size_t k = 0; k < all.size();) {
            const bool is_staged = repays(all[k]) && found.is_at_item(k) && found.views[k].is_only_at_item;
            if (is_staged) bytes += all[k].of->size;
            k = is_staged ? stage(all, k) : keep(all, k);
        }
        if (bytes == 0) return;

        const index_t layer = extent.product() / extent[last_axis_], grain = std::lcm(unit, shortcut::slab_grain);
        const index_t wanted = q.limits().is_cpu ? tuning::stage_cpu_bytes : tuning::slab_bytes;
        const index_t most = slab_room(q.limits()) / bytes / layer;
        const index_t grains = std::max<index_t>(std::min(wanted / bytes / layer, most) / grain, 1);
        layers_ = std::min(even_piece(divide_up(extent[last_axis_], grain), grains) * grain, extent[last_axis_]);
        if (layers_ > most) layers_ = 0;
    }

    /// How thick a slab is, or 0 if nothing is to be staged.
    index_t layers() const { return layers_; }

    /// The operands, for a survey.
    const operands& rest() const { return rest_; }

    /// Computes the slab from the layer `first` on. Each scratch view has the whole extent but holds only that slab, so
    /// only the slab's items may be run with the result.
    const operands& compute(index_t first) {
        for (staged_view& each : staged_) {
            operand& view = rest_[each.position];
            const index_t pitch = view.shape.stride[last_axis_], size = view.shape.extent[last_axis_];
            if (!view.memory) view.memory = allocate_scratch(queue_, layers_ * pitch * view.of->size);
            view.shape.offset = -first * pitch;
            operand slab = view;
            slab.is_slab = layers_ < size;
            slab.held_first = first;
            slab.held_end = std::min(first + layers_, size);
            each.faster->write(queue_, each.input, slab);
        }
        return rest_;
    }

private:
    struct staged_view {
        std::size_t position;
        std::shared_ptr<const shortcut> faster;
        operands input;
    };

    bool repays(const operand& part) const {
        const device_limits& limits = queue_.limits();
        if (!has_shortcut(part) || (!limits.is_cpu && part.faster->fused_cost < tuning::stage_least_cost)) return false;
        const index_t least = limits.compute_units * (limits.is_cpu ? tuning::stage_cpu_work : tuning::stage_work);
        return part.shape.size() >= divide_up(least, part.faster->fused_cost);
    }

    std::size_t keep(const operands& all, std::size_t position) {
        rest_.push_back(all[position]);
        return position + 1;
    }

    std::size_t stage(const operands& all, std::size_t position) {
        const operand& part = all[position];
        staged_.push_back({rest_.size(), part.faster, shortcut_input(all, position)});
        append_in_place_of(rest_, part, stand_in_for(part));
        return next_sibling(all, position);
    }

    const queue& queue_;
    int last_axis_;
    index_t layers_ = 0;
    operands rest_;
    lean_vector<staged_view> staged_;
};

NDSAFE_DETAIL_COLD_END

} // namespace ndsafe::detail

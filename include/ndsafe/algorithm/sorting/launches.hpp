#pragma once

#include <ndsafe/algorithm/pipeline.hpp>
#include <ndsafe/core/half.hpp>
#include <ndsafe/kernels/sort/plan.hpp>
#include <ndsafe/kernels/sort/schedule.hpp>
#include <ndsafe/runtime/launch/kernel_cache.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace ndsafe::detail {

/// The kernels that sort lines in place. They are built, and their scratch is allocated, before any is enqueued.
/// It has the queue to itself.
class line_sort {
public:
    /// `keys` and `values` are device views whose lines of this `length` follow one another from their offsets on.
    /// The values are aligned words, or else they have no memory and are left out.
    line_sort(const queue& q, const operand& keys, const operand& values, index_t length, bool is_descending)
        : queue_{q}, work_{q}, lines_{keys.shape.size() / length}, keys_at_{keys.shape.offset},
          values_at_{values.shape.offset} {
        const codegen::sorted_elements of{keys.of->size, is_floating_number(*keys.of),
                                          values.memory ? values.of->size : 0};
        device_limits limits = q.limits();
        while (!try_to_build(of, length, limits)) {
        }
        plan_.job.flip = bits_to_flip(*keys.of, is_descending);

        // A kernel is passed every buffer, so the keys stand in for those that it does not use.
        const auto scratch = [&](index_t bytes) { return bytes > 0 ? allocate_workspace(q, bytes) : keys.memory; };
        all_[position::keys].memory = keys.memory;
        all_[position::values].memory = values.memory ? values.memory : keys.memory;
        all_[position::spare_keys].memory = scratch(plan_.spare_elements * of.key_bytes);
        all_[position::spare_values].memory = scratch(plan_.spare_elements * of.value_bytes);
        all_[position::counts].memory = scratch(plan_.count_bytes);
    }

    void enqueue() {
        for (std::size_t k = 0; k < position::job; ++k)
            work_.use(*all_[k].memory, true);
        codegen::sort_job job = plan_.job;
        for_each_slab(lines_, plan_.job.lines, [&](index_t first, index_t end) {
            job.keys_at = keys_at_ + first * job.length;
            job.values_at = values_at_ + first * job.length;
            job.lines = end - first;
            for (job.place = 0; job.place < plan_.passes; ++job.place) {
                // Keys of one byte have a second pass only to be copied back, which needs no counts.
                const bool has_digit = job.place < plan_.kernels[0].of.key_bytes;
                for (std::size_t k = has_digit ? 0 : built_.size() - 1; k < built_.size(); ++k)
                    launch(*built_[k], plan_.kernels[k], job);
            }
        });
    }

private:
    using position = codegen::sort_operand;

    /// The forms say what the buffers hold, so here they are bytes, and all sorts are one family.
    static operands blank_operands() {
        operands all(position::job, {.kind = operand_kind::view, .of = &type_of<std::uint8_t>, .rank = 1});
        append_value(all, codegen::sort_job{});
        return all;
    }

    static std::uint64_t bits_to_flip(const type& key, bool is_descending) {
        const std::uint64_t sign = std::uint64_t{1} << to_size(8 * key.size - 1);
        if (is_floating_number(key)) return is_descending ? sign : 0;
        return (key.kind == type_kind::signed_integer ? sign : 0) ^ (is_descending ? ~std::uint64_t{0} : 0);
    }

    /// Plans within `limits`, and builds the kernels. If one cannot run in its groups, it lowers the limit and fails.
    bool try_to_build(const codegen::sorted_elements& of, index_t length, device_limits& limits) {
        plan_ = codegen::sort_planner{of, length, lines_, limits, family_.device()}.plan();
        built_.clear();
        for (const codegen::sort_form& form : plan_.kernels) {
            built_.push_back(&family_.variant_for(all_, codegen::variant{form}));
            const index_t most = std::max<index_t>(built_.back()->max_group_size(work_, queue_), 1);
            if (form.group <= most || work_.features().quirks.understates_group_limit) continue;
            limits.max_group_size = most;
            return false;
        }
        return true;
    }

    void launch(device_kernel& kernel, const codegen::sort_form& form, const codegen::sort_job& job) {
        static const codegen::placement in_groups{.span = {}}; // so that `setting::first` counts groups
        std::memcpy(all_[position::job].bytes.data(), &job, sizeof job);
        const grid_shape items{1, {codegen::groups_of(form, job) * form.group, 1, 1}, {form.group, 1, 1}};
        kernel.run(work_, queue_, all_, in_groups, make_plan(items, queue_.limits(), queue_.stream().quoted_name), {});
    }

    const queue& queue_;
    submission work_;
    const index_t lines_, keys_at_, values_at_;
    operands all_ = blank_operands();
    kernel_family& family_ = kernel_cache::of(work_, queue_).family_for(codegen::sort_schedule, {}, all_);
    codegen::sort_plan plan_;
    lean_vector<device_kernel*> built_; // one for each of the plan's kernels
};

} // namespace ndsafe::detail

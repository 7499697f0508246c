#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>
#include <ndsafe/runtime/queue/queue.hpp>

#include <algorithm>
#include <functional>
#include <utility>

// Kernels that hand their results to one another do so through scratch memory. To keep that small, the work is cut
// along one axis into slabs of whole layers. Each slab goes through all the kernels before the next reuses the memory.

namespace ndsafe::detail {

/// The most bytes of scratch memory to keep between two kernels.
inline index_t slab_room(const device_limits& limits) {
    constexpr index_t slab_bytes = 16 << 20; // stays in a GPU's cache, and in the pool
    return std::min(slab_bytes, limits.max_allocation);
}

/// Calls `visit(first, end)` for slabs of a positive `thickness` that cover so many `layers`. The last may be thinner.
template <class Visit>
void for_each_slab(index_t layers, index_t thickness, Visit visit) {
    for (index_t first = 0; first < layers; first += thickness)
        visit(first, std::min(first + thickness, layers));
}

NDSAFE_DETAIL_COLD_BEGIN

/// A list of scratch buffers and of steps. Nothing is allocated or enqueued before `run`, so a pipeline that turns out
/// not to suit can be dropped. The views, and all that the steps refer to, must last until it has run.
class pipeline {
public:
    /// Enqueues one step's work on the layers from `first` up to `end`.
    using step = std::function<void(index_t first, index_t end)>;

    /// Has `view` receive memory for so many of its elements before the first step.
    void add_scratch(operand& view, index_t elements) {
        scratch_.push_back({&view, bytes_of(elements, view.of->size)});
    }

    void add_step(step next) { steps_.push_back(std::move(next)); }

    /// Takes so many `layers` through the steps, a slab at a time. Work that is not cut is one layer.
    void run(const queue& q, index_t layers = 1, index_t thickness = 1) const {
        for (const buffer& each : scratch_)
            each.view->memory = allocate_scratch(q, each.bytes);
        for_each_slab(layers, thickness, [&](index_t first, index_t end) {
            for (const step& each : steps_)
                each(first, end);
        });
    }

private:
    struct buffer {
        operand* view;
        index_t bytes;
    };

    lean_vector<buffer> scratch_;
    lean_vector<step> steps_;
};

NDSAFE_DETAIL_COLD_END

} // namespace ndsafe::detail

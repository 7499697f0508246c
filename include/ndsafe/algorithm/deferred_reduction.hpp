#pragma once

#include <ndsafe/algorithm/reduce.hpp>
#include <ndsafe/runtime/memory/deferred.hpp>

namespace ndsafe::detail {

/// The results of a reduction that has not run yet. They will lie side by side, x fastest.
struct deferred_reduction : deferred_storage {
    stored_reduction work;
    tiling by;

    /// One element for each tile, with the source's rank.
    operand results() const {
        return dense_view(work.steps.result(), source[0].rank, by.tile_counts(source[0].shape.extent));
    }

protected:
    ~deferred_reduction() = default;
};

/// The reduction that a view stands for, if any.
inline const deferred_reduction* reduction_of(const operand& part) {
    return static_cast<const deferred_reduction*>(deferred_of(part)); // nothing else is deferred
}

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/algorithm/deferred_reduction.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/reduce.hpp>
#include <ndsafe/algorithm/row_fusion.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/ownership.hpp>

#include <algorithm>
#include <memory>
#include <utility>

namespace ndsafe {

/// The most reductions that an expression can have one within another.
inline constexpr int max_reduction_depth = 100;

namespace detail {

/// How a `deferred_reduction` runs.
struct runnable_reduction final : deferred_reduction {
    std::shared_ptr<storage> compute(const queue& q, const operands& ready) const override {
        const operand filled = temporary_like(q, results());
        reduce_into(q, ready, work, tiling{by.tile}, filled);
        return filled.memory;
    }

    bool write_directly(const queue& q, const operands& reader, const operand& destination) const override {
        if (reader[0].kind != operand_kind::view) return write_by_rows(q, reader, destination);
        if (reader[0].shape.extent != by.result_extent(source[0].shape.extent)) return false;
        reduce_into(q, source, work, by, destination);
        return true;
    }
};

/// A view of `rank` axes that stands for the results of a reduction.
NDSAFE_DETAIL_ENTRY operands deferred_results(const operands& source, stored_reduction work, const tiling& by,
                                              int rank) {
    const shape_t extent = by.result_extent(source[0].shape.extent);
    if (!extent.empty()) check_not_empty(work.steps.traits, source[0]);
    const auto memory = share(new runnable_reduction{});
    for (const operand& part : source)
        if (const deferred_storage* const inner = deferred_of(part))
            memory->depth = std::max(memory->depth, inner->depth + 1);
    if (memory->depth > max_reduction_depth)
        throw limit_error{text("nd::reduce would make an expression of ", memory->depth,
                               " reductions one within another, and the limit is ", max_reduction_depth,
                               "; nd::evaluate some of it into an array first")};
    memory->kind = storage_kind::deferred;
    memory->root = memory.get(); // so that it overlaps nothing else
    memory->source = source;
    memory->work = std::move(work);
    memory->by = by;
    return sole_part(dense_view(memory->work.steps.result(), rank, extent, memory));
}

} // namespace detail

} // namespace ndsafe

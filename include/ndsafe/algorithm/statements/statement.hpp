#pragma once

#include <ndsafe/algorithm/cast.hpp>
#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/deferred_reduction.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/lean_vector.hpp>

#include <utility>

namespace ndsafe::detail {

/// One statement of `nd::run`, with its types erased. The extents of its two sides agree.
struct statement {
    operands source;     // has the destination's type, unless it is a reduction
    operand destination; // has no memory if the result is returned

    bool is_returned() const { return !destination.memory; }

    /// The reduction whose results are the source as they are, if any.
    const deferred_reduction* reduction() const {
        const deferred_reduction* const found = reduction_of(source[0]);
        if (found == nullptr) return nullptr;
        return source[0].shape.extent == found->by.result_extent(found->source[0].shape.extent) ? found : nullptr;
    }

    /// What a pass over memory computes at each index.
    const operands& elements() const { return reduction() != nullptr ? reduction()->source : source; }
};

using statements = lean_vector<statement>;

/// Throws `argument_error` unless the extents agree.
NDSAFE_DETAIL_ENTRY statement assigning(operands source, operand destination,
                                        plain_range flexible = plain_range::neither) {
    if (flexible == plain_range::source) adopt_extent(source[0], destination);
    if (flexible == plain_range::destination) adopt_extent(destination, source[0]);
    check_equal_extents(source[0], destination, "nd::assign");
    statement made{std::move(source), std::move(destination)};
    if (made.reduction() == nullptr) made.source = converted(*made.destination.of, made.source);
    return made;
}

/// The statement that returns the result of a whole reduction.
inline statement returning(const operands& whole) {
    return {whole, dense_view(*whole[0].of, 1, shape_t::all(1))};
}

} // namespace ndsafe::detail

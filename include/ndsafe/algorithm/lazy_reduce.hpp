#pragma once

#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/deferred_results.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/reduce.hpp>

#include <utility>

// `nd::reduce` with no queue, which gives an expression.

namespace ndsafe {

/// A reduction of all of an expression, as an expression of one element. `nd::run` returns its value.
template <element T>
class whole_reduction : public expression<T, 1> {
public:
    using expression<T, 1>::expression;
};

struct keep_t {};

/// Leaves the axes that are reduced in the result, with length 1, so that it broadcasts against the source.
inline constexpr keep_t keep{};

namespace detail {

template <class T>
inline constexpr bool is_lazy<whole_reduction<T>> = true;

template <class Source, class Operation>
operands lazy_reduction(Source&& source, const Operation& operation, const tiling& by, int rank) {
    const expression_type<Source>& elements = as_expression(std::forward<Source>(source));
    return deferred_results(elements.parts(),
                            stored_reduction_of<reduce_result<Source, Operation>>(elements, operation, by), by, rank);
}

/// The results of a reduction, with the rank of its source.
template <class Source, class Operation>
using kept_reduction = expression<reduce_result<Source, Operation>, rank_of<Source>>;

} // namespace detail

/// The reduction of all of `source`, as an expression of one element. It is computed each time that an expression which
/// holds it runs, and once however often that reads it.
template <expression_like Source, reduces<detail::element_of<Source>> Operation = sum_t>
whole_reduction<reduce_result<Source, Operation>> reduce(Source&& source, const Operation& operation = {}) {
    return whole_reduction<reduce_result<Source, Operation>>{
        detail::lazy_reduction(std::forward<Source>(source), operation, detail::tiling::whole(), 1)};
}

/// The same for each of `nd::tiles{...}`, or along `nd::axis<k>` or `nd::axes<...>`.
template <expression_like Source, reduces<detail::element_of<Source>> Operation,
          divides<detail::rank_of<Source>> Division>
expression<reduce_result<Source, Operation>, Division::result_rank(detail::rank_of<Source>)>
reduce(Source&& source, const Operation& operation, const Division& division) {
    constexpr int rank = Division::result_rank(detail::rank_of<Source>);
    return expression<reduce_result<Source, Operation>, rank>{
        detail::lazy_reduction(std::forward<Source>(source), operation, division.tiling(), rank)};
}

/// The same with the rank of `source`.
template <expression_like Source, reduces<detail::element_of<Source>> Operation,
          divides<detail::rank_of<Source>> Division>
detail::kept_reduction<Source, Operation> reduce(Source&& source, const Operation& operation, const Division& division,
                                                 keep_t /*keep*/) {
    return detail::kept_reduction<Source, Operation>{detail::lazy_reduction(
        std::forward<Source>(source), operation, detail::tiling{division.tiling().tile}, detail::rank_of<Source>)};
}

template <expression_like Source, reduces<detail::element_of<Source>> Operation>
detail::kept_reduction<Source, Operation> reduce(Source&& source, const Operation& operation, keep_t /*keep*/) {
    return detail::kept_reduction<Source, Operation>{detail::lazy_reduction(
        std::forward<Source>(source), operation, detail::tiling::whole(), detail::rank_of<Source>)};
}

/// Reduces along axes that stay, with length 1, into a new array, without waiting.
template <expression_like Source, reduces<detail::element_of<Source>> Operation,
          divides<detail::rank_of<Source>> Division>
array<reduce_result<Source, Operation>, detail::rank_of<Source>>
reduce(const queue& q, Source&& source, const Operation& operation, const Division& division, keep_t /*keep*/) {
    return ndsafe::evaluate(q, ndsafe::reduce(std::forward<Source>(source), operation, division, keep));
}

/// The same into `destination`.
template <expression_like Source, reduces<detail::element_of<Source>> Operation,
          divides<detail::rank_of<Source>> Division, viewable Destination>
void reduce(const queue& q, Source&& source, const Operation& operation, const Division& division, keep_t /*keep*/,
            Destination&& destination) {
    ndsafe::copy(q, ndsafe::reduce(std::forward<Source>(source), operation, division, keep), destination);
}

} // namespace ndsafe

#pragma once

#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/destination.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/host_arithmetic.hpp>
#include <ndsafe/algorithm/on_device.hpp>
#include <ndsafe/algorithm/operations/arg_extremum.hpp>
#include <ndsafe/algorithm/operations/extremum.hpp>
#include <ndsafe/algorithm/operations/fold.hpp>
#include <ndsafe/algorithm/operations/product.hpp>
#include <ndsafe/algorithm/operations/sum.hpp>
#include <ndsafe/algorithm/run_reduction.hpp>
#include <ndsafe/algorithm/tiles.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/language/exact_sum.hpp>
#include <ndsafe/runtime/memory/array.hpp>

#include <bit>
#include <cstddef>
#include <cstring>
#include <string>
#include <type_traits>

namespace ndsafe {

namespace detail {

template <class Operation, class T, int Rank>
struct reduced {
    using steps = decltype(std::declval<const Operation&>().template steps<T>(extent<Rank>{}));
    using type = decltype(std::declval<steps>().finish(std::declval<steps>().identity));
};
template <class Operation, class T, int Rank>
    requires requires { typename Operation::template result<T, Rank>; }
struct reduced<Operation, T, Rank> {
    using type = typename Operation::template result<T, Rank>;
};

} // namespace detail

/// What `Operation` makes of the elements of `Source`.
template <expression_like Source, reduces<detail::element_of<Source>> Operation>
using reduce_result = typename detail::reduced<Operation, detail::element_of<Source>, detail::rank_of<Source>>::type;

namespace detail {

NDSAFE_DETAIL_ENTRY void check_not_empty(const reduce_traits& traits, const operand& source) {
    if (traits.needs_elements && source.shape.size() == 0)
        throw argument_error{text(traits.name, " of no elements has no answer, and the extent is ", extent_text(source),
                                  "; test for that first")};
}

/// The steps that `accumulate` takes. Those that the host cannot call finish on the device.
template <class Operation, class Steps>
reduction whole_steps(const Steps& steps) {
    return erase_steps(Operation::traits, steps, !Operation::traits.combines_on_host);
}

/// The result from the bytes that `accumulate` has returned, or from none if there are no elements. A host that would
/// compute it wrongly, as under -ffast-math, has the device take the same steps in the same order.
template <class Result, class Operation, class Steps>
Result conclude(const queue& q, const Steps& steps, const std::string& bytes) {
    using accumulator = typename Steps::accumulator;
    auto result = steps.finish(steps.identity);
    const auto take = [&](const std::string& finished) {
        std::memcpy(static_cast<void*>(&result), finished.data(), sizeof result);
    };
    if (bytes.empty()) return std::bit_cast<Result>(result);
    if constexpr (!Operation::traits.combines_on_host) {
        take(bytes);
    } else if (constexpr bool is_floating = has_floats(type_of<accumulator>);
               is_floating && !has_exact_host_arithmetic<Steps>()) {
        take(conclude_on_device(q, erase_steps(Operation::traits, steps, true), bytes));
    } else {
        accumulator total = steps.identity, next = steps.identity;
        for (std::size_t at = 0; at < bytes.size(); at += sizeof next) {
            std::memcpy(static_cast<void*>(&next), bytes.data() + at, sizeof next);
            total = steps.combine(total, next);
        }
        if constexpr (has_check<Steps>)
            if (!steps.fits(total)) refuse_total(Operation::traits.name, "the total", type_of<Result>);
        result = steps.finish(total);
    }
    return std::bit_cast<Result>(result);
}

/// A reduction whose results go to memory.
struct stored_reduction {
    reduction steps;     // they finish
    operands of_nothing; // the result for a tile with no elements, if the source is empty
};

/// The same for results of the type `Stored`.
template <class Stored, class T, int Rank, class Operation>
stored_reduction stored_reduction_of(const expression<T, Rank>& source, const Operation& operation, const tiling& by) {
    if constexpr (sums_few<Operation, T>)
        if (by.largest_tile(source.extent().axes()) > few_terms<T>)
            return stored_reduction_of<Stored>(source, long_sum_t{}, by);
    using result = typename reduced<Operation, T, Rank>::type;
    const auto steps = operation.template steps<T>(source.extent());
    stored_reduction work{erase_steps(Operation::traits, steps, true), {}};
    if constexpr (!same_type(type_of<result>, type_of<Stored>)) work.steps = finishing_as(type_of<Stored>, work.steps);
    if (source.size() == 0 && !Operation::traits.needs_elements) {
        using converted_to = std::conditional_t<same_type(type_of<result>, type_of<Stored>), result, Stored>;
        append_value(work.of_nothing, static_cast<converted_to>(std::bit_cast<result>(steps.finish(steps.identity))));
    }
    return work;
}

NDSAFE_DETAIL_ENTRY void reduce_into(const queue& q, const operands& source, const stored_reduction& work,
                                     const tiling& by, const operand& destination) {
    const operand results = by.results_in(destination, source[0]);
    if (results.shape.size() == 0) return;
    check_not_empty(work.steps.traits, source[0]);
    if (source[0].shape.size() == 0) {
        operand repeated = results;
        repeated.shape = {0, results.shape.extent, shape_t::all(0)};
        repeated.memory = wrap_host(work.of_nothing[0].bytes.data(), results.of->size);
        return copy_parts(q, {repeated}, results);
    }
    const bool is_direct = !is_host_view(results) && !is_overwritten_by(source, results);
    const operand written = is_direct ? results : temporary_like(q, results);
    run_reduction(q, {on_device(q, source), by.tile, written}, work.steps,
                  is_host_view(results) ? waiting::anyway : waiting::avoided);
    if (!is_direct) copy_parts(q, {written}, results);
}

/// `Stored` is the type of the destination's elements.
template <class Stored, class T, int Rank, class Operation>
void reduce_into(const queue& q, const expression<T, Rank>& source, const Operation& operation, const tiling& by,
                 const operand& destination) {
    reduce_into(q, source.parts(), stored_reduction_of<Stored>(source, operation, by), by, destination);
}

} // namespace detail

/// Reduces all of `source` to one value, in one pass over memory, and waits for it.
template <expression_like Source, reduces<detail::element_of<Source>> Operation = sum_t>
reduce_result<Source, Operation> reduce(const queue& q, Source&& source, const Operation& operation = {}) {
    const detail::expression_type<Source>& elements = detail::as_expression(std::forward<Source>(source));
    if constexpr (detail::sums_few<Operation, detail::element_of<Source>>)
        if (elements.size() > detail::few_terms<detail::element_of<Source>>)
            return ndsafe::reduce(q, elements, detail::long_sum_t{});
    detail::check_not_empty(Operation::traits, elements.parts()[0]);
    const auto steps = operation.template steps<detail::element_of<Source>>(elements.extent());
    if (elements.size() == 0) q.finish();
    return detail::conclude<reduce_result<Source, Operation>, Operation>(
        q, steps,
        elements.size() == 0
            ? std::string{}
            : detail::accumulate(q, detail::on_device(q, elements.parts()), detail::whole_steps<Operation>(steps)));
}

/// Reduces all of `source` into the one element of `destination`, without waiting if that is on the device.
/// Here and below, a `float` result may go to halves, and the reverse.
template <expression_like Source, reduces<detail::element_of<Source>> Operation, viewable Destination>
void reduce(const queue& q, Source&& source, const Operation& operation, Destination&& destination) {
    using stored = detail::stored_type<reduce_result<Source, Operation>, Destination>;
    if constexpr (detail::destination_check<stored, view_type<Destination>::rank, Destination>::value)
        detail::reduce_into<stored>(q, detail::as_expression(std::forward<Source>(source)), operation,
                                    detail::tiling::whole(), detail::destination_operand(destination));
}

/// Reduces each of `nd::tiles{...}`, or along `nd::axis<k>`, into `destination`, without waiting if that is on the
/// device.
template <expression_like Source, reduces<detail::element_of<Source>> Operation,
          divides<detail::rank_of<Source>> Division, viewable Destination>
void reduce(const queue& q, Source&& source, const Operation& operation, const Division& division,
            Destination&& destination) {
    constexpr int rank = Division::result_rank(detail::rank_of<Source>);
    using stored = detail::stored_type<reduce_result<Source, Operation>, Destination>;
    if constexpr (detail::destination_check<stored, rank, Destination>::value)
        detail::reduce_into<stored>(q, detail::as_expression(std::forward<Source>(source)), operation,
                                    division.tiling(), detail::destination_operand(destination));
}

/// Reduces each of `nd::tiles{...}`, or along `nd::axis<k>`, into a new array, without waiting.
template <expression_like Source, reduces<detail::element_of<Source>> Operation,
          divides<detail::rank_of<Source>> Division>
array<reduce_result<Source, Operation>, Division::result_rank(detail::rank_of<Source>)>
reduce(const queue& q, Source&& source, const Operation& operation, const Division& division) {
    constexpr int rank = Division::result_rank(detail::rank_of<Source>);
    const detail::expression_type<Source>& elements = detail::as_expression(std::forward<Source>(source));
    const detail::shape_t sizes = division.tiling().result_extent(elements.extent().axes());
    array<reduce_result<Source, Operation>, rank> results{q, extent<rank>::from_axes(sizes), detail::uninitialized};
    ndsafe::reduce(q, elements, operation, division, results);
    return results;
}

/// Names the cause where none of those takes complex numbers, on a queue or a device group.
template <class Devices, expression_like Source, detail::one_of<minimum_t, maximum_t, arg_min_t, arg_max_t> Operation,
          class... Rest>
    requires detail::complex_number<detail::element_of<Source>>
detail::element_of<Source> reduce(const Devices& /*devices*/, Source&& /*source*/, const Operation& /*operation*/,
                                  Rest&&... /*rest*/) {
    using problem = refused::complex_numbers_have_no_order_so_map_them_to_real_ones<detail::element_of<Source>>;
    static_cast<void>(detail::check<problem*>::value);
    return {};
}

} // namespace ndsafe

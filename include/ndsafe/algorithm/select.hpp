#pragma once

#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/lines.hpp>
#include <ndsafe/algorithm/run_reduction.hpp>
#include <ndsafe/algorithm/where.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/pair.hpp>
#include <ndsafe/kernels/schedules.hpp>

#include <cstring>
#include <string>
#include <utility>

// Each selection is a line of *candidates*: pairs of a value and whether it is kept.

namespace ndsafe {

namespace refused {

template <class Given>
struct elements_cannot_be_compared_so_map_them_to_numbers;

} // namespace refused

namespace detail {

template <class T>
inline constexpr const type& candidate_of = type_of<std::pair<T, bool>>;

/// As in `nd::where`, an element that can fault is computed only if it is kept.
NDSAFE_DETAIL_ENTRY operands masked_candidates(const queue& q, const type& candidate, const operands& source,
                                               const operands& mask) {
    if (common_domain("nd::copy_if", domain_of(source), domain_of(mask)) != domain_of(source))
        throw argument_error{text("nd::copy_if needs a mask that broadcasts to the source's extent ",
                                  extent_text(source[0]), ", but the mask's is ", extent_text(mask[0]))};
    const char* const pairing =
        can_fault(source) ? "[](nd::index<Rank> i) -> T { if (mask[i]) return {source[i], true}; return T{}; }"
                          : "[](nd::index<Rank> i) -> T { return {source[i], static_cast<bool>(mask[i])}; }";
    operands pairs = element_wise({"nd::copy_if", pairing}, candidate, no_cost, {{"mask", mask}, {"source", source}});
    keep_under_mask(pairs);
    return as_one_line(q, ready_to_fuse(q, std::move(pairs)));
}

/// The first element of each run, or with `gives_offsets` its position and at the end the size.
NDSAFE_DETAIL_ENTRY operands run_candidates(const queue& q, const type& candidate, const operands& source,
                                            bool gives_offsets) {
    const operands line = as_one_line(q, ready_to_fuse(q, source));
    const index_t size = line[0].shape.size();
    // The ends are clamped rather than branched around, so that a kernel's loads can overlap.
    const auto write = [&] {
        return fill(R"([](nd::index<1> i) -> T {
    const nd::index_t last = source.extent(0) - 1;
    const auto own = source.unchecked(std::min(i.x(), last)$rest);
    const auto previous = source.unchecked(std::max(i.x() - 1, nd::index_t{0})$rest);
    return {$value, i.x() == 0 || i.x() > last || !(own == previous)};
})",
                    {{"rest", for_each_axis(line[0].rank - 1, "", ", 0")}, {"value", gives_offsets ? "i.x()" : "own"}});
    };
    operands pairs = computed_view({gives_offsets ? "nd::runs" : "nd::unique", write}, candidate,
                                   {1, shape_t::sizes(size + (gives_offsets ? 1 : 0))}, {{"source", line}});
    pairs[0].is_shifted = true;
    return pairs;
}

/// Writes as many of the kept values as a device view holds. If `waits`, returns how many are kept.
inline index_t write_kept(const queue& q, const operands& candidates, const operand& destination, bool waits) {
    const auto enqueue = [&](const operand& count, index_t /*room*/) {
        operands all = candidates;
        all.push_back(variable_like(all[0], *all[0].of, codegen::element_variable));
        all.push_back(destination);
        all.push_back(count);
        tiled_launch{q, codegen::selection_schedule, std::move(all)}.run();
        return index_t{1};
    };
    if (!waits) return enqueue(scratch_view(q, type_of<index_t>, 1, shape_t::all(1)), 0);
    index_t count = 0;
    std::memcpy(&count, read_results(q, {{"nd::copy_if"}, value_parts(count)}, 1, enqueue).data(), sizeof count);
    return count;
}

NDSAFE_DETAIL_ENTRY index_t count_kept(const queue& q, const operands& candidates) {
    if (candidates[0].shape.size() == 0) return 0;
    return write_kept(q, candidates, dense_view(*candidates[0].of->fields[0].of, 1, shape_t::sizes(0), no_storage()),
                      true);
}

/// `destination` has been made with the size that `count_kept` gave.
NDSAFE_DETAIL_ENTRY void fill_with_kept(const queue& q, const operands& candidates, const operand& destination) {
    if (destination.shape.size() > 0) write_kept(q, candidates, destination, false);
}

NDSAFE_DETAIL_ENTRY index_t select_into(const queue& q, const operands& candidates, const operand& destination) {
    const index_t size = candidates[0].shape.size(), room = destination.shape.size();
    if (size > 0 && room >= size && !is_host_view(destination) && !is_overwritten_by(candidates, destination))
        return write_kept(q, candidates, destination, true);

    const index_t count = count_kept(q, candidates);
    if (count > room)
        throw argument_error{text("nd::copy_if keeps ", count, " elements, but the destination holds only ", room,
                                  "; give it more room, or leave it out to get a new array")};
    const operand front = slab_of(destination, 0, 0, count);
    const bool is_direct = !is_host_view(front) && !is_overwritten_by(candidates, front);
    const operand written = is_direct ? front : temporary_like(q, front);
    fill_with_kept(q, candidates, written);
    if (!is_direct) copy_parts(q, {written}, front);
    return count;
}

template <class T>
array<T> selected_array(const queue& q, const operands& candidates) {
    array<T> kept{q, extent<1>{count_kept(q, candidates)}, uninitialized};
    fill_with_kept(q, candidates, destination_operand(kept));
    return kept;
}

template <class Mask>
using mask_check = check<std::conditional_t<std::integral<element_of<Mask>>, void,
                                            refused::mask_must_be_bools_or_integers_so_compare_it<element_of<Mask>>>*>;

template <class T>
using comparison_check = check<std::conditional_t<number<T> || complex_number<T> || is_vec<T>, void,
                                                  refused::elements_cannot_be_compared_so_map_them_to_numbers<T>>*>;

template <class Source, class Mask>
operands candidates_of(const queue& q, Source&& source, Mask&& mask) {
    static_cast<void>(mask_check<Mask>::value);
    return masked_candidates(q, candidate_of<element_of<Source>>, parts_of(std::forward<Source>(source)),
                             parts_of(std::forward<Mask>(mask)));
}

} // namespace detail

/// A new array of the elements whose `mask` is set, in their order, x fastest. The mask is `bool`s or integers, and is
/// broadcast to the source. An element that is not kept cannot fault. It waits for their count.
template <expression_like Source, expression_like Mask>
array<detail::element_of<Source>> copy_if(const queue& q, Source&& source, Mask&& mask) {
    return detail::selected_array<detail::element_of<Source>>(
        q, detail::candidates_of(q, std::forward<Source>(source), std::forward<Mask>(mask)));
}

/// Writes them to the front of `destination`, which has rank 1 and may overlap the source, and returns their count.
/// If they do not fit, that is an `argument_error` and nothing is written. With room for the whole source it takes one
/// pass, and otherwise two.
template <expression_like Source, expression_like Mask, viewable Destination>
index_t copy_if(const queue& q, Source&& source, Mask&& mask, Destination&& destination) {
    if constexpr (detail::destination_check<detail::element_of<Source>, 1, Destination>::value)
        return detail::select_into(q, detail::candidates_of(q, std::forward<Source>(source), std::forward<Mask>(mask)),
                                   detail::destination_operand(destination));
    else
        return 0;
}

/// A new array of the first element of each run of equal ones, x fastest. They are numbers or vectors, and compare by
/// `==`, so each NaN is a run of its own. It waits for their count.
template <expression_like Source>
array<detail::element_of<Source>> unique(const queue& q, Source&& source) {
    using T = detail::element_of<Source>;
    static_cast<void>(detail::comparison_check<T>::value);
    return detail::selected_array<T>(
        q, detail::run_candidates(q, detail::candidate_of<T>, detail::parts_of(std::forward<Source>(source)), false));
}

/// Where each of those runs begins, and then the size of the source: the offsets that `nd::segments` takes.
template <expression_like Source>
array<index_t> runs(const queue& q, Source&& source) {
    static_cast<void>(detail::comparison_check<detail::element_of<Source>>::value);
    const detail::expression_type<Source>& elements = detail::as_expression(std::forward<Source>(source));
    if (elements.size() == 0) return array<index_t>{q, extent<1>{1}};
    return detail::selected_array<index_t>(
        q, detail::run_candidates(q, detail::candidate_of<index_t>, elements.parts(), true));
}

} // namespace ndsafe

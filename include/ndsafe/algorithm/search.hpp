#pragma once

#include <ndsafe/algorithm/broadcast.hpp>
#include <ndsafe/algorithm/comparisons.hpp>
#include <ndsafe/algorithm/constant.hpp>
#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/order.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/core/refused.hpp>
#include <ndsafe/runtime/launch/shortcut.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <utility>

namespace ndsafe::refused {

template <class Given>
struct sorted_elements_must_have_rank_1;
template <class Sorted, class Value>
struct a_search_compares_real_numbers_or_values_of_one_enum;

} // namespace ndsafe::refused

namespace ndsafe {

namespace detail {

struct search_kind {
    bool passes_equals; // as an upper bound does
    bool is_descending;

    const char* where() const { return passes_equals ? "nd::upper_bound" : "nd::lower_bound"; }
};

/// The text for whether the search for `b` goes past the element `a`.
inline std::string passes_text(const search_kind& kind, const type& a, const type& b) {
    std::string compares = comparison_text(a, text(kind.is_descending ? ">" : "<", kind.passes_equals ? "=" : ""), b);
    if (b.kind != type_kind::floating) return compares;
    return kind.passes_equals ? text("(", compares, ") | (b != b)") : text("(", compares, ") | ((b != b) & (a == a))");
}

/// The answer is one of the `count` positions from `first` on, and each turn halves them. Whatever the elements are,
/// `first + count` never grows and `half` is never 0, so no read needs a check.
inline std::string search_text(const search_kind& kind, const type& element, const type& value, bool is_short) {
    return text("[](nd::index<Rank> i) { using Position = ", is_short ? "std::uint32_t" : "std::uint64_t", R"(;
    const auto b = values[i];
    Position first = 0, count = static_cast<Position>(sorted.extent(0)) + 1U;
    for (int turn = 0; turn < turns; ++turn) {
        const Position half = count >> 1;
        const Position middle = first + half;
        const auto a = sorted.unchecked(middle - 1U);
        first = ()",
                passes_text(kind, element, value), R"() ? middle : first;
        count -= half;
    }
    return static_cast<nd::index_t>(first);
})");
}

NDSAFE_DETAIL_ENTRY operands searched(const search_kind& kind, const operands& sorted, const operands& given) {
    const operands values = given[0].kind == operand_kind::value ? repeated_value({1, shape_t::all(1)}, given) : given;
    const index_t size = sorted[0].shape.size();
    const bool is_short = size < UINT32_MAX;
    // As a byte, this shows the passes that the loop is too short to need stopping after a fault.
    const auto turns = static_cast<std::uint8_t>(std::bit_width(static_cast<std::uint64_t>(size)));
    const auto write = [&] { return search_text(kind, *sorted[0].of, *values[0].of, is_short); };
    operands parts =
        computed_view({kind.where(), write, (kind.is_descending ? 1 : 0) + (is_short ? 2 : 0)}, type_of<index_t>,
                      domain_of(values), {{"sorted", sorted}, {"values", values}, {"turns", value_parts(turns)}});
    const index_t reads = std::min(values[0].shape.size(), INT64_MAX / 64) * turns;
    parts[0].faster = share(new shortcut{.input_reads = static_cast<double>(turns),
                                         .evaluate = evaluated,
                                         .has_costly_input = is_costly_to_repeat(sorted, reads)});
    return parts;
}

template <class Values>
using search_expression = expression<index_t, std::max(input_traits<Values>::rank, 1)>;

template <class Element, int Rank, class Value>
constexpr auto search_problem() {
    if constexpr (Rank != 1)
        return problem<refused::sorted_elements_must_have_rank_1<refused::given<Rank>>>;
    else if constexpr (!ordered_elements<Element, Value>)
        return problem<refused::a_search_compares_real_numbers_or_values_of_one_enum<Element, Value>>;
    else
        return problem<>;
}

template <class Sorted, class Values>
search_expression<Values> checked_search(const search_kind& kind, Sorted&& sorted, Values&& values) {
    using found = decltype(search_problem<element_of<Sorted>, rank_of<Sorted>, input_element<Values>>());
    static_cast<void>(check<found>::value);
    return search_expression<Values>{searched(kind, compared_parts<Values>(kind.where(), std::forward<Sorted>(sorted)),
                                              compared_parts<Sorted>(kind.where(), std::forward<Values>(values)))};
}

} // namespace detail

/// For each of `values`, how many elements of `sorted` come before it: the first place where it could be inserted.
/// A single value gives one element. Numbers compare as for `<`, but NaN comes last and equals any other NaN. If
/// `sorted` is not in order, each result is still from 0 to its size.
template <expression_like Sorted, detail::pointwise_input Values>
detail::search_expression<Values> lower_bound(Sorted&& sorted, Values&& values) {
    return detail::checked_search({false, false}, std::forward<Sorted>(sorted), std::forward<Values>(values));
}

/// The same for elements that fall.
template <expression_like Sorted, detail::pointwise_input Values>
detail::search_expression<Values> lower_bound(Sorted&& sorted, Values&& values, descending_t /*order*/) {
    return detail::checked_search({false, true}, std::forward<Sorted>(sorted), std::forward<Values>(values));
}

/// Like `lower_bound`, but counts the equal elements too: the last place where each value could be inserted.
template <expression_like Sorted, detail::pointwise_input Values>
detail::search_expression<Values> upper_bound(Sorted&& sorted, Values&& values) {
    return detail::checked_search({true, false}, std::forward<Sorted>(sorted), std::forward<Values>(values));
}

/// The same for elements that fall.
template <expression_like Sorted, detail::pointwise_input Values>
detail::search_expression<Values> upper_bound(Sorted&& sorted, Values&& values, descending_t /*order*/) {
    return detail::checked_search({true, true}, std::forward<Sorted>(sorted), std::forward<Values>(values));
}

} // namespace ndsafe

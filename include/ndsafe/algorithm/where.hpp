#pragma once

#include <ndsafe/algorithm/border.hpp>
#include <ndsafe/algorithm/comparisons.hpp>
#include <ndsafe/algorithm/element_wise.hpp>
#include <ndsafe/algorithm/operand_types.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/runtime/launch/arguments.hpp>
#include <ndsafe/runtime/launch/nested_filters.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

// `nd::where`, and the logical operators, which choose in the same way. A side that can fault is computed only where it
// is chosen. Any other is computed everywhere, so that a kernel can load its elements ahead of time and in bulk.

namespace ndsafe {

namespace refused {

template <class Given>
struct mask_must_be_bools_or_integers_so_compare_it;
template <class Chosen, class Other>
struct sides_have_no_common_type_so_use_nd_cast;

} // namespace refused

namespace detail {

/// Whether any of the tree at `position` has a check that can fail: a user's function, a lookup, or integer arithmetic.
inline bool can_fault(const operands& all, std::size_t position = 0) {
    return std::any_of(all.begin() + position, all.begin() + next_sibling(all, position), [](const operand& part) {
        if (part.kind != operand_kind::computed || has_shortcut(part)) return false;
        return part.element_wise_cost < 0 || (part.element_wise_cost > 0 && lane_type_of(*part.of).is_integer());
    });
}

/// For a computed view whose first input is a mask. To evaluate a later one's broadcast first would take it out from
/// under that.
inline void keep_under_mask(operands& parts) {
    for (std::size_t k = next_sibling(parts, input_position(0)); k < parts.size(); ++k)
        if (is_costly_broadcast(parts[k]) && can_fault(parts, k)) parts[k].faster = nullptr;
}

NDSAFE_DETAIL_ENTRY operands selected(const char* where, const type& result, const operands& mask,
                                      const operands& chosen, const operands& other) {
    const bool guards_chosen = can_fault(chosen), guards_other = can_fault(other);
    const auto source = [&] {
        std::string statements = "const bool is_set = mask[i]; ";
        const auto side = [&](const char* name, const operands& parts, bool is_guarded) {
            const std::string element =
                text(same_type(*parts[0].of, result) ? "" : "static_cast<T>", "(", name, "[i])");
            if (!is_guarded) statements += text("const T ", name, "_element = ", element, "; ");
            return is_guarded ? element : text(name, "_element");
        };
        const std::string first = side("chosen", chosen, guards_chosen), second = side("other", other, guards_other);
        return text("[](nd::index<Rank> i) -> T { ", statements, "return is_set ? ", first, " : ", second, "; }");
    };
    operands parts = element_wise({where, source, (guards_chosen ? 1 : 0) + (guards_other ? 2 : 0)}, result, no_cost,
                                  {{"mask", mask}, {"chosen", chosen}, {"other", other}});
    keep_under_mask(parts);
    return parts;
}

template <class X>
concept mask_input = pointwise_input<X> && std::integral<input_element<X>>;

template <class... Inputs>
concept mask_inputs = pointwise_inputs<Inputs...> && (mask_input<Inputs> && ...);

/// `X` is a single value that can take the type of the elements of `Other`.
template <class X, class Other>
concept takes_type_of = single_value<X> && !single_value<Other> && fills<input_element<X>, input_element<Other>>;

template <class Chosen, class Other>
concept have_sum = arithmetic_input<Chosen> && arithmetic_input<Other> && element<arithmetic_result<Chosen, Other>>;

template <class Chosen, class Other>
concept has_type_of = std::same_as<input_element<Chosen>, input_element<Other>> || takes_type_of<Chosen, Other>;

template <class Chosen, class Other>
auto selected_value() {
    if constexpr (has_type_of<Chosen, Other>)
        return std::type_identity<input_element<Other>>{};
    else if constexpr (has_type_of<Other, Chosen> || !have_sum<Chosen, Other>)
        return std::type_identity<input_element<Chosen>>{};
    else
        return std::type_identity<arithmetic_result<Chosen, Other>>{};
}

template <class Chosen, class Other>
using selected_type = typename decltype(selected_value<Chosen, Other>())::type;

template <class Mask, class Chosen, class Other>
constexpr auto where_problem() {
    if constexpr (!mask_input<Mask>)
        return problem<refused::mask_must_be_bools_or_integers_so_compare_it<input_element<Mask>>>;
    else if constexpr (has_type_of<Chosen, Other> || has_type_of<Other, Chosen> || have_sum<Chosen, Other>)
        return problem<>;
    else
        return problem<refused::sides_have_no_common_type_so_use_nd_cast<input_element<Chosen>, input_element<Other>>>;
}

template <class T, class Side>
decltype(auto) side_parts(Side&& side) {
    if constexpr (single_value<Side>)
        return element_parts<T>("nd::where's value ", side, ", or nd::cast the other side");
    else
        return parts_of(std::forward<Side>(side));
}

} // namespace detail

/// `mask[i] ? chosen[i] : other[i]`, and as there, the side that is not chosen cannot fault. All three broadcast.
/// A scalar takes the type of the other side's elements if it loses no fraction; other types promote as in a sum.
template <detail::pointwise_input Mask, detail::pointwise_input Chosen, detail::pointwise_input Other>
    requires(expression_like<Mask> || expression_like<Chosen> || expression_like<Other>)
detail::expression_over<detail::selected_type<Chosen, Other>, Mask, Chosen, Other> where(Mask&& mask, Chosen&& chosen,
                                                                                         Other&& other) {
    using result = detail::selected_type<Chosen, Other>;
    detail::operands parts;
    if constexpr (detail::check<decltype(detail::where_problem<Mask, Chosen, Other>())>::value)
        parts =
            detail::selected("nd::where", detail::type_of<result>, detail::unconverted_parts(std::forward<Mask>(mask)),
                             detail::side_parts<result>(std::forward<Chosen>(chosen)),
                             detail::side_parts<result>(std::forward<Other>(other)));
    return detail::expression_over<result, Mask, Chosen, Other>{std::move(parts)};
}

/// For `bool`s and integers. As in C++, `right` cannot fault where `left` decides the result.
template <class Left, class Right>
    requires detail::mask_inputs<Left, Right>
detail::mask_expression<Left, Right> operator&&(Left&& left, Right&& right) {
    return detail::mask_expression<Left, Right>{
        detail::selected("operator&&", detail::type_of<bool>, detail::unconverted_parts(std::forward<Left>(left)),
                         detail::unconverted_parts(std::forward<Right>(right)), detail::value_parts(false))};
}

template <class Left, class Right>
    requires detail::mask_inputs<Left, Right>
detail::mask_expression<Left, Right> operator||(Left&& left, Right&& right) {
    return detail::mask_expression<Left, Right>{
        detail::selected("operator||", detail::type_of<bool>, detail::unconverted_parts(std::forward<Left>(left)),
                         detail::value_parts(true), detail::unconverted_parts(std::forward<Right>(right)))};
}

template <class Source>
    requires detail::mask_inputs<Source>
detail::mask_expression<Source> operator!(Source&& source) {
    return detail::mask_expression<Source>{
        detail::element_wise({"operator!", "[](nd::index<Rank> i) { return !source[i]; }"}, detail::type_of<bool>,
                             detail::no_cost, {{"source", detail::parts_of(std::forward<Source>(source))}})};
}

} // namespace ndsafe

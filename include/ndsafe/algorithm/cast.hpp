#pragma once

#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/language/saturate_cast.hpp>

#include <concepts>
#include <utility>

namespace ndsafe {

namespace detail {

/// Both are scalars, or vectors with as many lanes, or they are one type.
template <class From, class To>
concept castable_to = std::same_as<From, To> || requires(const From& value) { saturate_cast<To>(value); };

inline operands saturated(const type& result, const operands& source) {
    if (same_type(result, *source[0].of)) return source;
    return computed_view({"nd::saturate_cast", "[](nd::index<Rank> i) { return nd::saturate_cast<T>(source[i]); }"},
                         result, domain_of(source), {{"source", source}});
}

inline operands converted(const type& result, const operands& source) {
    if (lane_type_of(*source[0].of).kind != type_kind::floating || !lane_type_of(result).is_integer())
        return saturated(result, source);
    return computed_view({"nd::cast", "[](nd::index<Rank> i) { return static_cast<T>(source[i]); }"}, result,
                         domain_of(source), {{"source", source}});
}

} // namespace detail

/// Converts each element, or each lane. An integer saturates at the limits of another. A floating value is truncated,
/// and if that does not fit the integer, or is NaN, it is a `bounds_error` when the expression runs.
template <element To, expression_like Source>
    requires detail::castable_to<detail::element_of<Source>, To>
expression<To, detail::rank_of<Source>> cast(Source&& source) {
    return expression<To, detail::rank_of<Source>>{
        detail::converted(detail::type_of<To>, detail::as_expression(std::forward<Source>(source)).parts())};
}

/// The same, except that floating values saturate too, and NaN gives 0.
template <element To, expression_like Source>
    requires detail::castable_to<detail::element_of<Source>, To>
expression<To, detail::rank_of<Source>> saturate_cast(Source&& source) {
    return expression<To, detail::rank_of<Source>>{
        detail::saturated(detail::type_of<To>, detail::as_expression(std::forward<Source>(source)).parts())};
}

} // namespace ndsafe

#pragma once

#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/numbers.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/language/saturate_cast.hpp>
#include <ndsafe/runtime/launch/arguments.hpp>

#include <concepts>
#include <utility>

namespace ndsafe {

namespace refused {

template <class From, class To>
struct complex_numbers_do_not_cast_to_real_ones_so_map_them_to_a_part;

} // namespace refused

namespace detail {

/// Both are numbers, or vectors with as many lanes, or they are one type.
template <class From, class To>
concept castable_to = std::same_as<From, To> || converts_to_complex<From, To> ||
                      requires(const widened<From>& value) { saturate_cast<widened<To>>(value); };

NDSAFE_DETAIL_ENTRY operands converted(const type& result, const operands& source) {
    if (same_type(result, *source[0].of)) return source;
    const char* const conversion =
        is_half(result) || is_complex(result) ? "[](nd::index<Rank> i) { return static_cast<T>(source[i]); }"
        : is_half(*source[0].of) ? "[](nd::index<Rank> i) { return nd::saturate_cast<T>(float(source[i])); }"
                                 : "[](nd::index<Rank> i) { return nd::saturate_cast<T>(source[i]); }";
    operands parts = computed_view({"nd::cast", conversion}, result, domain_of(source), {{"source", source}});
    parts[0].element_wise_cost = no_cost;
    return parts;
}

} // namespace detail

/// Converts each element, or each lane. A cast to an integer truncates and saturates, and NaN gives 0.
/// A cast to `nd::half` rounds once, to nearest.
template <element To, expression_like Source>
    requires detail::castable_to<detail::element_of<Source>, To>
expression<To, detail::rank_of<Source>> cast(Source&& source) {
    return expression<To, detail::rank_of<Source>>{
        detail::converted(detail::type_of<To>, detail::as_expression(std::forward<Source>(source)).parts())};
}

template <detail::number To, expression_like Source>
    requires detail::complex_number<detail::element_of<Source>>
expression<To, detail::rank_of<Source>> cast(Source&& /*source*/) {
    using problem =
        refused::complex_numbers_do_not_cast_to_real_ones_so_map_them_to_a_part<detail::element_of<Source>, To>;
    static_cast<void>(detail::check<problem*>::value);
    return expression<To, detail::rank_of<Source>>{{}};
}

} // namespace ndsafe

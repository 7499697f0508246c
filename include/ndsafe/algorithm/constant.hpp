#pragma once

#include <ndsafe/algorithm/expression.hpp>

namespace ndsafe {

namespace detail {

inline operands repeated_value(const domain& over, const operands& value) {
    operands parts = computed_view({"nd::constant", "[](nd::index<Rank>) { return value; }"}, *value[0].of, over,
                                   {{"value", value}});
    parts[0].element_wise_cost = no_cost;
    return parts;
}

} // namespace detail

/// `value` at every index.
template <int Rank, element T>
expression<T, Rank> constant(const extent<Rank>& sizes, const T& value) {
    return expression<T, Rank>{detail::repeated_value({Rank, sizes.axes()}, detail::value_parts(value))};
}

} // namespace ndsafe

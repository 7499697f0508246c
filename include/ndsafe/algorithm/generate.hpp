#pragma once

#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/function_parts.hpp>

#include <concepts>

namespace ndsafe {

namespace detail {

inline operands generated(const domain& over, const operands& function) {
    return computed_view({"nd::generate", "[](nd::index<Rank> i) { return function(i); }"}, *function[0].of->element,
                         over, {{"function", function}});
}

} // namespace detail

/// `function(i)` at each `nd::index<Rank>` i.
template <int Rank, detail::element_function Function>
    requires std::invocable<const Function&, const index<Rank>&> &&
             (detail::type_of<Function>.fields[0].of->kind == detail::type_kind::index)
expression<detail::result_of<Function>, Rank> generate(const extent<Rank>& sizes, const Function& function) {
    return expression<detail::result_of<Function>, Rank>{
        detail::generated({Rank, sizes.axes()}, detail::function_parts(function))};
}

} // namespace ndsafe

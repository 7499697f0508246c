#pragma once

#include <ndsafe/algorithm/broadcast.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/lean_vector.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <type_traits>

// What all element-wise operations share: their inputs, and the step from those to one computed view.

namespace ndsafe::detail {

/// An expression, array or view. Operators and functions need one, so that they never claim two `std::vector`s.
template <class X>
concept own_expression = is_lazy<std::remove_cvref_t<X>> || array_or_view<std::remove_cvref_t<X>>;

/// One element that stands for all of them.
template <class X>
concept single_value = element<std::remove_cvref_t<X>> && !expression_like<X>;

template <class X>
concept pointwise_input = expression_like<X> || single_value<X>;

template <class... Inputs>
concept pointwise_inputs = (own_expression<Inputs> || ...) && (pointwise_input<Inputs> && ...);

template <pointwise_input X>
struct input_traits {
    using value_type = std::remove_cvref_t<X>;
    static constexpr int rank = 0;
};
template <pointwise_input X>
    requires expression_like<X>
struct input_traits<X> {
    using value_type = element_of<X>;
    static constexpr int rank = rank_of<X>;
};

template <pointwise_input X>
using input_element = typename input_traits<X>::value_type;

template <pointwise_input... Inputs>
inline constexpr int broadcast_rank = std::max({input_traits<Inputs>::rank...});

/// An expression of `T`s with the rank that these inputs broadcast to.
template <class T, pointwise_input... Inputs>
using expression_over = expression<T, broadcast_rank<Inputs...>>;

/// "input1[i], input2[i]" and so on.
inline std::string numbered_inputs_text(std::size_t count) {
    std::string elements;
    for (std::size_t k = 1; k <= count; ++k)
        elements += text(k == 1 ? "" : ", ", "input", k, "[i]");
    return elements;
}

/// The domain that all captures but the functions broadcast to.
inline domain common_domain(const char* where, std::span<const capture> captures) {
    domain over{0, shape_t::all(1)};
    for (const capture& each : captures)
        if (each.parts[0].kind != operand_kind::function) over = common_domain(where, over, domain_of(each.parts));
    return over;
}

/// A computed view over inputs that are broadcast to one extent. The text of `operation` reads each as `name[i]`, and
/// must make no other use of `i`. It may call the captures that are functions.
NDSAFE_DETAIL_ENTRY operands element_wise(const builtin& operation, const type& result, std::int8_t cost,
                                          std::span<const capture> captures) {
    const domain over = common_domain(operation.where(), captures);
    const auto is_smaller = [&](const capture& each) {
        return each.parts[0].kind != operand_kind::function && domain_of(each.parts) != over;
    };
    lean_vector<operands> stretched;
    lean_vector<capture> alike;
    if (std::any_of(captures.begin(), captures.end(), is_smaller)) {
        stretched.reserve(captures.size()); // the captures refer to them
        alike.reserve(captures.size());
        for (const capture& each : captures)
            alike.push_back({each.name,
                             is_smaller(each) ? stretched.push_back(broadcast(over, each.parts)) : each.parts,
                             each.number});
        captures = {alike.data(), alike.size()};
    }
    operands parts = computed_view(operation, result, over, captures);
    parts[0].element_wise_cost = cost;
    return parts;
}

inline operands element_wise(const builtin& operation, const type& result, std::int8_t cost,
                             std::initializer_list<capture> captures) {
    return element_wise(operation, result, cost, std::span{captures.begin(), captures.size()});
}

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/algorithm/constant.hpp>
#include <ndsafe/algorithm/expression.hpp>

#include <algorithm>
#include <type_traits>

// Brings the inputs of an element-wise operation to one extent.

namespace ndsafe::detail {

/// One element that stands for all of them.
template <class X>
concept single_value = element<std::remove_cvref_t<X>> && !expression_like<X>;

template <class X>
concept pointwise_input = expression_like<X> || single_value<X>;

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

inline bool is_single(const operand& input) {
    return input.kind == operand_kind::value || input.shape.size() == 1;
}

inline operands repeated_element(const domain& over, const operands& single) {
    if (single[0].kind == operand_kind::value) return repeated_value(over, single);
    const auto source = [&] {
        return text("[](nd::index<Rank>) { return single[nd::index<", single[0].rank, ">{}]; }");
    };
    return computed_view({"nd::map", source}, *single[0].of, over, {{"single", single}});
}

/// The input of the highest rank decides the extent, and among those one that has more than one element.
inline const operands& decisive(const operands& a, const operands& b) {
    const bool is_weaker = a[0].rank != b[0].rank ? a[0].rank < b[0].rank : is_single(a[0]) && !is_single(b[0]);
    return is_weaker ? b : a;
}

/// A view that repeats a value or a one-element input. It refuses any other input.
inline operands broadcast(const char* where, const domain& common, const operands& input) {
    if (!is_single(input[0]))
        throw argument_error{text(where, " needs equal extents, but has ", join(common.extent, common.rank, "x"),
                                  " and ", extent_text(input[0]),
                                  "; slice or reshape one, as only scalars and one-element arrays broadcast")};
    return repeated_element(common, input);
}

} // namespace ndsafe::detail

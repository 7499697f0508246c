#pragma once

#include <ndsafe/algorithm/operations/steps.hpp>
#include <ndsafe/algorithm/operations/sum.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace ndsafe {

struct product_t : detail::lane_wise_operation<product_t> {
    static constexpr detail::reduce_traits traits{"nd::product"};

    template <scalar T>
    static auto scalar_steps() {
        using Total = std::conditional_t<std::floating_point<T>, T, std::uint64_t>;
        using Result = std::conditional_t<std::floating_point<T>, T, detail::wide_integer<T>>;
        const auto multiply = NDSAFE_LAMBDA([](Total a, Total b) -> Total { return a * b; });
        return detail::reduce_steps{Total{1}, detail::lift_by_cast<T, Total>, multiply, multiply,
                                    detail::finish_by_cast<Total, Result>};
    }
};

/// Integers multiply to a 64-bit integer, which wraps. An empty product is 1.
inline constexpr product_t product{};

} // namespace ndsafe

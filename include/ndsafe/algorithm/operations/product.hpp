#pragma once

#include <ndsafe/algorithm/complex_arithmetic.hpp>
#include <ndsafe/algorithm/operations/steps.hpp>
#include <ndsafe/algorithm/operations/sum.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace ndsafe {

namespace detail {

/// A signed product is a pair: its magnitude, and 1 if it is negative. A magnitude above 2^63 fits no result, and only
/// a factor of zero can bring it back, so it need not be exact.
template <class T>
auto signed_product() {
    using Pair = vec<std::uint64_t, 2>;
    const auto lift = NDSAFE_LAMBDA([](T x, ndsafe::index_t) -> Pair {
        const auto bits = static_cast<std::uint64_t>(x);
        return x < 0 ? Pair{0U - bits, 1} : Pair{bits, 0};
    });
    // With 63 leading zeros between the factors, the product is at least 2^63, and can look like just that only if it
    // is.
    const auto multiply = NDSAFE_LAMBDA([](Pair a, Pair b) -> Pair {
        const std::uint64_t magnitude = a.x * b.x;
        const auto zeros = static_cast<unsigned>(std::countl_zero(a.x)) + static_cast<unsigned>(std::countl_zero(b.x));
        const bool is_exact = zeros > 63 || (zeros == 63 && magnitude == std::uint64_t{1} << 63U);
        return Pair{is_exact ? magnitude : ~std::uint64_t{0}, a.y ^ b.y};
    });
    const auto finish = NDSAFE_LAMBDA(
        [](Pair total) -> std::int64_t { return static_cast<std::int64_t>(total.y != 0 ? 0U - total.x : total.x); });
    return checked_steps{
        reduce_steps{Pair{1, 0}, lift, multiply, multiply, finish},
        NDSAFE_LAMBDA([](Pair total) -> bool { return total.x < (std::uint64_t{1} << 63U) + total.y; })};
}

/// `nd::product` for unsigned integers whose product must not wrap.
struct checked_product_t : lane_wise_operation<checked_product_t> {
    static constexpr reduce_traits traits{"nd::product"};

    template <scalar T>
    static auto scalar_steps() {
        return signed_product<T>();
    }
};

} // namespace detail

struct product_t : detail::lane_wise_operation<product_t> {
    static constexpr detail::reduce_traits traits{"nd::product"};

    template <scalar T>
        requires std::signed_integral<T>
    static auto scalar_steps() {
        return detail::signed_product<T>();
    }

    template <scalar T>
    static auto scalar_steps() {
        using Total = std::conditional_t<std::floating_point<T>, T, std::uint64_t>;
        using Result = std::conditional_t<std::floating_point<T>, T, detail::wide_integer<T>>;
        const auto multiply = NDSAFE_LAMBDA([](Total a, Total b) -> Total { return a * b; });
        return detail::reduce_steps{Total{1}, detail::lift_by_cast<T, Total>, multiply, multiply,
                                    detail::finish_by_cast<Total, Result>};
    }

    using lane_wise_operation::steps;

    template <detail::complex_number T, int Rank>
    static auto steps(const extent<Rank>& /*elements*/) {
        const auto multiply = detail::complex_operator<'*', T, T>();
        return detail::reduce_steps{T{1}, detail::lift_by_cast<T, T>, multiply, multiply, detail::finish_by_cast<T, T>};
    }
};

/// Integers multiply to a 64-bit integer. A signed product that does not fit is a `bounds_error`, and an unsigned one
/// wraps. Halves multiply to a `float`. An empty product is 1.
inline constexpr product_t product{};

} // namespace ndsafe

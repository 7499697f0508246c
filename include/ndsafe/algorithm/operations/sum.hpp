#pragma once

#include <ndsafe/algorithm/operations/steps.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace ndsafe {

namespace detail {

/// What integers add up to and multiply to. Both are computed unsigned, which wraps where signed would be undefined.
template <class T>
using wide_integer = std::conditional_t<std::is_signed_v<T> || std::same_as<T, bool>, std::int64_t, std::uint64_t>;

template <class T>
inline constexpr auto add = NDSAFE_LAMBDA([](T a, T b) -> T { return a + b; });

/// A floating sum is a pair: the plain sum, and the rounding errors that it has made. The plain sum never takes the
/// errors back in, so infinities and NaN behave in it as they always do.
template <class T>
auto compensated_sum() {
    using Pair = vec<T, 2>;
    return reduce_steps{Pair{0, 0}, NDSAFE_LAMBDA([](T x, ndsafe::index_t) -> Pair {
                            return Pair{x, 0};
                        }),
                        NDSAFE_LAMBDA([](Pair a, Pair b) -> Pair {
                            return Pair{a.x + b.x, 0};
                        }),
                        NDSAFE_LAMBDA([](Pair a, Pair b) -> Pair {
                            const auto sum = a.x + b.x;
                            const auto from_b = sum - a.x;
                            const auto error = (a.x - (sum - from_b)) + (b.x - from_b);
                            return Pair{sum, a.y + (b.y + error)};
                        }),
                        NDSAFE_LAMBDA([](Pair total) -> T {
                            const auto corrected = total.x + total.y;
                            return corrected == corrected ? corrected : total.x; // the error of an infinite sum is NaN
                        })};
}

} // namespace detail

struct sum_t : detail::lane_wise_operation<sum_t> {
    static constexpr detail::reduce_traits traits{"nd::sum"};

    template <scalar T>
    static auto scalar_steps() {
        if constexpr (std::floating_point<T>)
            return detail::compensated_sum<T>();
        else
            return detail::reduce_steps{std::uint64_t{0}, detail::lift_by_cast<T, std::uint64_t>,
                                        detail::add<std::uint64_t>, detail::add<std::uint64_t>,
                                        detail::finish_by_cast<std::uint64_t, detail::wide_integer<T>>};
    }

    /// Some thousands of narrow integers add up within 32 bits, which takes a device far fewer instructions.
    template <class T, int Rank>
        requires(scalar<T> || detail::is_vec<T>)
    static auto steps(const extent<Rank>& elements) {
        const auto wide = lane_wise_operation::steps<T>(elements);
        if constexpr (std::integral<T> && sizeof(T) <= 2)
            return detail::reduce_steps{wide.identity, detail::lift_by_cast<T, std::int32_t>, detail::add<std::int32_t>,
                                        wide.combine, wide.finish};
        else
            return wide;
    }
};

/// Integers add up to a 64-bit integer. At any length a `float` sum is within 1e-6 of the sum of the magnitudes, and a
/// `double` sum within 2e-15.
inline constexpr sum_t sum{};

} // namespace ndsafe

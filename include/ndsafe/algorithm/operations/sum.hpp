#pragma once

#include <ndsafe/algorithm/operations/steps.hpp>
#include <ndsafe/runtime/memory/view.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace ndsafe {

namespace detail {

/// What integers add up to and multiply to. Both are computed unsigned, so that no partial result is a fault.
template <class T>
using wide_integer = std::conditional_t<std::is_signed_v<T> || std::same_as<T, bool>, std::int64_t, std::uint64_t>;

template <class T>
inline constexpr auto add = NDSAFE_LAMBDA([](T a, T b) -> T { return a + b; });

/// For sums that are known to fit, and so need no check.
inline constexpr auto add_unchecked = NDSAFE_LAMBDA([](std::int32_t a, std::int32_t b) -> std::int32_t {
    return static_cast<std::int32_t>(static_cast<std::uint32_t>(a) + static_cast<std::uint32_t>(b));
});

/// A signed sum that may pass 64 bits is a pair: the low and the high word of 128.
template <class T>
auto long_sum() {
    using Pair = vec<std::uint64_t, 2>;
    const auto add_pairs = NDSAFE_LAMBDA([](Pair a, Pair b) -> Pair {
        const std::uint64_t low = a.x + b.x;
        return Pair{low, a.y + b.y + (low < a.x ? 1U : 0U)};
    });
    const auto lift = NDSAFE_LAMBDA([](T x, ndsafe::index_t) -> Pair {
        return Pair{static_cast<std::uint64_t>(x), x < 0 ? ~std::uint64_t{0} : 0U};
    });
    const auto finish = NDSAFE_LAMBDA([](Pair total) -> std::int64_t { return static_cast<std::int64_t>(total.x); });
    return checked_steps{reduce_steps{Pair{0, 0}, lift, add_pairs, add_pairs, finish},
                         NDSAFE_LAMBDA([](Pair total) -> bool { return total.y + (total.x >> 63U) == 0; })};
}

/// `nd::sum` for integers whose total may not fit in `std::int64_t`, and is then a fault.
struct long_sum_t : lane_wise_operation<long_sum_t> {
    static constexpr reduce_traits traits{"nd::sum"};

    template <scalar T>
    static auto scalar_steps() {
        return long_sum<T>();
    }
};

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

/// The two parts of a complex sum add up as the lanes of a vector do.
template <class Complex>
auto complex_sum() {
    using Parts = vec<typename Complex::value_type, 2>;
    const auto lanes = for_each_lane<Parts>(compensated_sum<typename Complex::value_type>());
    return giving(taking<Complex>(lanes, NDSAFE_LAMBDA([](Complex z) -> Parts {
                                      return Parts{z.real(), z.imag()};
                                  })),
                  NDSAFE_LAMBDA([](Parts parts) -> Complex {
                      return Complex{parts.x, parts.y};
                  }));
}

} // namespace detail

struct sum_t : detail::lane_wise_operation<sum_t> {
    static constexpr detail::reduce_traits traits{"nd::sum"};

    template <scalar T>
    static auto scalar_steps() {
        if constexpr (std::floating_point<T>)
            return detail::compensated_sum<T>();
        else if constexpr (std::signed_integral<T> && sizeof(T) == 8)
            return detail::long_sum<T>();
        else
            return detail::reduce_steps{std::uint64_t{0}, detail::lift_by_cast<T, std::uint64_t>,
                                        detail::add<std::uint64_t>, detail::add<std::uint64_t>,
                                        detail::finish_by_cast<std::uint64_t, detail::wide_integer<T>>};
    }

    /// Some thousands of narrow integers add up within 32 bits, which takes a device far fewer instructions.
    template <class T, int Rank>
        requires(detail::number<T> || detail::is_vec<T>)
    static auto steps(const extent<Rank>& elements) {
        const auto wide = lane_wise_operation::steps<T>(elements);
        if constexpr (std::integral<T> && sizeof(T) <= 2)
            return detail::reduce_steps{wide.identity, detail::lift_by_cast<T, std::int32_t>, detail::add_unchecked,
                                        wide.combine, wide.finish};
        else
            return wide;
    }

    template <detail::complex_number T, int Rank>
    static auto steps(const extent<Rank>& /*elements*/) {
        return detail::complex_sum<T>();
    }
};

namespace detail {

/// Whether the steps of `Operation` have no check, because few enough elements of type `T` always have a sum that fits.
template <class Operation, class T>
concept sums_few = std::same_as<Operation, sum_t> && std::signed_integral<typename lane_of<T>::type> &&
                   (sizeof(typename lane_of<T>::type) < 8);

/// How many those are. More take `long_sum_t`.
template <class T>
inline constexpr index_t few_terms = index_t{1} << (64 - 8 * sizeof(typename lane_of<T>::type));

} // namespace detail

/// Integers add up to a 64-bit integer. A signed sum that does not fit is a `bounds_error`, and an unsigned one wraps.
/// At any length a `float` sum is within 1e-6 of the sum of the magnitudes, and a `double` sum within 2e-15.
/// Halves add up to a `float`. Each part of a complex sum is as accurate as a real one.
inline constexpr sum_t sum{};

} // namespace ndsafe

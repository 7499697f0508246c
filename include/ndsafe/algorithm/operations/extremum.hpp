#pragma once

#include <ndsafe/algorithm/operations/steps.hpp>

#include <concepts>
#include <cstdint>
#include <limits>

namespace ndsafe {

namespace detail {

enum class direction : std::uint8_t { least, greatest };

/// Whether `b` is strictly more extreme than `a`. NaN is more extreme than any number, so it propagates.
template <class T, direction Toward>
auto beats() {
    if constexpr (Toward == direction::least)
        return NDSAFE_LAMBDA([](T b, T a) -> bool { return !(b >= a) && a == a; });
    else
        return NDSAFE_LAMBDA([](T b, T a) -> bool { return !(b <= a) && a == a; });
}

/// The value that beats no other.
template <class T, direction Toward>
constexpr T least_extreme() {
    using limits = std::numeric_limits<T>;
    if constexpr (limits::has_infinity)
        return Toward == direction::least ? limits::infinity() : -limits::infinity();
    else
        return Toward == direction::least ? limits::max() : limits::lowest();
}

template <direction Toward>
struct extremum_operation : lane_wise_operation<extremum_operation<Toward>> {
    static constexpr reduce_traits traits{.name = Toward == direction::least ? "nd::minimum" : "nd::maximum",
                                          .needs_elements = true};

    template <scalar T>
    static auto scalar_steps() {
        const auto wins = beats<T, Toward>();
        const auto pick = NDSAFE_CLOSURE((wins), (T a, T b)->T { return wins(b, a) ? b : a; });
        return reduce_steps{least_extreme<T, Toward>(), lift_by_cast<T, T>, pick, pick, finish_by_cast<T, T>};
    }

    /// Halves are compared as floats, and the one that wins is a half again.
    template <class T, int Rank>
        requires(number<T> || is_vec<T>)
    static auto steps(const extent<Rank>& elements) {
        const auto compared = lane_wise_operation<extremum_operation>::template steps<T>(elements);
        if constexpr (std::same_as<T, half>)
            return giving(compared, finish_by_cast<float, T>);
        else
            return compared;
    }
};

} // namespace detail

using minimum_t = detail::extremum_operation<detail::direction::least>;
using maximum_t = detail::extremum_operation<detail::direction::greatest>;

/// NaN propagates. Vectors are compared lane by lane. With no elements it is an `argument_error`.
inline constexpr minimum_t minimum{};
inline constexpr maximum_t maximum{};

} // namespace ndsafe

#pragma once

#include <ndsafe/core/vec.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdlib>
#include <type_traits>
#include <utility>

// The functions of <cmath>, and `min`, `max` and `clamp`, for vectors and scalars alike. Their arguments convert as the
// operands of `+` do, so a scalar stands for every lane.

namespace ndsafe {

namespace detail {

template <class T>
struct lane_or_self : std::type_identity<T> {};
template <class T, int N>
struct lane_or_self<vec<T, N>> : std::type_identity<T> {};

template <class T>
concept number_or_vec = number<T> || is_vec<T>;

template <class... Arguments>
using lane_wise_result = decltype((0 + ... + std::declval<Arguments>()));

template <class... Arguments>
using lane_wise_lane = typename lane_or_self<lane_wise_result<Arguments...>>::type;

template <class Result, class Function, class... Arguments>
constexpr Result for_each_lane(Function function, const Arguments&... arguments) {
    if constexpr (is_vec<Result>) {
        Result result{};
        for (int k = 0; k < Result::lanes; ++k)
            result[k] = function(static_cast<Result>(arguments)[k]...);
        return result;
    } else {
        return function(static_cast<Result>(arguments)...);
    }
}

template <class Lane>
concept signed_lane = std::is_signed_v<Lane>;

} // namespace detail

// The namespace keeps these names out of argument-dependent lookup, where they would compete with a program's own.
namespace maths {

#define NDSAFE_DETAIL_LANE_WISE(name, arity, Lane, ...)                                                                \
    template <detail::number_or_vec... Arguments>                                                                      \
        requires(sizeof...(Arguments) == (arity) && Lane<detail::lane_wise_lane<Arguments...>>)                        \
    constexpr detail::lane_wise_result<Arguments...> name(Arguments... arguments) {                                    \
        return detail::for_each_lane<detail::lane_wise_result<Arguments...>>([](auto... x) { return __VA_ARGS__; },    \
                                                                             arguments...);                            \
    }
#define NDSAFE_DETAIL_FLOATING(name, arity) NDSAFE_DETAIL_LANE_WISE(name, arity, std::floating_point, std::name(x...))

NDSAFE_DETAIL_LANE_WISE(min, 2, scalar, std::min(x...))
NDSAFE_DETAIL_LANE_WISE(max, 2, scalar, std::max(x...))
NDSAFE_DETAIL_LANE_WISE(clamp, 3, scalar, std::clamp(x...))
NDSAFE_DETAIL_LANE_WISE(abs, 1, detail::signed_lane, std::abs(x...))
NDSAFE_DETAIL_LANE_WISE(rsqrt, 1, std::floating_point, 1 / std::sqrt(x...))

NDSAFE_DETAIL_FLOATING(sqrt, 1)
NDSAFE_DETAIL_FLOATING(cbrt, 1)
NDSAFE_DETAIL_FLOATING(fabs, 1)
NDSAFE_DETAIL_FLOATING(floor, 1)
NDSAFE_DETAIL_FLOATING(ceil, 1)
NDSAFE_DETAIL_FLOATING(trunc, 1)
NDSAFE_DETAIL_FLOATING(round, 1)
NDSAFE_DETAIL_FLOATING(rint, 1)
NDSAFE_DETAIL_FLOATING(nearbyint, 1)
NDSAFE_DETAIL_FLOATING(exp, 1)
NDSAFE_DETAIL_FLOATING(exp2, 1)
NDSAFE_DETAIL_FLOATING(expm1, 1)
NDSAFE_DETAIL_FLOATING(log, 1)
NDSAFE_DETAIL_FLOATING(log2, 1)
NDSAFE_DETAIL_FLOATING(log10, 1)
NDSAFE_DETAIL_FLOATING(log1p, 1)
NDSAFE_DETAIL_FLOATING(logb, 1)
NDSAFE_DETAIL_FLOATING(lgamma, 1)
NDSAFE_DETAIL_FLOATING(sin, 1)
NDSAFE_DETAIL_FLOATING(cos, 1)
NDSAFE_DETAIL_FLOATING(tan, 1)
NDSAFE_DETAIL_FLOATING(asin, 1)
NDSAFE_DETAIL_FLOATING(acos, 1)
NDSAFE_DETAIL_FLOATING(atan, 1)
NDSAFE_DETAIL_FLOATING(sinh, 1)
NDSAFE_DETAIL_FLOATING(cosh, 1)
NDSAFE_DETAIL_FLOATING(tanh, 1)
NDSAFE_DETAIL_FLOATING(asinh, 1)
NDSAFE_DETAIL_FLOATING(acosh, 1)
NDSAFE_DETAIL_FLOATING(atanh, 1)
NDSAFE_DETAIL_FLOATING(erf, 1)
NDSAFE_DETAIL_FLOATING(erfc, 1)
NDSAFE_DETAIL_FLOATING(tgamma, 1)
NDSAFE_DETAIL_FLOATING(pow, 2)
NDSAFE_DETAIL_FLOATING(atan2, 2)
NDSAFE_DETAIL_FLOATING(hypot, 2)
NDSAFE_DETAIL_FLOATING(fmod, 2)
NDSAFE_DETAIL_FLOATING(remainder, 2)
NDSAFE_DETAIL_FLOATING(fmin, 2)
NDSAFE_DETAIL_FLOATING(fmax, 2)
NDSAFE_DETAIL_FLOATING(fdim, 2)
NDSAFE_DETAIL_FLOATING(copysign, 2)
NDSAFE_DETAIL_FLOATING(nextafter, 2)
NDSAFE_DETAIL_FLOATING(fma, 3)
NDSAFE_DETAIL_FLOATING(lerp, 3)

#undef NDSAFE_DETAIL_FLOATING
#undef NDSAFE_DETAIL_LANE_WISE

} // namespace maths

using namespace maths;

} // namespace ndsafe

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

// clang-format off
/// The name and arity of each function of <cmath> that takes and gives floating numbers.
#define NDSAFE_DETAIL_FLOATING_FUNCTIONS(ROW)                                                                          \
    ROW(sqrt, 1) ROW(cbrt, 1) ROW(fabs, 1) ROW(floor, 1) ROW(ceil, 1) ROW(trunc, 1) ROW(round, 1) ROW(rint, 1)         \
    ROW(nearbyint, 1) ROW(exp, 1) ROW(exp2, 1) ROW(expm1, 1) ROW(log, 1) ROW(log2, 1) ROW(log10, 1) ROW(log1p, 1)      \
    ROW(logb, 1) ROW(lgamma, 1) ROW(sin, 1) ROW(cos, 1) ROW(tan, 1) ROW(asin, 1) ROW(acos, 1) ROW(atan, 1)             \
    ROW(sinh, 1) ROW(cosh, 1) ROW(tanh, 1) ROW(asinh, 1) ROW(acosh, 1) ROW(atanh, 1) ROW(erf, 1) ROW(erfc, 1)          \
    ROW(tgamma, 1) ROW(pow, 2) ROW(atan2, 2) ROW(hypot, 2) ROW(fmod, 2) ROW(remainder, 2) ROW(fmin, 2)                 \
    ROW(fmax, 2) ROW(fdim, 2) ROW(copysign, 2) ROW(nextafter, 2) ROW(fma, 3) ROW(lerp, 3)
// clang-format on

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

NDSAFE_DETAIL_FLOATING_FUNCTIONS(NDSAFE_DETAIL_FLOATING)

#undef NDSAFE_DETAIL_FLOATING
#undef NDSAFE_DETAIL_LANE_WISE

} // namespace maths

using namespace maths;

} // namespace ndsafe

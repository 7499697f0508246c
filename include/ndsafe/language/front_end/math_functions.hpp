#pragma once

#include <ndsafe/language/front_end/word.hpp>

#include <cstdint>

namespace ndsafe::detail::front_end {

/// How a function of `std` treats its arguments.
enum class math_family : std::uint8_t {
    floating,   // all become float if all are float, or else double, and so does the result
    classify,   // the same, but gives bool
    to_long,    // the same, but gives a 64-bit integer
    scale,      // (floating, int)
    absolute,   // a promoted signed integer, or floating
    selection,  // all of one scalar type, which is the result's
    count_bits, // (unsigned integer) gives int
    test_bits,  // (unsigned integer) gives bool
    rotate,     // (unsigned integer, int) gives the first's type
};

struct math_function {
    word name;
    math_family family = math_family::floating;
    int arity = 1;
};

/// Every spelling of a `math` node but "rsqrt", and "bit_cast", which takes a scalar to one of the same size. `hypot`
/// also takes three arguments. The last entry stands for every other name.
inline constexpr math_function math_functions[] = {
    {"min", math_family::selection, 2},
    {"max", math_family::selection, 2},
    {"clamp", math_family::selection, 3},
    {"abs", math_family::absolute},
    {"sqrt"},
    {"fabs"},
    {"floor"},
    {"ceil"},
    {"trunc"},
    {"round"},
    {"rint"},
    {"nearbyint"},
    {"exp"},
    {"exp2"},
    {"expm1"},
    {"log"},
    {"log2"},
    {"log10"},
    {"log1p"},
    {"logb"},
    {"cbrt"},
    {"sin"},
    {"cos"},
    {"tan"},
    {"asin"},
    {"acos"},
    {"atan"},
    {"sinh"},
    {"cosh"},
    {"tanh"},
    {"asinh"},
    {"acosh"},
    {"atanh"},
    {"erf"},
    {"erfc"},
    {"tgamma"},
    {"lgamma"},
    {"pow", math_family::floating, 2},
    {"atan2", math_family::floating, 2},
    {"hypot", math_family::floating, 2},
    {"fmod", math_family::floating, 2},
    {"remainder", math_family::floating, 2},
    {"fmin", math_family::floating, 2},
    {"fmax", math_family::floating, 2},
    {"fdim", math_family::floating, 2},
    {"copysign", math_family::floating, 2},
    {"nextafter", math_family::floating, 2},
    {"fma", math_family::floating, 3},
    {"lerp", math_family::floating, 3},
    {"isnan", math_family::classify},
    {"isinf", math_family::classify},
    {"isfinite", math_family::classify},
    {"isnormal", math_family::classify},
    {"signbit", math_family::classify},
    {"lround", math_family::to_long},
    {"llround", math_family::to_long},
    {"lrint", math_family::to_long},
    {"llrint", math_family::to_long},
    {"ldexp", math_family::scale, 2},
    {"scalbn", math_family::scale, 2},
    {"popcount", math_family::count_bits},
    {"countl_zero", math_family::count_bits},
    {"countr_zero", math_family::count_bits},
    {"has_single_bit", math_family::test_bits},
    {"rotl", math_family::rotate, 2},
    {"rotr", math_family::rotate, 2},
    {"", math_family::floating, 0},
};

/// The function called `name`, or one of arity 0.
constexpr const math_function& find_math_function(word name) {
    const math_function* found = math_functions;
    while (found->arity != 0 && (found->name.size != name.size || found->name != name))
        ++found;
    return *found;
}

/// The same for C's names of the float overloads, such as `sqrtf`.
constexpr const math_function& find_float_function(word name) {
    const math_function& found = find_math_function(name.without_suffix("f"));
    return found.family <= math_family::scale && found.family != math_family::classify ? found : find_math_function({});
}

inline constexpr math_function reciprocal_square_root{"rsqrt"};

/// The same for the functions of `nd`, which take vectors too.
constexpr const math_function& find_lane_wise_function(word name) {
    const math_function& found = name == "rsqrt" ? reciprocal_square_root : find_math_function(name);
    return found.family == math_family::floating || found.family == math_family::absolute ||
                   found.family == math_family::selection
               ? found
               : find_math_function({});
}

} // namespace ndsafe::detail::front_end

#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/core/type_name.hpp>

#include <complex>
#include <concepts>
#include <cstdint>

namespace ndsafe::detail {

inline constexpr std::uint64_t complex_identity = hash_of_name("std::complex");

/// To a device a complex number is a struct, whose arithmetic is in `language/library/complex.hpp`.
template <one_of<float, double> T>
struct description<std::complex<T>> {
    static constexpr field parts[]{{"real", &type_of<T>}, {"imag", &type_of<T>, sizeof(T)}};
    static constexpr type value{.kind = type_kind::structure,
                                .size = 2 * sizeof(T),
                                .alignment = sizeof(T),
                                .count = 2,
                                .fields = parts,
                                .name = std::same_as<T, float> ? "std::complex<float>" : "std::complex<double>",
                                .identity = complex_identity};
};

constexpr bool is_complex(const type& of) {
    return of.identity == complex_identity;
}

/// `part` is `float` or `double`.
constexpr const type& complex_type(const type& part) {
    return part.size == 4 ? description<std::complex<float>>::value : description<std::complex<double>>::value;
}

} // namespace ndsafe::detail

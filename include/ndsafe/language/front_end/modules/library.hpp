#pragma once

#include <ndsafe/language/front_end/modules/outline.hpp>

#include <cstdint>

// The library's own modules, in `language/library/`. A text that is read with modules has them all.

namespace ndsafe::detail::front_end {

inline constexpr std::uint64_t geometry_module = key_of("ndsafe::geometry");
inline constexpr std::uint64_t random_module = key_of("ndsafe::random_numbers");
inline constexpr std::uint64_t sampling_module = key_of("ndsafe::detail::sampling");
inline constexpr std::uint64_t complex_module = key_of("ndsafe::detail::complex_numbers");

inline constexpr std::uint64_t library_module_keys[]{geometry_module, random_module, sampling_module, complex_module};

constexpr bool is_library_module(std::uint64_t key) {
    for (const std::uint64_t known : library_module_keys)
        if (known == key) return true;
    return false;
}

} // namespace ndsafe::detail::front_end

#pragma once

#include <ndsafe/core/struct.hpp>
#include <ndsafe/language/accessor.hpp>
#include <ndsafe/language/definition.hpp>
#include <ndsafe/language/group.hpp>
#include <ndsafe/language/item.hpp>
#include <ndsafe/language/lambda.hpp>
#include <ndsafe/language/signature.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// Fixed surroundings for kernel bodies that are given as text, with a parameter or a capture of every kind.

namespace support {

struct particle {
    ndsafe::float2 place;
    int kind;
    float weights[3];
};
NDSAFE_STRUCT(particle, place, kind, weights)

struct tinted {
    float gain = 1;
    float bias = 2;
};
NDSAFE_STRUCT(tinted, gain, bias)

template <class Unit>
using sample_signature = void(Unit, ndsafe::out<float, 2>, ndsafe::in<float, 2>, ndsafe::inout<int>,
                              ndsafe::atomic<int>, ndsafe::in<particle>, int, float, tinted);

inline constexpr ndsafe::detail::named_type sample_captures[] = {
    {"table", &ndsafe::detail::type_of<std::array<int, 4>>},
    {"twice", &ndsafe::detail::type_of<float(float)>},
    {"bump", &ndsafe::detail::type_of<void(int&)>},
};

/// The text of a lambda, and the signature that it should have.
struct kernel_text {
    std::string text;
    const ndsafe::detail::type* signature;
};

inline std::string sample_lambda(std::string_view unit, std::string_view body) {
    return ndsafe::detail::text("[](", unit,
                                ", nd::out<float, 2> result, nd::in<float, 2> image, nd::inout<int> counts, "
                                "nd::atomic<int> bins, nd::in<particle> particles, int n, float x, tinted tint) {\n",
                                body, "\n}");
}

inline kernel_text item_kernel(std::string_view body) {
    return {sample_lambda("nd::item<2> i", body), &ndsafe::detail::type_of<sample_signature<ndsafe::item<2>>>};
}

inline kernel_text group_kernel(std::string_view body) {
    return {sample_lambda("nd::group<2> g", body), &ndsafe::detail::type_of<sample_signature<ndsafe::group<2>>>};
}

template <class Signature>
kernel_text function_text(std::string_view text) {
    return {std::string{text}, &ndsafe::detail::type_of<Signature>};
}

inline ndsafe::detail::front_end::analysis analyze(const kernel_text& kernel) {
    return {kernel.text.c_str(),
            kernel.text.size(),
            *kernel.signature,
            sample_captures,
            {},
            {},
            ndsafe::detail::library_modules<kernel_text>};
}

} // namespace support

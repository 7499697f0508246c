#pragma once

#include <ndsafe/core/type.hpp>

#include <cstdint>
#include <string_view>
#include <type_traits>

namespace ndsafe::detail {

/// How a name that is captured with `constexpr` was declared.
enum class constancy : std::uint8_t {
    none,
    variable,
    value, // a template's parameter or an enumerator
};

/// A capture or a type alias that a kernel's text may name. Both parts must outlive whatever is made from the text.
struct named_type {
    std::string_view name;
    const type* of = nullptr;
    constancy constant_as = constancy::none;
    std::int64_t constant = 0; // if it is a constant integer
};

template <class Parameter>
concept described_parameter = described<std::remove_reference_t<Parameter>> && !std::is_rvalue_reference_v<Parameter>;

template <class Parameter>
inline constexpr passing passing_of =
    !std::is_reference_v<Parameter>                       ? passing::by_value
    : std::is_const_v<std::remove_reference_t<Parameter>> ? passing::by_const_reference
                                                          : passing::by_reference;

template <described Result, described_parameter... Parameters>
struct description<Result(Parameters...)> {
    // One more than needed, because an array cannot be empty.
    static constexpr field parameters[sizeof...(Parameters) + 1]{
        {{}, &type_of<std::remove_reference_t<Parameters>>, 0, passing_of<Parameters>}...};
    static constexpr type value{.kind = type_kind::function,
                                .element = &type_of<Result>,
                                .count = static_cast<int>(sizeof...(Parameters)),
                                .fields = parameters,
                                .has_const_result = std::is_const_v<Result>};
};

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/algorithm/numbers.hpp>
#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/runtime/launch/value_range.hpp>
#include <ndsafe/runtime/memory/view.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace ndsafe {

/// What `nd::sample` finds outside its source.
enum class border : std::uint8_t {
    clamp,  ///< the nearest element: a a | a b c | c c
    mirror, ///< the source reflected: b a | a b c | c b
    wrap,   ///< the source repeated:  b c | a b c | a b
};

/// Asks `nd::gather` or `nd::sample` for `value` wherever a position is outside the source.
template <element Value>
struct fill_with {
    constexpr explicit fill_with(const Value& filler) : value{filler} {}

    Value value;
};

namespace detail {

/// `Value` is `T`, a vector that converts to it, or a number that loses no fraction as `T` or as each of its lanes.
template <class Value, class T>
concept fills = std::same_as<Value, T> || compatible_vectors<Value, T> || converts_to_complex<Value, T> ||
                (number<typename lane_of<T>::type> && lane_operand<Value, widened<typename lane_of<T>::type>>);

/// `value` as a `T`. If it does not fit, the error calls it `what`, and ends with any further `advice`.
template <class T, fills<T> Value>
operands element_parts([[maybe_unused]] const char* what, const Value& value,
                       [[maybe_unused]] const char* advice = "") {
    if constexpr (std::same_as<Value, T>) {
        return value_parts(value);
    } else {
        using converted = std::conditional_t<is_vec<Value>, T, typename lane_of<T>::type>;
        if (!fits_in<converted>(value))
            throw argument_error{text(what, "(", value_text(value), ") does not fit in elements of type ",
                                      name_of(type_of<T>), "; choose another value", advice)};
        return value_parts(T(value_as<converted>(value)));
    }
}

template <class T, fills<T> Value>
operands fill_parts(const fill_with<Value>& filler) {
    return element_parts<T>("nd::fill_with", filler.value, ", or nd::cast the source");
}

} // namespace detail

} // namespace ndsafe

#pragma once

#include <ndsafe/codegen/builtin.hpp>
#include <ndsafe/runtime/arguments.hpp>
#include <ndsafe/runtime/view.hpp>

#include <concepts>
#include <cstdint>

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

/// `Value` is `T`, or a scalar that loses no fraction as `T` or as each of its lanes.
template <class Value, class T>
concept fills =
    std::same_as<Value, T> || (scalar<typename lane_of<T>::type> && lane_operand<Value, typename lane_of<T>::type>);

template <class T, fills<T> Value>
operands fill_parts(const fill_with<Value>& filler) {
    using lane = typename lane_of<T>::type;
    if constexpr (std::same_as<Value, T>) {
        return value_parts(filler.value);
    } else {
        if constexpr (std::integral<lane>)
            if (!can_hold<lane>(filler.value))
                throw argument_error{text("nd::fill_with(", filler.value, ") does not fit in elements of type ",
                                          name_of(type_of<T>), "; choose another value, or nd::cast the source")};
        return value_parts(T(static_cast<lane>(filler.value)));
    }
}

} // namespace detail

} // namespace ndsafe

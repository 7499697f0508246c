#pragma once

#include <ndsafe/algorithm/numbers.hpp>
#include <ndsafe/core/refused.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/runtime/launch/arguments.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

// Positions as elements: a scalar for rank 1, and otherwise a vector or a `std::array` with a lane for each axis.

namespace ndsafe {

namespace refused {

template <class Given>
struct indices_must_be_integers;
template <class Given>
struct coordinates_must_be_floating;
template <class Expected, class Given>
struct position_needs_one_lane_for_each_axis;

} // namespace refused

namespace detail {

constexpr bool has_lanes(const type& position) {
    return position.kind == type_kind::vector || (position.kind == type_kind::array && position.count > 1);
}

constexpr int lanes_in(const type& position) {
    return has_lanes(position) ? position.count : 1;
}

template <class Position>
struct coordinate_in : lane_of<Position> {};
template <class T, std::size_t N>
    requires(N > 1)
struct coordinate_in<std::array<T, N>> : std::type_identity<T> {};

/// Lane `axis` of the position `name`, in the kernel language.
inline std::string coordinate_text(std::string_view name, const type& position, int axis) {
    if (!has_lanes(position)) return text(name);
    return position.kind == type_kind::vector ? text(name, ".", axis_names[axis]) : text(name, "[", axis, "]");
}

/// All of its lanes, as a list of arguments.
inline std::string coordinates_text(std::string_view name, const type& position) {
    std::string list = coordinate_text(name, position, 0);
    for (int axis = 1; axis < lanes_in(position); ++axis)
        list += text(", ", coordinate_text(name, position, axis));
    return list;
}

template <class Position, int Rank>
constexpr auto lanes_problem() {
    constexpr int lanes = lanes_in(type_of<Position>);
    if constexpr (lanes == Rank)
        return problem<>;
    else
        return problem<refused::position_needs_one_lane_for_each_axis<refused::expected<Rank>, refused::given<lanes>>>;
}

template <class Position, int Rank>
constexpr auto indices_problem() {
    if constexpr (integer<typename coordinate_in<Position>::type>)
        return lanes_problem<Position, Rank>();
    else
        return problem<refused::indices_must_be_integers<Position>>;
}

template <class Position, int Rank>
constexpr auto coordinates_problem() {
    if constexpr (std::floating_point<typename coordinate_in<widened<Position>>::type>)
        return lanes_problem<Position, Rank>();
    else
        return problem<refused::coordinates_must_be_floating<Position>>;
}

} // namespace detail

} // namespace ndsafe

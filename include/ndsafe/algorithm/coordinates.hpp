#pragma once

#include <ndsafe/algorithm/numbers.hpp>
#include <ndsafe/core/refused.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/runtime/launch/arguments.hpp>

#include <string>
#include <string_view>

// Positions as elements: a scalar for rank 1, and otherwise a vector with a lane for each axis.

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

/// Lane `axis` of the position `name`, in the kernel language.
inline std::string coordinate_text(std::string_view name, int rank, int axis) {
    return rank == 1 ? text(name) : text(name, ".", axis_names[axis]);
}

/// All of its lanes, as a list of arguments.
inline std::string coordinates_text(std::string_view name, int rank) {
    std::string list = coordinate_text(name, rank, 0);
    for (int axis = 1; axis < rank; ++axis)
        list += text(", ", coordinate_text(name, rank, axis));
    return list;
}

template <class Position, int Rank>
constexpr auto lanes_problem() {
    constexpr int lanes = is_vec<Position> ? type_of<Position>.count : 1;
    if constexpr (lanes == Rank)
        return problem<>;
    else
        return problem<refused::position_needs_one_lane_for_each_axis<refused::expected<Rank>, refused::given<lanes>>>;
}

template <class Position, int Rank>
constexpr auto indices_problem() {
    if constexpr (integer<typename lane_of<Position>::type>)
        return lanes_problem<Position, Rank>();
    else
        return problem<refused::indices_must_be_integers<Position>>;
}

template <class Position, int Rank>
constexpr auto coordinates_problem() {
    if constexpr (std::floating_point<typename lane_of<widened<Position>>::type>)
        return lanes_problem<Position, Rank>();
    else
        return problem<refused::coordinates_must_be_floating<Position>>;
}

} // namespace detail

} // namespace ndsafe

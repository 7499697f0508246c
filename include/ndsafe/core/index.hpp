#pragma once

#include <ndsafe/core/error.hpp>
#include <ndsafe/core/shape.hpp>
#include <ndsafe/core/text.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <ostream>
#include <type_traits>
#include <utility>

namespace ndsafe {

/// A type that a size or an index can be made from.
template <class T>
concept integer = std::integral<T> && !std::same_as<std::remove_cv_t<T>, bool> && sizeof(T) <= sizeof(index_t);

/// Ranges, arrays and views have one to six axes.
template <int Rank>
concept valid_rank = Rank >= 1 && Rank <= detail::max_rank;

namespace detail {

/// `valid_rank`, with a compile error of its own for a rank that is too high. As a concept it would add six lines to
/// that.
template <int Rank>
struct rank_check {
    static constexpr bool is_low_enough = Rank <= max_rank, is_valid = Rank >= 1;
    static_assert(is_low_enough, "a rank is at most 6; join two axes, or move one into the element");
};

/// How many numbers a position or a size of this rank is stored as.
constexpr int stored_axes(int rank) {
    return rank <= grid_rank ? grid_rank : max_rank;
}

constexpr std::size_t to_size(index_t count) {
    return static_cast<std::size_t>(count);
}

constexpr index_t divide_up(index_t size, index_t step) {
    return size / step + (size % step != 0 ? 1 : 0);
}

constexpr index_t round_up(index_t size, index_t step) {
    return divide_up(size, step) * step;
}

/// The size of the fewest equal pieces of at most `most` that cover `size`.
constexpr index_t even_piece(index_t size, index_t most) {
    return divide_up(size, divide_up(size, most));
}

/// The largest power of two that is at most `most`.
constexpr index_t power_of_two_within(index_t most) {
    return static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(most)));
}

template <integer Integer>
constexpr index_t to_index(Integer value) {
    if constexpr (std::is_unsigned_v<Integer> && sizeof(Integer) == sizeof(index_t)) {
        if (value > static_cast<Integer>(std::numeric_limits<index_t>::max()))
            throw argument_error{text("the size or index ", value, " does not fit in 63 bits; did it wrap below 0?")};
    }
    return static_cast<index_t>(value);
}

/// What a position and a size have in common: one number for each of `Rank` axes, x first.
template <int Rank>
    requires rank_check<Rank>::is_valid
class per_axis {
public:
    static constexpr int rank = Rank;

    constexpr index_t x() const { return values_[0]; }
    constexpr index_t y() const
        requires(Rank >= 2)
    {
        return values_[1];
    }
    constexpr index_t z() const
        requires(Rank >= 3)
    {
        return values_[2];
    }

    constexpr index_t w() const
        requires(Rank >= 4)
    {
        return values_[3];
    }

    template <integer Axis>
    constexpr index_t operator[](Axis axis) const {
        if (static_cast<std::uint64_t>(axis) >= std::uint64_t{Rank})
            throw bounds_error{text("axis ", axis, " does not exist in rank ", Rank)};
        return values_[static_cast<int>(axis)];
    }

    /// For structured bindings.
    template <std::size_t Axis>
    constexpr index_t get() const {
        return values_[int{Axis}];
    }

protected:
    // The axes past the rank hold `unused`.
    constexpr per_axis(const shape_t& values, index_t unused) : values_{stored::all(unused)} {
        for (int axis = 0; axis < Rank; ++axis)
            values_[axis] = values[axis];
    }

    template <class... Integers>
    constexpr per_axis(index_t unused, Integers... values) : values_{stored::all(unused)} {
        int axis = 0;
        ((values_[axis++] = to_index(values)), ...);
    }

    constexpr shape_t padded_with(index_t unused) const {
        shape_t all = shape_t::all(unused);
        for (int axis = 0; axis < Rank; ++axis)
            all[axis] = values_[axis];
        return all;
    }

private:
    using stored = axis_values<index_t, stored_axes(Rank)>;

    stored values_;
};

} // namespace detail

/// A position, x first.
template <int Rank>
class index : public detail::per_axis<Rank> {
public:
    constexpr index() : detail::per_axis<Rank>(detail::shape_t{}, 0) {}

    template <integer... Integers>
        requires(sizeof...(Integers) == Rank)
    constexpr index(Integers... coordinates) : detail::per_axis<Rank>(index_t{0}, coordinates...) {}

    /// The first `Rank` of these coordinates.
    static constexpr index from_axes(const detail::shape_t& axes) { return index{axes, nullptr}; }

    /// All axes, whatever the rank.
    constexpr detail::shape_t axes() const { return this->padded_with(0); }

    // As templates, these take an item or a group but convert no integer to an index.
    template <int Given>
        requires(Given == Rank)
    constexpr index& operator+=(const index<Given>& step) {
        return *this = *this + step;
    }
    template <int Given>
        requires(Given == Rank)
    constexpr index& operator-=(const index<Given>& step) {
        return *this = *this - step;
    }

    friend constexpr bool operator==(const index& a, const index& b) { return a.axes() == b.axes(); }
    friend std::ostream& operator<<(std::ostream& out, const index& position) {
        return out << '(' << detail::join(position.axes(), Rank, ", ") << ')';
    }

private:
    constexpr index(const detail::shape_t& axes, std::nullptr_t) : detail::per_axis<Rank>(axes, 0) {}
};

template <integer... Integers>
index(Integers...) -> index<static_cast<int>(sizeof...(Integers))>;

template <int Rank>
constexpr index<Rank> operator+(const index<Rank>& a, const index<Rank>& b) {
    detail::shape_t sum = a.axes();
    for (int axis = 0; axis < Rank; ++axis)
        sum[axis] += b[axis];
    return index<Rank>::from_axes(sum);
}

template <int Rank>
constexpr index<Rank> operator-(const index<Rank>& a, const index<Rank>& b) {
    detail::shape_t difference = a.axes();
    for (int axis = 0; axis < Rank; ++axis)
        difference[axis] -= b[axis];
    return index<Rank>::from_axes(difference);
}

} // namespace ndsafe

/// `auto [x, y] = i` gives the numbers of an index, an extent, an item or a group.
template <template <int> class Axes, int Rank>
    requires ndsafe::valid_rank<Rank> && std::derived_from<Axes<Rank>, ndsafe::detail::per_axis<Rank>>
struct std::tuple_size<Axes<Rank>> : std::integral_constant<std::size_t, std::size_t{Rank}> {};

template <std::size_t Axis, template <int> class Axes, int Rank>
    requires ndsafe::valid_rank<Rank> && std::derived_from<Axes<Rank>, ndsafe::detail::per_axis<Rank>>
struct std::tuple_element<Axis, Axes<Rank>> : std::type_identity<ndsafe::index_t> {};

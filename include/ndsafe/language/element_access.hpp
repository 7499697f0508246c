#pragma once

#include <ndsafe/core/complex.hpp>
#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/layout.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/host_fault.hpp>
#include <ndsafe/language/library/sampling.hpp>

#include <algorithm>
#include <concepts>
#include <type_traits>

namespace ndsafe::detail {

/// The members that accessors and local memory share. An access gives a `Reference` to an element of type `T`.
template <class T, int Rank, class Reference = T&>
class element_access {
public:
    using value_type = std::remove_const_t<T>;
    static constexpr int rank = Rank;

    /// The element at an index, an item or a group. A position outside the extent is a `bounds_error`.
    template <int Given = Rank>
    constexpr Reference operator[](const index<Given>& position) const {
        return checked(position.axes());
    }
    constexpr Reference operator[](integer auto x) const { return checked(axes_of(x)); }
    template <integer Lane, int Given>
    constexpr Reference operator[](const vec<Lane, Given>& position) const {
        return checked(axes_of(position));
    }
    constexpr Reference operator()(const auto&... position) const { return checked(axes_of(position...)); }

    /// The element nearest to a position. Only an empty extent makes it a `bounds_error`.
    constexpr Reference clamped(const auto&... position) const {
        return folded(axes_of(position...), [](index_t k, index_t size) {
            return k < 0 ? 0 : k < size ? k : size - 1;
        });
    }

    /// The element that a position stands for if the view repeats without end: b c | a b c | a b.
    constexpr Reference wrapped(const auto&... position) const {
        return folded(axes_of(position...),
                      [](index_t k, index_t size) { return k % size + (k % size < 0 ? size : 0); });
    }

    /// The same if every other repeat is reflected: b a | a b c | c b.
    constexpr Reference mirrored(const auto&... position) const {
        return folded(axes_of(position...), [](index_t k, index_t size) {
            const index_t distance = k < 0 ? -1 - k : k;
            return distance / size % 2 == 0 ? distance % size : size - 1 - distance % size;
        });
    }

    /// The elements around a floating position, blended linearly and with floating lanes. Element k lies at k, and a
    /// position outside counts as the nearest one inside.
    template <class Position>
        requires(std::is_reference_v<Reference> && (number<value_type> || is_vec<value_type> || is_complex(type_of<T>)))
    auto sample(const Position& position) const {
        if constexpr (is_vec<Position>)
            return sampling::sample_grid(*this, position);
        else
            return sampling::sample_row(*this, position);
    }

    /// The value at a position, or `fallback` if that is outside the extent.
    constexpr value_type value_or(const value_type& fallback, const auto&... position) const
        requires std::is_reference_v<Reference>
    {
        const shape_t axes = axes_of(position...);
        return contains(axes) ? at(axes) : fallback;
    }

    /// The element at a position where the caller promises that no other item races with this one. A position outside
    /// the extent is still a `bounds_error`.
    constexpr Reference exclusive(const auto&... position) const { return checked(axes_of(position...)); }

    /// The element at a position that the caller promises is inside the extent, and free of races.
    constexpr Reference unchecked(const auto&... position) const { return at(axes_of(position...)); }

    constexpr ndsafe::extent<Rank> extent() const { return ndsafe::extent<Rank>::from_axes(shape_.extent); }
    constexpr index_t extent(integer auto axis) const { return extent()[axis]; }
    /// The number of elements.
    constexpr index_t size() const { return shape_.size(); }

protected:
    constexpr element_access(T* memory, const layout& shape, const type& described_as, int parameter)
        : memory_{memory}, shape_{shape}, described_as_{&described_as}, parameter_{parameter} {}

    /// The same elements, only to be read.
    template <std::same_as<value_type> Writable>
    constexpr explicit element_access(const element_access<Writable, Rank>& writable)
        : element_access{writable.memory_, writable.shape_, *writable.described_as_, writable.parameter_} {}

private:
    template <class, int, class>
    friend class element_access;

    // These take any rank, so that the front end alone reports a wrong one, with the name of the view.
    template <int Given>
    static constexpr shape_t axes_of(const index<Given>& position) {
        return position.axes();
    }

    template <integer Lane, int Given>
    static constexpr shape_t axes_of(const vec<Lane, Given>& position) {
        shape_t axes{};
        for (int axis = 0; axis < std::min(Rank, Given); ++axis)
            axes[axis] = static_cast<index_t>(+position[axis]);
        return axes;
    }

    // An unsigned coordinate that has wrapped below zero becomes negative again, and fails the check as such.
    template <integer... Coordinates>
    static constexpr shape_t axes_of(Coordinates... coordinates) {
        shape_t axes;
        int axis = 0;
        ((axis < Rank ? void(axes[axis++] = static_cast<index_t>(+coordinates)) : void()), ...);
        return axes;
    }

    constexpr bool contains(const shape_t& position) const {
        for (int axis = 0; axis < Rank; ++axis)
            if (position[axis] < 0 || position[axis] >= shape_.extent[axis]) return false;
        return true;
    }

    constexpr Reference checked(const shape_t& position) const {
        if (!contains(position)) throw host_fault{*described_as_, parameter_, position, shape_.extent};
        return at(position);
    }

    template <class Fold>
    constexpr Reference folded(shape_t position, Fold fold) const {
        for (int axis = 0; axis < Rank && !shape_.extent.empty(); ++axis)
            position[axis] = fold(position[axis], shape_.extent[axis]);
        return checked(position);
    }

    constexpr Reference at(const shape_t& position) const {
        return static_cast<Reference>(memory_[shape_.offset_of(position, Rank)]);
    }

    T* memory_;
    layout shape_;
    const type* described_as_;
    int parameter_;
};

} // namespace ndsafe::detail

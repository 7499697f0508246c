#pragma once

#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/core/extent.hpp>
#include <ndsafe/ir/operand.hpp>

#include <algorithm>
#include <array>
#include <limits>

// The ways to divide what a reduction reads: into tiles, or into lines, planes and so on along some axes.

namespace ndsafe {

namespace detail {

/// A division with its type erased.
struct tiling {
    static constexpr index_t all = std::numeric_limits<index_t>::max();

    shape_t tile;
    axis_mask is_dropped{}; // from the results' rank; a tile takes `all` of such an axis

    static constexpr tiling whole() { return {shape_t::all(all)}; }

    /// The number of tiles along each axis. A whole axis is one tile, even if it is empty.
    shape_t tile_counts(const shape_t& source) const {
        shape_t counts{};
        for (int axis = 0; axis < max_rank; ++axis)
            counts[axis] = tile[axis] == all ? 1 : divide_up(source[axis], tile[axis]);
        return counts;
    }

    /// How many elements the largest tile has.
    index_t largest_tile(const shape_t& source) const {
        index_t count = 1;
        for (int axis = 0; axis < max_rank; ++axis)
            count *= std::min(tile[axis], source[axis]);
        return count;
    }

    shape_t result_extent(const shape_t& source) const {
        shape_t sizes = tile_counts(source);
        for (int axis = max_rank - 1; axis >= 0; --axis)
            if (is_dropped[axis]) sizes.move_to_end(axis);
        return sizes;
    }

    /// `destination` as one element for each tile of `source`.
    operand results_in(operand destination, const operand& source) const {
        const shape_t expected = result_extent(source.shape.extent);
        if (destination.shape.extent != expected)
            throw argument_error{text("nd::reduce of extent ", extent_text(source), " gives extent ",
                                      join(expected, destination.rank, "x"), ", but the destination's is ",
                                      extent_text(destination))};
        const shape_t kept = destination.shape.stride;
        for (int axis = 0, next = 0; axis < max_rank; ++axis)
            destination.shape.stride[axis] = is_dropped[axis] ? destination.shape.size() : kept[next++];
        destination.shape.extent = tile_counts(source.shape.extent);
        destination.rank = source.rank;
        return destination;
    }
};

} // namespace detail

/// Divides an extent into boxes of this size, of which those at the far edges may be partial. Each gives one result.
template <int Rank>
    requires detail::rank_check<Rank>::is_valid
class tiles {
public:
    template <integer... Sizes>
        requires(sizeof...(Sizes) == Rank)
    constexpr explicit tiles(Sizes... sizes) {
        int axis = 0;
        ((size_[axis++] = detail::to_index(sizes)), ...); // not through an extent, whose product must fit
        check_size();
    }

    constexpr explicit tiles(const extent<Rank>& size) : size_{size.axes()} { check_size(); }

    // For the library's own use.
    static constexpr bool suits(int rank) { return rank == Rank; }
    static constexpr int result_rank(int rank) { return rank; }
    constexpr detail::tiling tiling() const { return {size_}; }

private:
    constexpr void check_size() const {
        if (*std::min_element(size_.values, size_.values + Rank) < 1)
            throw argument_error{detail::text("tiles of ", detail::join(size_, Rank, "x"),
                                              " hold nothing; each size must be at least 1")};
    }

    detail::shape_t size_ = detail::shape_t::all(1);
};

template <integer... Sizes>
tiles(Sizes...) -> tiles<static_cast<int>(sizeof...(Sizes))>;

/// The type of `nd::axes`.
template <int... Axes>
struct axes_t {
    // For the library's own use.
    static constexpr bool suits(int rank) {
        constexpr std::array<int, sizeof...(Axes)> given{Axes...};
        int named = 0; // of the rank's axes
        for (int axis = 0; axis < rank; ++axis)
            named += std::find(given.begin(), given.end(), axis) != given.end() ? 1 : 0;
        return !given.empty() && named == sizeof...(Axes);
    }
    static constexpr int result_rank(int rank) { return std::max(rank - int{sizeof...(Axes)}, 1); }
    static constexpr detail::tiling tiling() {
        detail::tiling parts{detail::shape_t::all(1)};
        for (const int axis : {Axes...}) {
            parts.tile[axis] = detail::tiling::all;
            parts.is_dropped[axis] = true;
        }
        return parts;
    }
};

/// The type of `nd::axis`.
template <int Axis>
using axis_t = axes_t<Axis>;

/// Reduces along one axis, which drops out of the rank. Rank 1 leaves an array of one element.
template <int Axis>
inline constexpr axis_t<Axis> axis{};

/// The same along several axes, in any order. All of them leave an array of one element.
template <int... Axes>
inline constexpr axes_t<Axes...> axes{};

/// `nd::tiles` of this rank, or an `nd::axis` or `nd::axes` that this rank has, none of them twice.
template <class Division, int Rank>
concept divides = Division::suits(Rank);

} // namespace ndsafe

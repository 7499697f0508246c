#pragma once

#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/core/extent.hpp>
#include <ndsafe/ir/operand.hpp>

#include <algorithm>
#include <limits>

// The ways to divide what a reduction reads: into tiles, or into lines along one axis.

namespace ndsafe {

namespace detail {

/// A division with its type erased.
struct tiling {
    static constexpr index_t all = std::numeric_limits<index_t>::max();
    static constexpr int no_axis = 3;

    shape_t tile;
    int dropped_axis = no_axis;

    static constexpr tiling whole() { return {{all, all, all}}; }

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
        std::rotate(sizes.values + dropped_axis, sizes.values + std::min(dropped_axis + 1, 3), sizes.values + 3);
        return sizes;
    }

    /// `destination` as one element for each tile of `source`.
    operand results_in(operand destination, const operand& source) const {
        const shape_t expected = result_extent(source.shape.extent);
        if (destination.shape.extent != expected)
            throw argument_error{text("nd::reduce of extent ", extent_text(source), " gives extent ",
                                      join(expected, destination.rank, "x"), ", but the destination's is ",
                                      extent_text(destination))};
        shape_t& stride = destination.shape.stride;
        if (dropped_axis != no_axis) std::rotate(stride.values + dropped_axis, stride.values + 2, stride.values + 3);
        destination.shape.extent = tile_counts(source.shape.extent);
        destination.rank = source.rank;
        return destination;
    }
};

} // namespace detail

/// Divides an extent into boxes of this size, of which those at the far edges may be partial. Each gives one result.
template <int Rank>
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
        if (std::min({size_[0], size_[1], size_[2]}) < 1)
            throw argument_error{detail::text("tiles of ", detail::join(size_, Rank, "x"),
                                              " hold nothing; each size must be at least 1")};
    }

    detail::shape_t size_ = detail::shape_t::all(1);
};

template <integer... Sizes>
tiles(Sizes...) -> tiles<static_cast<int>(sizeof...(Sizes))>;

template <int Axis>
struct axis_t {
    // For the library's own use.
    static constexpr bool suits(int rank) { return Axis >= 0 && Axis < rank; }
    static constexpr int result_rank(int rank) { return std::max(rank - 1, 1); }
    static constexpr detail::tiling tiling() {
        detail::tiling lines{{1, 1, 1}, Axis};
        lines.tile[Axis] = detail::tiling::all;
        return lines;
    }
};

/// Reduces along one axis, which drops out of the rank. Rank 1 leaves an array of one element.
template <int Axis>
inline constexpr axis_t<Axis> axis{};

/// `nd::tiles` of this rank, or an `nd::axis` that this rank has.
template <class Division, int Rank>
concept divides = Division::suits(Rank);

} // namespace ndsafe

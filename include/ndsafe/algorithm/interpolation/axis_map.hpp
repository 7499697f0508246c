#pragma once

#include <ndsafe/algorithm/interpolation/method.hpp>
#include <ndsafe/core/struct.hpp>
#include <ndsafe/kernels/resize/variant.hpp>
#include <ndsafe/language/lambda.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>

// Where the outputs of a resize fall along one axis. Positions are ratios of integers, so they never drift.

namespace ndsafe {

/// The longest axis that `nd::interpolate` takes or gives, which keeps its arithmetic within 64 bits.
inline constexpr index_t max_interpolated_size = index_t{1} << 56;

namespace detail {

/// Lengths are in ticks, of which a source element has `element`.
/// The filter of output d opens at `d * step + start`, and is centred `reach` further on.
struct axis_map {
    index_t element;
    index_t step;
    index_t start;
    index_t reach;
    index_t plateau; // half the width of the filter's flat top
    index_t unit;    // what the filter takes for a distance of 1
    index_t taps;    // the most elements under the filter
    // `start` and `step` in elements, rounded down, for `locate` to estimate with.
    index_t start_whole;
    index_t step_whole;
    std::uint64_t step_fraction; // times 2^64

    constexpr bool operator==(const axis_map&) const = default;
};
NDSAFE_STRUCT(axis_map, element, step, start, reach, plateau, unit, taps, start_whole, step_whole, step_fraction)

/// The first element under one output's filter, which may be outside the source, and its ticks from the centre.
struct tap_window {
    index_t first;
    index_t offset;
};
NDSAFE_STRUCT(tap_window, first, offset)

/// `d * step` can pass 64 bits. But the quotient can be estimated to within 4, and then the remainder is small, so
/// arithmetic modulo 2^64 finds it exactly. It also spares the device a division.
inline constexpr auto locate_taps = NDSAFE_LAMBDA([](ndsafe::index_t d, axis_map axis) -> tap_window {
    using word = std::uint64_t;
    const word high = word(d) >> 32U, low = word(d) & 0xffffffffU;
    const word fraction_high = axis.step_fraction >> 32U, fraction_low = axis.step_fraction & 0xffffffffU;
    const word carried = high * fraction_high + (high * fraction_low >> 32U) + (low * fraction_high >> 32U);
    ndsafe::index_t whole = d * axis.step_whole + ndsafe::index_t(carried) + axis.start_whole;
    auto rest = ndsafe::index_t(word(d) * word(axis.step) + word(axis.start) - word(whole) * word(axis.element));
    for (int turn = 0; turn < 3; ++turn) {
        const ndsafe::index_t leap = 4 >> turn;
        if (rest >= leap * axis.element) {
            rest -= leap * axis.element;
            whole += leap;
        }
    }
    return tap_window{whole + 1, axis.element - rest - axis.reach};
});

/// The ticks from the filter's flat top to one of its taps.
inline constexpr auto tap_distance = NDSAFE_LAMBDA([](tap_window window, ndsafe::index_t tap, axis_map axis) {
    return std::max<ndsafe::index_t>(std::abs(window.offset + tap * axis.element) - axis.plateau, 0);
});

/// An `axis_map` between short axes, whose ticks are modulo 2^32.
struct short_axis_map {
    index_t fixed_step; // in elements, times 2^32 and rounded down
    index_t fixed_start;
    std::uint32_t step;
    std::uint32_t start;
    std::int32_t element;
    std::int32_t reach;
    std::int32_t plateau;
    std::int32_t unit;
    std::int32_t taps;
    std::int32_t lead; // the whole elements from the first tap to the centre
};
NDSAFE_STRUCT(short_axis_map, fixed_step, fixed_start, step, start, element, reach, plateau, unit, taps, lead)

struct short_tap_window {
    std::int32_t first;
    std::int32_t offset;
};
NDSAFE_STRUCT(short_tap_window, first, offset)

/// `locate_taps` for a short axis, where the estimate is at most 1 too low.
inline constexpr auto locate_short_taps = NDSAFE_LAMBDA([](ndsafe::index_t at,
                                                           short_axis_map axis) -> short_tap_window {
    const auto d = std::uint32_t(at);
    const auto whole = std::int32_t((ndsafe::index_t(d) * axis.fixed_step + axis.fixed_start) >> 32U);
    const auto rest = std::int32_t(d * axis.step + axis.start - std::uint32_t(whole) * std::uint32_t(axis.element));
    const bool is_low = rest >= axis.element;
    return short_tap_window{whole + (is_low ? 2 : 1), (is_low ? 2 * axis.element : axis.element) - rest - axis.reach};
});

inline constexpr auto short_tap_distance = NDSAFE_LAMBDA([](short_tap_window window, int tap, short_axis_map axis) {
    return std::max(std::abs(window.offset + tap * axis.element) - axis.plateau, 0);
});

constexpr short_axis_map shortened(const axis_map& axis) {
    const auto fixed = [&](index_t whole, index_t ticks) {
        return whole * (index_t{1} << 32) + ((ticks - whole * axis.element) << 32) / axis.element;
    };
    const auto narrow = [](index_t value) { return static_cast<std::int32_t>(value); };
    return {fixed(axis.step_whole, axis.step),
            fixed(axis.start_whole, axis.start),
            static_cast<std::uint32_t>(axis.step),
            static_cast<std::uint32_t>(axis.start),
            narrow(axis.element),
            narrow(axis.reach),
            narrow(axis.plateau),
            narrow(axis.unit),
            narrow(axis.taps),
            narrow((axis.reach - 1) / axis.element)};
}

constexpr void set_start(axis_map& axis, index_t start) {
    axis.start = start;
    axis.start_whole = start >= 0 ? start / axis.element : -divide_up(-start, axis.element);
}

/// Maps `size` outputs onto `source_size` elements. Both are from 1 to `max_interpolated_size`.
constexpr axis_map map_axis(index_t source_size, index_t size, const interpolation& method, bool aligns_corners) {
    axis_map axis{};
    axis.element = aligns_corners ? 2 * std::max<index_t>(size - 1, 1) : 2 * size;
    axis.step = aligns_corners ? 2 * (source_size - 1) : 2 * source_size;
    const index_t first_centre = aligns_corners ? 0 : source_size - size;

    axis.unit = method.covers == footprint::widened ? std::max(axis.element, axis.step) : axis.element;
    if (method.covers == footprint::cell) {
        axis.unit = std::min(axis.element, axis.step);
        axis.plateau = (std::max(axis.element, axis.step) - axis.unit) / 2;
    }
    const bool has_one_tap = method.covers == footprint::nearest || source_size == size;
    axis.reach = has_one_tap ? axis.element / 2 : axis.plateau + method.weight.radius * axis.unit;
    set_start(axis, first_centre - axis.reach);
    // The filter spans most elements when it opens just before one, which is as late as any multiple of `step` gets.
    const index_t grain = std::gcd(axis.step, axis.element);
    const index_t latest = axis.element - grain + (axis.start % grain + grain) % grain;
    axis.taps = has_one_tap ? 1 : divide_up(latest + 2 * axis.reach, axis.element) - 1;

    axis.step_whole = axis.step / axis.element;
    __extension__ using wide = unsigned __int128;
    axis.step_fraction =
        static_cast<std::uint64_t>((static_cast<wide>(axis.step) << 64U) / static_cast<wide>(axis.element));
    return axis;
}

/// A resize from one extent to another.
struct resize_request {
    resize_request(const shape_t& from, const shape_t& to, const interpolation& how, bool corners,
                   alpha_steps weighting = {})
        : source_extent{from}, extent{to}, method{how}, aligns_corners{corners}, alpha{weighting} {
        for (int axis = 0; axis < max_rank; ++axis) {
            if (axis >= grid_rank && !changes(axis)) continue;
            const index_t source_size = std::max<index_t>(from[axis], 1); // an empty resize maps nothing
            maps[axis] = map_axis(source_size, std::max<index_t>(to[axis], 1), method, aligns_corners);
            taps[axis] = std::min(maps[axis].taps, source_size);
        }
    }

    /// The same kind of resize, between other extents.
    resize_request between(const shape_t& from, const shape_t& to) const {
        return {from, to, method, aligns_corners, alpha};
    }

    bool changes(int axis) const { return source_extent[axis] != extent[axis]; }

    index_t most_taps() const { return *std::max_element(taps.values, taps.values + max_rank); }

    /// Leaves an axis as it is, at `size`.
    void keep(int axis, index_t size) {
        source_extent[axis] = extent[axis] = size;
        maps[axis] = map_axis(size, size, method, aligns_corners);
        taps[axis] = 1;
    }

    /// Keeps only the outputs from `begin` up to `end` along an axis that is short enough for tables, and the source
    /// elements under them. Returns the first of those.
    index_t narrow_to(int axis, index_t begin, index_t end) {
        axis_map& map = maps[axis];
        const index_t last_inside = source_extent[axis] - 1;
        const index_t first = std::clamp<index_t>(locate_taps(begin, map).first, 0, last_inside);
        const index_t last = std::clamp<index_t>(locate_taps(end - 1, map).first + map.taps - 1, first, last_inside);
        set_start(map, map.start + begin * map.step - first * map.element);
        source_extent[axis] = last - first + 1;
        extent[axis] = end - begin;
        taps[axis] = std::min(map.taps, source_extent[axis]);
        return first;
    }

    shape_t source_extent;
    shape_t extent;
    interpolation method;
    bool aligns_corners;
    alpha_steps alpha;
    axis_map maps[max_rank]{};      // beyond z, only those of axes that change
    shape_t taps = shape_t::all(1); // the most source elements under one output
};

} // namespace detail

} // namespace ndsafe

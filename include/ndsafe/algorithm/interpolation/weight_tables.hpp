#pragma once

#include <ndsafe/algorithm/interpolation/axis_map.hpp>
#include <ndsafe/algorithm/interpolation/method.hpp>
#include <ndsafe/codegen/resize/variant.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <numeric>
#include <span>
#include <vector>

// The taps and weights of a resize, worked out on the host by the functions that the fused form runs on the device.

namespace ndsafe::detail {

/// Works out one output's weights, which sum to 1, and returns the first of the elements that they belong to.
inline index_t weigh_output(index_t output, const axis_map& axis, index_t source_size, const interpolation& method,
                            std::span<double> weights) {
    const tap_window window = locate_taps(output, axis);
    const index_t first = std::clamp<index_t>(window.first, 0, source_size - std::ssize(weights));
    if (weights.size() == 1) {
        weights[0] = 1;
        return first;
    }
    std::fill(weights.begin(), weights.end(), 0.0);
    for (index_t tap = 0; tap < axis.taps; ++tap) {
        const index_t position = window.first + tap, inside = std::clamp<index_t>(position, 0, source_size - 1);
        if (position != inside && method.covers == footprint::widened) continue;
        const double x = static_cast<double>(tap_distance(window, tap, axis)) / static_cast<double>(axis.unit);
        weights[static_cast<std::size_t>(inside - first)] += method.weight.on_host(x);
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights)
        weight /= total;
    return first;
}

/// All that the tables of a resize depend on.
struct table_request {
    interpolation method;
    bool aligns_corners;
    bool in_double;
    index_t interleaved; // outputs
    resize_axis axes[3]; // without strides and tiles

    bool operator==(const table_request&) const = default;
};

inline index_t table_bytes(const table_request& request) {
    index_t bytes = 0;
    for (const resize_axis& axis : request.axes)
        bytes += index_t{axis.entries} * (4 + axis.taps * axis.spread * (request.in_double ? 8 : 4));
    return bytes;
}

/// Says where the tables of the three axes lie in one buffer: all the weights, and then all the firsts.
inline void place_tables(resize_geometry& g, bool in_double) {
    index_t at = 0;
    for (resize_axis* const axis : {&g.x, &g.y, &g.z}) {
        axis->weights_at = static_cast<std::int32_t>(at);
        axis->entries = static_cast<std::int32_t>(divide_up(axis->size + axis->lead, interleaved_outputs) * interleaved_outputs);
        at += index_t{axis->entries} * axis->taps * axis->spread;
    }
    at *= in_double ? 2 : 1;
    for (resize_axis* const axis : {&g.x, &g.y, &g.z}) {
        axis->firsts_at = static_cast<std::int32_t>(at);
        at += axis->entries;
    }
}

template <class Value>
void put_in_table(std::vector<std::byte>& bytes, index_t position, Value value) {
    std::memcpy(&bytes[static_cast<std::size_t>(position) * sizeof value], &value, sizeof value);
}

/// The first element beyond the filter of an output, which may be negative.
inline index_t end_of_filter(index_t output, const axis_map& map, index_t source_size) {
    const index_t ticks = std::max<index_t>(output * map.step + map.start + 2 * map.reach, 0);
    return std::min(divide_up(ticks, map.element), source_size);
}

inline void tabulate_axis(std::vector<std::byte>& bytes, const resize_axis& axis, const table_request& request) {
    const axis_map map = map_axis(axis.source_size, axis.size, request.method, request.aligns_corners);
    std::vector<double> weights(static_cast<std::size_t>(std::min<index_t>(map.taps, axis.source_size)));
    const auto weigh = [&](index_t output) {
        return weigh_output(std::min<index_t>(output, axis.size - 1), map, axis.source_size, request.method, weights);
    };
    const auto put_first = [&](index_t entry, index_t first) {
        first = std::min<index_t>(first, axis.source_size - axis.taps);
        put_in_table(bytes, axis.firsts_at + entry, static_cast<std::int32_t>(first));
        return first;
    };
    const auto put_weight = [&](index_t entry, index_t k, double weight) {
        const index_t place = entry % request.interleaved;
        const index_t at = axis.weights_at + (entry - place) * axis.taps * axis.spread + k * request.interleaved + place;
        const double scaled = std::ldexp(weight, axis.exponent);
        request.in_double ? put_in_table(bytes, at, scaled) : put_in_table(bytes, at, static_cast<float>(scaled));
    };

    if (axis.spread == 1) {
        for (index_t output = 0, shared_first = 0; output < axis.entries; ++output) {
            const index_t first = weigh(output);
            shared_first = put_first(output, output % axis.block == 0 ? first : shared_first);
            for (std::size_t t = 0; t < weights.size(); ++t)
                put_weight(output, first - shared_first + static_cast<index_t>(t), weights[t]);
        }
        return;
    }
    // Each element belongs to the entry of the first output whose filter reaches it.
    const auto begin_of = [&](index_t entry) { return end_of_filter(entry - axis.lead - 1, map, axis.source_size); };
    for (index_t entry = 0; entry < axis.entries; ++entry)
        put_first(entry, begin_of(entry));
    for (index_t output = 0; output < axis.size; ++output) {
        const index_t first = weigh(output), end = first + std::ssize(weights);
        for (index_t later = 0; later < axis.spread; ++later) {
            const index_t entry = output + axis.lead - later, entry_first = put_first(entry, begin_of(entry));
            for (index_t k = std::max(first, begin_of(entry)); k < std::min(end, begin_of(entry + 1)); ++k)
                put_weight(entry, (k - entry_first) * axis.spread + later, weights[static_cast<std::size_t>(k - first)]);
        }
    }
}

/// The bytes of the buffer that the device reads.
inline std::vector<std::byte> tabulate(const table_request& request) {
    std::vector<std::byte> bytes(static_cast<std::size_t>(table_bytes(request)));
    for (const resize_axis& axis : request.axes)
        tabulate_axis(bytes, axis, request);
    return bytes;
}

} // namespace ndsafe::detail

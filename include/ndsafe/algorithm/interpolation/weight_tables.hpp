#pragma once

#include <ndsafe/algorithm/interpolation/axis_map.hpp>
#include <ndsafe/algorithm/interpolation/method.hpp>
#include <ndsafe/kernels/resize/variant.hpp>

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
    std::fill(weights.begin(), weights.end(), weights.size() == 1 ? 1 : 0);
    if (weights.size() == 1) return first;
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
    bool in_double;
    index_t interleaved; // entries
    axis_map maps[3];
    resize_axis axes[3]; // without strides and tiles

    bool operator==(const table_request&) const = default;
};

inline index_t table_entries(const resize_axis& axis) {
    return round_up(axis.size + axis.lead, interleaved_entries);
}

inline index_t entry_weights(const resize_axis& axis) {
    return index_t{axis.taps} * std::max(axis.spread, 1);
}

inline index_t table_bytes(const table_request& request) {
    index_t bytes = 0;
    for (const resize_axis& axis : request.axes)
        bytes += table_entries(axis) * (4 + entry_weights(axis) * (request.in_double ? 8 : 4));
    return bytes;
}

/// Says where the tables of the three axes lie in one buffer: all the weights, and then all the firsts.
inline void place_tables(resize_geometry& g, bool in_double) {
    index_t at = 0;
    for (resize_axis* const axis : {&g.x, &g.y, &g.z}) {
        axis->weights_at = static_cast<std::int32_t>(at);
        at += table_entries(*axis) * entry_weights(*axis);
    }
    at *= in_double ? 2 : 1;
    for (resize_axis* const axis : {&g.x, &g.y, &g.z}) {
        axis->firsts_at = static_cast<std::int32_t>(at);
        at += table_entries(*axis);
    }
}

/// Writes the table of one axis into bytes that start as zeros.
class axis_tabulator {
public:
    axis_tabulator(const table_request& request, int axis, std::byte* bytes)
        : request_{request}, axis_{request.axes[axis]}, map_{request.maps[axis]}, bytes_{bytes},
          weights_(static_cast<std::size_t>(std::min<index_t>(map_.taps, axis_.source_size))) {}

    void write() { axis_.spread == 0 ? write_by_output() : write_by_element(); }

private:
    void write_by_output() {
        for (index_t entry = 0, shared_first = 0; entry < table_entries(axis_); ++entry) {
            const index_t first = weigh(std::min<index_t>(entry, axis_.size - 1));
            if (entry % axis_.block == 0) shared_first = std::min<index_t>(first, axis_.source_size - axis_.window);
            put(axis_.firsts_at + entry, static_cast<std::int32_t>(shared_first));
            for (index_t t = 0; t < std::ssize(weights_); ++t)
                put_weight(entry, first - shared_first + t, t);
        }
    }

    /// Each element belongs to the entry of the first output whose filter reaches it.
    void write_by_element() {
        for (index_t entry = 0; entry < table_entries(axis_); ++entry)
            put(axis_.firsts_at + entry, static_cast<std::int32_t>(end_of(entry) - axis_.taps));
        for (index_t output = 0; output < axis_.size; ++output) {
            const index_t first = weigh(output);
            for (index_t later = 0; later < axis_.spread; ++later) {
                const index_t entry = output + axis_.lead - later, end = end_of(entry);
                const index_t begin = std::max<index_t>(end - axis_.taps, 0);
                const index_t stop = std::min(end, first + std::ssize(weights_));
                for (index_t k = std::max({first, begin, end_of(entry - 1)}); k < stop; ++k)
                    put_weight(entry, (k - begin) * axis_.spread + later, k - first);
            }
        }
    }

    /// The first element beyond the filter of the output that an entry completes. A filter of one tap holds its end.
    index_t end_of(index_t entry) const {
        const index_t width = 2 * map_.reach + (2 * map_.reach == map_.element ? 1 : 0);
        const index_t ticks = std::max<index_t>((entry - axis_.lead) * map_.step + map_.start + width, 0);
        return std::min<index_t>(divide_up(ticks, map_.element), axis_.source_size);
    }

    index_t weigh(index_t output) { return weigh_output(output, map_, axis_.source_size, request_.method, weights_); }

    /// Makes tap `tap` of the output that was last weighed the weight `k` of an entry.
    void put_weight(index_t entry, index_t k, index_t tap) {
        const index_t place = entry % request_.interleaved;
        const index_t at = axis_.weights_at + (entry - place) * entry_weights(axis_) + k * request_.interleaved + place;
        const double weight = std::ldexp(weights_[static_cast<std::size_t>(tap)], axis_.exponent);
        request_.in_double ? put(at, weight) : put(at, static_cast<float>(weight));
    }

    template <class Value>
    void put(index_t position, Value value) {
        std::memcpy(bytes_ + position * index_t{sizeof value}, &value, sizeof value);
    }

    const table_request& request_;
    const resize_axis& axis_;
    const axis_map& map_;
    std::byte* bytes_;
    std::vector<double> weights_;
};

/// The bytes of the buffer that the device reads.
inline std::vector<std::byte> tabulate(const table_request& request) {
    std::vector<std::byte> bytes(static_cast<std::size_t>(table_bytes(request)));
    for (int axis = 0; axis < 3; ++axis)
        axis_tabulator{request, axis, bytes.data()}.write();
    return bytes;
}

} // namespace ndsafe::detail

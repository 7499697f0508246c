#pragma once

#include <ndsafe/algorithm/interpolation/axis_map.hpp>
#include <ndsafe/algorithm/interpolation/method.hpp>
#include <ndsafe/codegen/resize/variant.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <vector>

// The taps and weights of a resize, worked out on the host by the functions that the fused form runs on the device.

namespace ndsafe::detail {

/// For each output along an axis: the first of `taps` source elements, all inside the source, and their weights.
struct axis_table {
    index_t taps = 1;
    std::vector<std::int32_t> firsts{};
    std::vector<double> weights{};
};

/// Works out one output's weights, which sum to 1, and returns the first of the elements that they belong to.
inline index_t weigh_output(index_t output, const axis_map& axis, index_t source_size, const interpolation& method,
                            std::span<double> weights) {
    const tap_window window = locate_taps(output, axis);
    const index_t first = std::clamp<index_t>(window.first, 0, source_size - std::ssize(weights));
    if (weights.size() == 1) {
        weights[0] = 1;
        return first;
    }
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

inline axis_table tabulate_axis(const axis_map& axis, index_t source_size, index_t size, const interpolation& method) {
    axis_table table{std::min(axis.taps, source_size)};
    const auto taps = static_cast<std::size_t>(table.taps);
    table.weights.resize(static_cast<std::size_t>(size) * taps);
    for (index_t output = 0; output < size; ++output) {
        const auto weights = std::span{table.weights}.subspan(table.firsts.size() * taps, taps);
        table.firsts.push_back(static_cast<std::int32_t>(weigh_output(output, axis, source_size, method, weights)));
    }
    return table;
}

/// Appends `values` as `Stored`s, aligned, and returns their position in units of that type.
template <class Stored, class Value>
std::int32_t append_table(std::vector<std::byte>& bytes, const std::vector<Value>& values) {
    const std::size_t position = (bytes.size() + sizeof(Stored) - 1) / sizeof(Stored);
    bytes.resize((position + values.size()) * sizeof(Stored));
    for (std::size_t k = 0; k < values.size(); ++k) {
        const auto stored = static_cast<Stored>(values[k]);
        std::memcpy(&bytes[(position + k) * sizeof stored], &stored, sizeof stored);
    }
    return static_cast<std::int32_t>(position);
}

/// Appends a table to what the device will read, and returns the axis that says where it is.
inline resize_axis append_axis_table(std::vector<std::byte>& bytes, const axis_table& table, bool in_double) {
    const std::int32_t firsts_at = append_table<std::int32_t>(bytes, table.firsts);
    return {.size = static_cast<std::int32_t>(table.firsts.size()),
            .taps = static_cast<std::int32_t>(table.taps),
            .firsts_at = firsts_at,
            .weights_at =
                in_double ? append_table<double>(bytes, table.weights) : append_table<float>(bytes, table.weights)};
}

} // namespace ndsafe::detail

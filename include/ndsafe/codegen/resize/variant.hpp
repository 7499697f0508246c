#pragma once

#include <ndsafe/core/type.hpp>

#include <cstdint>

// A separable resize has three hand-scheduled kernels, because each reuses filtered rows in a way that a kernel of
// independent items cannot. All read their weights from tables, and so know nothing of filters.

namespace ndsafe::detail {

enum class resize_schedule : std::uint8_t {
    column_walk, // few taps on a GPU
    row_ring,    // few taps on a CPU
    tiles,       // many taps on either
};

/// All that the text of a resize kernel depends on. A pixel is `lanes` adjacent scalars of one type.
struct resize_variant {
    resize_schedule schedule = resize_schedule::column_walk;
    bool is_cpu = false;
    bool accepts_ptx = false;
    type_kind lane_kind = type_kind::floating;
    index_t lane_bytes = 4;
    index_t lanes = 1;
    index_t alignment = 4;    // of a pixel, in bytes
    bool blends = true;       // or copies the bits of its one tap
    triple taps{};            // all 0 for `tiles`, which reads them from its arguments
    bool dense_source = true; // along x
    bool dense_destination = true;
    /// Of `column_walk`: the pixels per item and row. Of `tiles`: the lanes per load. Of `row_ring`: the source vectors
    /// to shuffle into one, or 0 to go pixel by pixel.
    index_t run = 1;
    bool is_packed = false; // a run is adjacent and aligned, so that one instruction moves it
    bool streams = false;   // stores bypass the cache

    constexpr index_t pixel_bytes() const { return lanes * lane_bytes; }

    /// The size of the type that sums are kept in.
    constexpr index_t real_bytes() const {
        if (!blends) return lane_bytes;
        return lane_bytes == 8 || (lane_bytes == 4 && lane_kind != type_kind::floating) ? 8 : 4;
    }

    constexpr bool operator==(const resize_variant&) const = default;
};

/// One axis of a resize. Output position d is the sum over t < taps of
/// `weights[weights_at + d * taps + t] * source[firsts[firsts_at + d] + t]`. The firsts never fall, and every tap lies
/// inside the source.
struct resize_axis {
    index_t source_stride = 0; // in pixels
    index_t destination_stride = 0;
    std::int32_t source_size = 1;
    std::int32_t size = 1;
    std::int32_t taps = 1;
    std::int32_t firsts_at = 0;
    std::int32_t weights_at = 0;
    std::int32_t tile = 1; // the outputs of one task
};

/// The argument of every resize kernel. The device has a struct of the same layout.
struct resize_geometry {
    resize_axis x, y, z;
    index_t source_offset = 0;
    index_t destination_offset = 0;
    std::uint32_t tasks_across = 1;
    std::uint32_t tasks_down = 1;
    std::uint32_t tasks = 1;
    std::int32_t pitch = 0; // between rows in local memory, in lanes
};

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/core/struct.hpp>
#include <ndsafe/core/type.hpp>

#include <cstdint>

// A separable resize has hand-scheduled kernels, because each reuses filtered rows in a way that a kernel of
// independent items cannot. All read their weights from tables, and so know nothing of filters.

namespace ndsafe::detail {

enum class resize_kernel : std::uint8_t {
    column_walk, // on a GPU: along x, and then along y
    plane_walk,  // on a GPU: along y, and then along z and x
    row_ring,    // on a CPU: along x, and then along y
    single_row,  // on a CPU: along y, and then along x
};

/// How `column_walk` writes an item's pixels.
enum class resize_store : std::uint8_t {
    pixels, // one by one
    strips, // a strip at once, as those are aligned
    lines,  // through local memory, from which the group writes aligned vectors
};

/// The pixels of one view. The lanes of a source and a destination differ only if one of them holds sums.
struct pixel_format {
    type_kind kind = type_kind::floating;
    index_t lane_bytes = 4;
    index_t bytes = 4;
    index_t alignment = 4;
    bool is_dense = true; // along x

    constexpr bool is_floating() const { return kind == type_kind::floating; }
    constexpr bool is_half() const { return is_floating() && lane_bytes == 2; }
    constexpr bool operator==(const pixel_format&) const = default;
};

/// The two halves of weighting pixels by their last lane. A resize in two passes does one in each.
struct alpha_steps {
    bool multiplies = false; // the other lanes by it, as they are loaded
    bool divides = false;    // their sums by its sum, as they are stored

    constexpr bool any() const { return multiplies || divides; }
    constexpr bool operator==(const alpha_steps&) const = default;
};

/// All that the text of a resize kernel depends on. A pixel is `lanes` adjacent scalars of one type.
struct resize_variant {
    resize_kernel kernel = resize_kernel::column_walk;
    pixel_format from, to;
    index_t lanes = 1;
    bool blends = true; // or copies the bits of its one tap
    alpha_steps alpha{};
    triple taps{}; // 0 where the kernel reads the number from its arguments
    /// Of `column_walk`: the pixels per item and row. Of `plane_walk`: the words per item and row. Of `row_ring`: the
    /// source vectors to shuffle into one, or 0 to go pixel by pixel. Of `single_row`: 1 if the taps along x fit in one
    /// vector, or else 0.
    index_t run = 1;
    bool streams = false; // stores bypass the cache

    // Only on a GPU.
    bool accepts_ptx = false; // of compute capability 8
    index_t word_bytes = 4;   // lanes are loaded in words of this size
    bool is_shifted = false;  // a word can start anywhere, so it is cut from two aligned ones
    index_t group = 1;
    index_t rows = 1;   // that a group of `column_walk` writes at once, or an item of `plane_walk`
    index_t spread = 0; // of the table for y

    // Only of `plane_walk`.
    index_t team = 1;       // the items that share a row of the plane
    index_t depth = 1;      // the rows of it that an item has
    index_t gap_period = 0; // the pixels between gaps in local memory, if it has any

    // Only of `column_walk`.
    index_t strip = 1; // adjacent pixels of an item
    index_t block = 1; // those of them that share their taps
    bool skips_rows = false;
    resize_store store = resize_store::pixels;

    constexpr bool is_cpu() const { return kernel >= resize_kernel::row_ring; }

    /// The size of the type that sums are kept in.
    constexpr index_t real_bytes() const {
        if (!blends) return is_cpu() ? from.lane_bytes : 4;
        return from.lane_bytes == 8 || (from.lane_bytes == 4 && !from.is_floating()) ? 8 : 4;
    }

    constexpr bool uses_doubles() const { return blends && real_bytes() == 8; }

    /// Whether the bits of a lane serve as a float, 2^149 times too small, for which the weights make up.
    constexpr bool reads_subnormals() const {
        return accepts_ptx && blends && from.kind == type_kind::unsigned_integer && from.lane_bytes < 4;
    }

    constexpr bool operator==(const resize_variant&) const = default;
};

/// One axis of a resize, and its table. Each entry of that has a first source element, and weights for `taps` elements
/// from there on. The firsts never fall.
///
/// If `spread` is 0, entry d holds the taps of output d, and its window lies inside the source.
///
/// Otherwise no element has weights in two entries, so that it is read only once. Entry e has `spread` weights for each
/// of its taps, for the outputs from e - `lead` on, and completes the first of them. A first may be negative: then the
/// entry has so many taps fewer, which start at 0.
struct resize_axis {
    index_t source_stride = 0; // in pixels
    index_t destination_stride = 0;
    std::int32_t source_size = 1;
    std::int32_t size = 1;
    std::int32_t taps = 1;
    std::int32_t window = 1; // the source elements under one output, or under one block
    std::int32_t tile = 1;   // the outputs of one task
    std::int32_t block = 1;  // each so many outputs have one first tap, and weights of 0 for the taps of the others
    std::int32_t spread = 0;
    std::int32_t lead = 0;
    std::int32_t exponent = 0; // an output's weights sum to 2 to this power
    std::int32_t firsts_at = 0;
    std::int32_t weights_at = 0;
    std::int32_t unused = 0; // in place of padding, as a launch compares the bytes of its arguments

    constexpr bool operator==(const resize_axis&) const = default;
};
NDSAFE_STRUCT(resize_axis, source_stride, destination_stride, source_size, size, taps, window, tile, block, spread,
              lead, exponent, firsts_at, weights_at, unused)

/// A GPU's table keeps the weights of so many entries side by side, tap by tap. All tables are padded to a multiple.
inline constexpr index_t interleaved_entries = 16;

/// The argument of every resize kernel.
struct resize_geometry {
    resize_axis x, y, z;
    index_t source_offset = 0;
    index_t destination_offset = 0;
    index_t source_bytes = 0; // of its whole buffer
    std::uint32_t tasks_across = 1;
    std::uint32_t tasks_down = 1;
    std::uint32_t tasks = 1;
    std::int32_t pitch = 0; // between rows in local memory
};
NDSAFE_STRUCT(resize_geometry, x, y, z, source_offset, destination_offset, source_bytes, tasks_across, tasks_down,
              tasks, pitch)

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/core/struct.hpp>

#include <cstddef>
#include <cstdint>

// The kernels of a sort take *lines* of one length, which follow one another in memory, and sort each by itself. They
// see keys and values only as bits.
//
// A short line is sorted by one kernel. A long one is cut into *blocks*, and takes a *pass* for each byte of its keys,
// from the lowest up. The byte is the pass's *digit*, and its number the pass's *place*. A pass has three kernels: each
// block counts its digits, the counts are summed, and each block moves its elements to where the sums say. So no group
// ever waits for another. The elements move to and fro between their own memory and a spare copy.

namespace ndsafe::detail::codegen {

enum class sort_kernel : std::uint8_t {
    merge_lines, // short lines or blocks, by the work-items of a group
    loop_lines,  // short lines, by one work-item
    count_tiles, // a block, by a group
    move_tiles,
    count_loop, // a block, by one work-item
    move_loop,
    sum_counts,
    join_blocks, // that have been merged
};

/// What a sort's kernels know of its elements.
struct sorted_elements {
    index_t key_bytes = 4;
    bool is_floating = false;
    index_t value_bytes = 0; // 0, 1, 2, 4 or 8

    index_t bytes() const { return key_bytes + value_bytes; }
    index_t widest() const { return key_bytes > value_bytes ? key_bytes : value_bytes; }

    bool operator==(const sorted_elements&) const = default;
};

struct sort_form {
    sort_kernel kernel = sort_kernel::loop_lines;
    sorted_elements of{};
    index_t group = 1;
    index_t items = 1; // the elements that a work-item holds at once; in a loop, of each digit or of a tiny line

    bool operator==(const sort_form&) const = default;
};

/// The numbers that a sort's kernels take.
struct sort_job {
    std::uint64_t flip = 0; // the bits of a key to invert, for its sign and for a descending order
    index_t keys_at = 0;    // where the first line starts
    index_t values_at = 0;
    index_t length = 0;
    index_t lines = 0;
    index_t lines_per_group = 1; // of short lines
    index_t blocks = 1;          // of each long line
    index_t block_length = 0;
    std::uint32_t team = 1; // the work-items that share a short line, or the counts of one digit
    std::uint32_t place = 0;
};
NDSAFE_STRUCT(sort_job, flip, keys_at, values_at, length, lines, lines_per_group, blocks, block_length, team, place)

/// The positions of a sort's operands: five whole buffers, and the `sort_job`.
struct sort_operand {
    static constexpr std::size_t keys = 0, values = 1, spare_keys = 2, spare_values = 3, counts = 4, job = 5;
};

inline constexpr index_t sort_radix = 256;

/// A long line's table of counts has a row for each block, and one for their totals. A row has a column for each digit,
/// and then one for each place, which is not zero if the keys differ there.
inline constexpr index_t count_columns = sort_radix + 8;
inline constexpr index_t count_row_bytes = count_columns * 8;

} // namespace ndsafe::detail::codegen

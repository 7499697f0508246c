#pragma once

#include <ndsafe/kernels/reduce/policy.hpp>
#include <ndsafe/kernels/schedule.hpp>

#include <cstddef>

// What the plans and writers of a reduction have in common on any device.

namespace ndsafe::detail::codegen {

/// The positions of a reduction's operands. A value in place of `lift` or `finish` means that there is none. The source
/// is a view, a computed view, or a kernel with reducers and its arguments.
struct reduction_roles {
    std::size_t source, results, partials, identity, lift, merge, combine, finish;

    explicit reduction_roles(const operands& all, std::size_t first = 0)
        : source{first}, results{end_of_call(all, first)}, partials{results + 1}, identity{partials + 1},
          lift{identity + 1}, merge{next_sibling(all, lift)}, combine{next_sibling(all, merge)},
          finish{next_sibling(all, combine)} {}

    /// What elements are lifted to: an accumulator, or a narrower sum.
    const type& lifted(const operands& all) const {
        return all[lift].kind == operand_kind::function ? *all[lift].of->element : *all[identity].of;
    }

    /// Whether batches, and a CPU's columns, add up in narrower integers than an accumulator.
    bool has_narrow_sums(const operands& all) const { return !same_type(lifted(all), *all[identity].of); }
};

/// Whether the source is a user's kernel with reducers.
inline bool is_kernel(const situation& s) {
    return s.all[0].kind == operand_kind::function;
}

/// What the forms of a reduction have in common.
struct reduction_form : base_form {
    bool is_shuffled = false; // the numbers of its elements do not count up
    int channels = 1;         // the length of rows that have no gaps between them, and are taken as one row
    int tile_channels = 1;    // how many of those a tile has
    axis_mask is_split{};     // whether several work-items share a tile along each axis
    bool has_effects = false; // computing an element writes or prints, so none may be computed twice
    bool is_last_pass = true; // each tile comes down to one value

    bool operator==(const reduction_form&) const = default;
};

/// The error of a compensated sum grows with the square of its length, so no accumulator takes more terms than this.
/// Twice as many narrow integers, which masked strips can bring, still add up within 32 bits.
inline constexpr index_t longest_accumulation = 8192;

/// The most elements that `merge` takes. It keeps a plain floating sum within the stated error.
inline constexpr index_t longest_batch = 128;

/// Whether the tiles of a reduction are tall, and divide rows of only a few elements, each of this `size`.
inline bool has_channels(const shape_t& extent, const shape_t& tile, index_t size, const device_limits& limits) {
    const reduce_policy policy = reduce_policy_for(limits);
    return tile[0] < extent[0] && extent[0] * size <= policy.channel_row_bytes &&
           size <= policy.channel_element_bytes && tile[1] >= policy.channel_rows;
}

inline int longest_axis(const shape_t& sizes, int from = 0) {
    int longest = from;
    for (int axis = from + 1; axis < max_rank; ++axis)
        if (sizes[axis] > sizes[longest]) longest = axis;
    return longest;
}

} // namespace ndsafe::detail::codegen

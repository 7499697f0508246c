#pragma once

#include <ndsafe/ir/operand.hpp>
#include <ndsafe/ir/program.hpp>
#include <ndsafe/kernels/launch_shape.hpp>
#include <ndsafe/kernels/transpose/block_form.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/opencl/argument_block.hpp>
#include <ndsafe/opencl/generated_kernel.hpp>
#include <ndsafe/opencl/target.hpp>
#include <ndsafe/range/device_limits.hpp>
#include <ndsafe/range/group_size.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

// A schedule maps items onto a device's work-items. It has two halves: one decides how a given launch should run, and
// the other writes the variant of the kernel that runs that way.

namespace ndsafe::detail::codegen {

/// All that distinguishes the kernels made from the same operands.
struct variant {
    int rank = 1;
    bool is_flat = false;
    bool has_aliases = false; // a written view is also another argument
    bool is_spread = false;   // on a CPU, each item has a work-item of its own, as on a GPU
    bool is_narrow = false;   // positions and offsets fit in 32 bits, which is all that a GPU computes with natively
    // A GPU work-item takes a *strip* of items: `lanes` neighbours along x, `repeats` times along `axis`.
    int lanes = 1;
    int repeats = 1;
    int axis = 0;
    bool is_staged = false; // the strip's own elements are loaded before its items run, and stored after
    bool is_loose = false;  // the lanes of a view that is only read need not be aligned, adjacent or in order
    std::size_t realigned = no_operand; // the written view to whose alignment the strips of each row are shifted
    block_form block{};
    std::size_t streamed = no_operand; // the view that a CPU writes past its cache
    int row_width = 0;                 // of a CPU's chunks, if their rows are short enough to unroll
    int channels = 1;         // the length of rows that have no gaps between them, and are too short to be taken singly
    bool has_runs = false;    // of a group kernel: a work-group takes several groups in turn
    triple group{0, 0, 0};    // where the text depends on it
    triple team{1, 1, 1};     // of a reduction: the work-items of a group that share a tile
    triple is_split{0, 0, 0}; // of a reduction: whether several work-items share a tile along each axis

    triple is_one_turn{0, 0, 0}; // of a reduction: whether a work-item needs no loop along each axis
    int tile_width = 0;          // of a reduction, if its tiles are so thin that a strip covers several
    int tile_channels = 1;       // of a reduction: how many of the `channels` a tile has
    bool is_ragged = false;      // of a reduction: most strips would pass the end of their tile
    bool skips_rows = false;     // of a reduction: a CPU reads only some rows of one layer before the next
    bool is_shuffled = false;    // of a reduction: the numbers of its elements do not count up
    bool is_last_pass = true;    // of a reduction: each tile comes down to one value

    /// The number of axes that the kernel's loops have.
    int axes() const { return is_flat ? 1 : rank; }

    bool operator==(const variant&) const = default;
};

/// What a schedule decides from.
struct situation {
    const operands& all;
    const survey& found;
    const launch_shape& shape;
    const device_limits& limits;
    const target& device;
    bool has_aliases;
    index_t alignment;    // of the memory of every view
    bool has_whole_words; // that memory goes on to the end of its last aligned word
    bool may_narrow;      // false once the kernel's own integers have turned out too large
};

/// How one launch runs.
struct placement {
    variant form;
    range_shape work_items;
    triple span{1, 1, 1}; // how far `setting::first` moves for each work-item
    settings numbers{};
    triple partials{}; // of a reduction: the extent of what a pass that is not the last leaves
    box positions{};   // of all items or groups
    box provable{};    // where the interior may lie
};

/// One thing that a variant may have. The differential test fails unless it has run a variant with each of them.
struct trait {
    const char* name;
    bool holds;
};
using traits = lean_vector<trait>;

struct schedule {
    ir::program (*lower)(const operands&, const launch_shape&, const target&);
    placement (*place)(const situation&);
    generated_kernel (*generate)(const ir::program&, const operands&, const target&, const variant&);
    /// Every trait that this schedule knows, and whether this variant has it.
    traits (*describe)(const variant&, const target&);
    bool depends_on_group = false;
};

/// The variant that does nothing for speed.
inline variant plainest_variant(const schedule& plan, const launch_shape& shape) {
    return {.rank = shape.range.rank, .group = plan.depends_on_group ? shape.range.group : triple{}};
}

/// Whether an item does so little that memory, and not its own work, sets the pace.
inline bool is_light(const survey& found, index_t most_operations = tuning::light_operations) {
    return !found.has_long_loops && found.operations <= most_operations;
}

/// Whether every position and offset fits in 32 bits, with room to pad the range and to step past its end.
inline bool can_narrow(const situation& s) {
    constexpr index_t most = (index_t{1} << 31) - (index_t{1} << 26);
    const auto is_small = [](const operand& part) {
        const layout& shape = part.shape;
        return shape.extent.empty() || (shape.size() < most && std::abs(shape.lowest()) < most &&
                                        shape.highest() < most && shape.highest() - shape.lowest() < most);
    };
    return s.may_narrow && !s.limits.is_cpu && s.shape.full_extent().product() < most &&
           std::all_of(s.all.begin(), s.all.end(), is_small);
}

/// Whether the items can be numbered along one axis: the kernel must not notice, and its views must be dense.
inline bool can_flatten(const situation& s) {
    const range_shape& range = s.shape.range;
    if (range.rank == 1 || s.found.reads_coordinates) return false;
    for (int axis = 0; axis + 1 < range.rank; ++axis)
        if (range.extent[axis] != s.shape.full_extent()[axis]) return false;
    return std::all_of(s.found.extent_rules.begin(), s.found.extent_rules.end(), [&](const extent_rule& rule) {
        return rule.within != the_range || s.all[rule.view].kind != operand_kind::view ||
               s.all[rule.view].shape.is_dense();
    });
}

/// The items of a launch, as the kernel numbers them.
inline box items_of(const launch_shape& shape, bool is_flat) {
    const triple& extent = shape.range.extent;
    if (!is_flat)
        return {shape.first, {shape.first[0] + extent[0], shape.first[1] + extent[1], shape.first[2] + extent[2]}};
    const index_t first = layout::dense(shape.full_extent()).offset_of(shape.first);
    return {{first, 0, 0}, {first + extent.product(), 1, 1}};
}

inline triple times(const triple& a, const triple& b) {
    return {a[0] * b[0], a[1] * b[1], a[2] * b[2]};
}

inline triple extent_of(const box& region) {
    return {region.end[0] - region.first[0], region.end[1] - region.first[1], region.end[2] - region.first[2]};
}

} // namespace ndsafe::detail::codegen

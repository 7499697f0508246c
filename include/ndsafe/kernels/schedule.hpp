#pragma once

#include <ndsafe/ir/operand.hpp>
#include <ndsafe/ir/program.hpp>
#include <ndsafe/kernels/launch_shape.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/kernels/variant.hpp>
#include <ndsafe/opencl/argument_block.hpp>
#include <ndsafe/opencl/target.hpp>
#include <ndsafe/range/device_limits.hpp>
#include <ndsafe/range/group_size.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

// A schedule maps items onto a device's work-items. It decides how a given launch should run, and chooses the form of
// the kernel that runs that way.

namespace ndsafe::detail::codegen {

/// What every form starts with: how its kernel numbers items, and whether its views may overlap.
struct base_form {
    int rank = 1;
    bool is_flat = false;       // the range and the views indexed by the item are treated as one row
    bool is_narrow = false;     // positions and offsets fit in 32 bits, which is all that a GPU computes with natively
    bool has_aliases = false;   // a written view is also another argument
    bool has_broadcast = false; // a view has one element for each row, which neighbours along x share

    /// The number of axes that the kernel's loops have.
    int axes() const { return is_flat ? 1 : rank; }

    bool operator==(const base_form&) const = default;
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
    variant form{};
    range_shape work_items{};
    shape_t span = shape_t::all(1); // how far `setting::first` moves for each work-item
    settings numbers{};
    shape_t partials{};       // of a reduction: the extent of what a pass that is not the last leaves
    bool is_last_pass = true; // of a reduction: each tile comes down to one value
    box positions{};          // of all items or groups
    box provable{};           // where the interior may lie
};

struct schedule {
    ir::program (*lower)(const operands&, const launch_shape&, const target&);
    placement (*place)(const situation&);
    /// Every trait of every form that `place` can choose.
    traits (*all_traits)();
    /// The form that does nothing for speed, to show the source of a launch with no items. Null if none is ever shown.
    variant (*plainest)(const launch_shape&, const target&) = nullptr;
    bool depends_on_group = false;
    /// These two are of the schedule for a kernel with reducers. See `kernels/watched.hpp`, and `pending_launch::run`.
    ir::program (*lower_watched)(const operands&, const launch_shape&, const target&) = nullptr;
    bool leaves_totals = false;
};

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

inline bool has_broadcast_along_x(const situation& s) {
    return std::any_of(s.all.begin(), s.all.end(), repeats_along_x);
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
    box items{shape.first, shape.range.extent};
    if (is_flat) {
        const index_t first = layout::dense(shape.full_extent()).offset_of(shape.first);
        return {shape_t::position(first), shape_t::sizes(first + items.end.product())};
    }
    for (int axis = 0; axis < shape.range.rank; ++axis)
        items.end[axis] += items.first[axis];
    return items;
}

inline shape_t times(shape_t a, const shape_t& b) {
    for (int axis = 0; axis < max_rank; ++axis)
        a[axis] *= b[axis];
    return a;
}

inline shape_t extent_of(const box& region) {
    shape_t sizes = region.end;
    for (int axis = 0; axis < max_rank; ++axis)
        sizes[axis] -= region.first[axis];
    return sizes;
}

} // namespace ndsafe::detail::codegen

#pragma once

#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/ir/survey.hpp>
#include <ndsafe/kernels/launch_shape.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/runtime/memory/layout_operations.hpp>

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <utility>

// Work that never looks at positions means the same along any axes. It runs fastest on few and long ones, in the order
// of memory.

namespace ndsafe::detail {

/// Layouts whose axes correspond, and change together. The first one leads.
class joint_axes {
public:
    /// Of a reduction: the elements of the first layout that make one of the results, which may be among the others.
    shape_t tile = shape_t::all(1);

    void add(layout& shape) { shapes_.push_back(&shape); }

    const shape_t& extent() const { return shapes_[0]->extent; }

    void swap(int a, int b) {
        std::swap(tile[a], tile[b]);
        for (layout* shape : shapes_) {
            std::swap(shape->extent[a], shape->extent[b]);
            std::swap(shape->stride[a], shape->stride[b]);
        }
    }

    /// Puts the first layout's fastest axis first, and those of size 1 last.
    void sort() {
        const layout& lead = *shapes_[0];
        for (int next = 1; next < max_rank; ++next)
            for (int axis = next; axis > 0 && lead.pitch(axis) < lead.pitch(axis - 1); --axis)
                swap(axis - 1, axis);
    }

    /// The same, and makes it run forwards.
    void order() {
        sort();
        const layout& lead = *shapes_[0];
        for (int axis = 0; axis < max_rank; ++axis)
            if (lead.stride[axis] < 0 && lead.extent[axis] % tile[axis] == 0) flip(axis);
    }

    /// Joins each of `rank` axes to the next where the tiles and the memory allow it. Returns how many are left.
    int merge(int rank) {
        for (int axis = 0; axis + 1 < rank;) {
            if (!can_join(axis)) {
                ++axis;
                continue;
            }
            tile[axis] *= std::exchange(tile[axis + 1], 1);
            for (layout* shape : shapes_) {
                if (shape->extent[axis] == 1) shape->stride[axis] = shape->stride[axis + 1];
                shape->extent[axis] *= std::exchange(shape->extent[axis + 1], 1);
            }
            --rank;
            for (int later = axis + 1; later < rank; ++later)
                swap(later, later + 1);
        }
        return rank;
    }

    /// Runs backwards along an axis where another layout is dense that way, as after a quarter turn. The first layout
    /// does not mind, unless its rows are so short that they should run on.
    void follow_reversed() {
        const auto is_reversed_along = [&](int axis) {
            return std::any_of(shapes_.begin(), shapes_.end(),
                               [&](const layout* shape) { return shape->stride[axis] == -1; });
        };
        for (int axis = 1; axis < max_rank && extent()[0] >= tuning::cache_line; ++axis)
            if (is_reversed_along(axis)) flip(axis);
    }

private:
    void flip(int axis) {
        for (layout* shape : shapes_)
            *shape = flipped(*shape, max_rank, axis);
    }

    bool can_join(int axis) const {
        const int next = axis + 1;
        const auto carries_on = [&](const layout* shape) {
            return shape->extent[axis] == 1 || shape->extent[next] == 1 ||
                   shape->stride[next] == shape->stride[axis] * shape->extent[axis];
        };
        const bool has_whole_tiles =
            tile[axis] == extent()[axis] || extent()[next] == 1 || (tile[axis] == 1 && tile[next] == 1);
        return has_whole_tiles && std::all_of(shapes_.begin(), shapes_.end(), carries_on);
    }

    lean_vector<layout*> shapes_;
};

/// The view to go by, of those that a kernel indexes by the item, or `no_operand`. A written one comes first, as
/// scattered stores cost more than scattered loads.
inline std::size_t leading_view(const survey& found, const operands& all) {
    std::size_t lead = no_operand;
    const auto claim = [&](std::size_t k) {
        return std::tuple{found.views[k].is_written, !all[k].shape.repeats(), all[k].of->size};
    };
    for (const auto& [k, within] : found.extent_rules)
        if (within == the_range && all[k].kind == operand_kind::view && (lead == no_operand || claim(k) > claim(lead)))
            lead = k;
    return lead;
}

/// The views that a kernel indexes by the item, with `lead` first.
inline joint_axes axes_at_item(const survey& found, std::size_t lead, operands& all) {
    joint_axes axes;
    axes.add(all[lead].shape);
    for (const auto& [k, within] : found.extent_rules)
        if (within == the_range && all[k].kind == operand_kind::view && k != lead) axes.add(all[k].shape);
    return axes;
}

/// Gives the computed views that a kernel indexes by the item the extent that its other views now have.
inline void follow_views(const survey& found, const shape_t& extent, operands& all) {
    for (const auto& [k, within] : found.extent_rules)
        if (within == the_range && all[k].kind == operand_kind::computed) all[k].shape = layout::dense(extent);
}

inline bool may_repay_arranging(const operands& all, const launch_shape& shape) {
    const range_shape& range = shape.range;
    const auto is_dense = [](const operand& part) { return part.shape.is_dense(); };
    return !range.has_group_size() && range.extent.product() >= tuning::least_arranged &&
           range.extent == shape.full_extent() && !std::all_of(all.begin(), all.end(), is_dense);
}

/// Restates a launch that ignores its axes along those that suit its memory. Returns false if it has no view to go by.
inline bool arrange_axes(const survey& found, operands& all, launch_shape& shape) {
    const std::size_t lead = leading_view(found, all);
    if (lead == no_operand) return false;
    joint_axes axes = axes_at_item(found, lead, all);
    axes.order();
    axes.merge(shape.range.rank);
    axes.follow_reversed();
    follow_views(found, axes.extent(), all);
    shape = {{shape.range.rank, axes.extent()}};
    return true;
}

} // namespace ndsafe::detail

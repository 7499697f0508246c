#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/ir/survey.hpp>
#include <ndsafe/kernels/schedules.hpp>
#include <ndsafe/runtime/memory/overlap.hpp>
#include <ndsafe/runtime/memory/storage.hpp>

#include <cstddef>
#include <string>

// The rules that a launch's views must obey, on a device and on the host alike.

namespace ndsafe::detail {

/// The schedule for the kernel at position 0.
inline const codegen::schedule& schedule_for(const launch_shape& shape, const operands& all) {
    const definition& kernel = *all[0].code;
    if (kernel.signature().fields[0].of->kind != type_kind::group) return codegen::item_schedule;
    if (!shape.range.has_group_size())
        throw argument_error{text(kernel.where(), " runs once for each group, so its range needs a group size, as in "
                                                  "nd::nd_range{extent, nd::local<...>}")};
    return codegen::group_schedule;
}

[[noreturn]] NDSAFE_DETAIL_COLD inline void refuse_extent(const std::string& where, const std::string& name,
                                                          const operand& view, std::size_t within,
                                                          const shape_t& expected) {
    const bool by_group = within == the_groups;
    throw argument_error{text(where, " indexes `", name, "` by the ", by_group ? "group" : "item", ", so its extent ",
                              join(view.shape.extent, view.rank, "x"), " must be ",
                              by_group ? "the range's groups, " : "the range's, ", join(expected, view.rank, "x"),
                              "; slice the view, or index it by coordinates")};
}

inline void check_extents(const ir::program& kernel, const launch_shape& shape, const operands& all) {
    for (const auto& [position, within] : kernel.found.extent_rules) {
        const operand& view = all[position];
        const shape_t expected = within == the_range    ? shape.full_extent()
                                 : within == the_groups ? count_groups(shape.range.extent, shape.range.group)
                                                        : all[within].shape.extent;
        const std::string& name = kernel.found.views[position].name;
        if (view.shape.extent != expected) refuse_extent(kernel.where, name, view, within, expected);

        const int last = view.rank - 1;
        if (view.is_slab && within == the_range && !shape.range.extent.empty() &&
            (shape.first[last] < view.held_first || shape.first[last] + shape.range.extent[last] > view.held_end))
            throw argument_error{text(kernel.where, " indexes `", name,
                                      "` by items that this device does not hold; "
                                      "partition all of its arrays alike")};
    }
}

inline bool is_same_view(const operand& a, const operand& b) {
    return a.memory->origin + a.shape.offset * a.of->size == b.memory->origin + b.shape.offset * b.of->size &&
           a.of->size == b.of->size && a.shape.steps_like(b.shape);
}

/// How the written views of a launch overlap its other views.
struct overlap_finding {
    bool has_aliases = false;         // harmlessly: as one view, of which each item touches only its own element
    std::size_t written = no_operand; // harmfully: these two
    std::size_t other = no_operand;
};

inline overlap_finding find_overlap(const survey& found, const operands& all) {
    overlap_finding finding;
    for (std::size_t w = 0; w < all.size(); ++w) {
        if (!found.views[w].is_written || !all[w].memory) continue;
        for (std::size_t k = 0; k < all.size(); ++k) {
            const operand &a = all[w], &b = all[k];
            if (k == w || !b.memory || !overlaps(*a.memory, a.shape, a.of->size, *b.memory, b.shape, b.of->size))
                continue;
            if (!is_same_view(a, b) || !found.views[w].is_only_at_item || !found.views[k].is_only_at_item)
                return {true, w, k};
            finding.has_aliases = true;
        }
    }
    return finding;
}

/// Throws `argument_error` unless the views suit the kernel and the range. Returns whether a written one has an alias.
inline bool check_views(const ir::program& kernel, const launch_shape& shape, const operands& all) {
    check_extents(kernel, shape, all);
    const overlap_finding overlap = find_overlap(kernel.found, all);
    if (overlap.written != no_operand)
        throw argument_error{text(kernel.where, " writes `", kernel.found.views[overlap.written].name,
                                  "`, which overlaps `", kernel.found.views[overlap.other].name,
                                  "`; views may overlap only if they are the same "
                                  "and are indexed only by the item, so write to another array")};
    return overlap.has_aliases;
}

/// The same checks with no device at hand.
inline void check_views(const launch_shape& shape, const operands& all) {
    const codegen::target host{.is_cpu = true};
    check_views(schedule_for(shape, all).lower(all, shape, host), shape, all);
}

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/argument.hpp>
#include <ndsafe/ir/operand.hpp>

#include <algorithm>
#include <string>

namespace ndsafe::detail {

/// How a kernel uses one of its views.
struct view_usage {
    std::string name;
    bool is_read = false;
    bool is_written = false;
    bool is_loaded = false;         // read, and not only by atomics
    bool is_always_read = false;    // by every item, whichever branches it takes
    bool is_always_written = false; // likewise, and the whole element
    bool is_only_at_item = true;    // no item touches any element but its own
    bool is_written_at_item = true; // none writes any other, though it may read them
    bool is_measured = false;       // the kernel reads its extent

    bool is_used() const { return is_read || is_written; }
};

/// A view that is indexed, with no check, by a position within `within`: the launch makes sure that the extents agree.
struct extent_rule {
    std::size_t view;
    std::size_t within;

    bool operator==(const extent_rule&) const = default;
};

/// What a kernel does. It holds for any range and arguments of the same types.
struct survey {
    lean_vector<view_usage> views; // for each operand
    lean_vector<extent_rule> extent_rules;
    bool reads_coordinates = false;
    bool reads_range = false;  // its extent
    bool has_checks = false;   // other than those on arithmetic, whose faults need not name an item
    bool ignores_axes = false; // it sees no coordinates or extents and has no checks, so its axes may be rearranged
    bool prints = false;
    bool has_loops = false;
    bool has_long_loops = false;           // loops that are not unrolled
    bool has_long_phases = false;          // some of those are within a phase
    bool has_open_loops = false;           // loops whose number of turns is not known when they start
    bool may_halt = false;                 // it has loops that bad data could keep going, which stop after a fault
    bool may_skip_barriers = false;        // some lie in a branch or a loop, or after an early return
    bool may_access_after_writing = false; // one view after another, which matters if the two are the same
    index_t operations = 0;                // a rough measure of the work per item
    index_t shared_bytes = 0;              // of a group's `shared` arrays
    index_t carried_bytes = 0;             // that an item keeps from one phase to the next
    index_t joined_bytes = 0;              // that each work-item shares in a group's reductions and scans

    /// Whether a view or a computed view is indexed by the item anywhere.
    bool is_at_item(std::size_t view) const { return follows(view, the_range); }

    bool reads_what_it_writes() const {
        return std::any_of(views.begin(), views.end(), [](const view_usage& v) { return v.is_read && v.is_written; });
    }

    /// The same, not counting what only atomics read.
    bool loads_what_it_writes() const {
        return std::any_of(views.begin(), views.end(), [](const view_usage& v) { return v.is_loaded && v.is_written; });
    }

    bool follows(std::size_t view, std::size_t within) const {
        return std::find(extent_rules.begin(), extent_rules.end(), extent_rule{view, within}) != extent_rules.end();
    }
};

/// See `survey::ignores_axes`.
inline bool can_rearrange_axes(const survey& found, const operands& all) {
    for (const auto& [view, within] : found.extent_rules) {
        const view_usage& usage = found.views[view];
        if (within == the_range && (!usage.is_only_at_item || usage.is_measured || all[view].is_slab)) return false;
    }
    return !found.reads_coordinates && !found.reads_range && !found.has_checks;
}

} // namespace ndsafe::detail

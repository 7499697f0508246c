#pragma once

#include <ndsafe/codegen/value.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/lean_vector.hpp>

#include <algorithm>
#include <cstddef>
#include <string>

namespace ndsafe::detail::codegen {

/// How a kernel uses one of its views.
struct view_usage {
    std::string name;
    bool is_read = false;
    bool is_written = false;
    bool is_always_read = false;    // by every item, whichever branches it takes
    bool is_always_written = false; // likewise, and the whole element
    bool is_only_at_item = true;    // no item touches any element but its own

    bool is_used() const { return is_read || is_written; }
};

/// A view that is indexed, with no check, by a position within `within`: the launch makes sure that the extents agree.
struct extent_rule {
    std::size_t view;
    std::size_t within;

    bool operator==(const extent_rule&) const = default;
};

/// What generating a kernel found out about it. It holds for any device, range and arguments of the same types.
struct survey {
    lean_vector<view_usage> views; // for each operand
    lean_vector<extent_rule> extent_rules;
    bool reads_coordinates = false;
    bool is_blind = false; // it sees no coordinates or extents and has no checks, so its axes may be rearranged
    bool prints = false;
    bool has_long_loops = false;           // loops that are not unrolled
    bool has_long_phases = false;          // some of those are within a phase
    bool may_skip_barriers = false;        // some lie in a branch or a loop, or after an early return
    bool has_open_loops = false;           // loops whose number of turns is not known when they start
    bool may_halt = false;                 // it has loops that bad data could keep going, which stop after a fault
    bool may_access_after_writing = false; // one view after another, which matters if the two are the same
    index_t operations = 0;                // a rough measure of the work per item
    index_t shared_bytes = 0;              // of local memory, for a group
    index_t carried_bytes = 0;             // that an item keeps from one phase to the next

    /// Whether a view or a computed view is indexed by the item anywhere.
    bool is_at_item(std::size_t view) const { return follows(view, the_range); }

    bool follows(std::size_t view, std::size_t within) const {
        return std::find(extent_rules.begin(), extent_rules.end(), extent_rule{view, within}) != extent_rules.end();
    }
};

} // namespace ndsafe::detail::codegen

#pragma once

namespace ndsafe::detail::codegen {

/// A GPU work-item takes a *strip* of items: `lanes` neighbours along x, `repeats` times along `axis`.
struct strip_layout {
    int lanes = 1;
    int repeats = 1;
    int axis = 0;
    bool is_preloaded = false; // the strip's own elements are loaded before its items run, and stored after
    bool is_unaligned = false; // the lanes of a view that is only read need not be aligned, adjacent or in order
    /// Every view's memory is aligned for the widest load, so even a single struct can move in wider words than its
    /// members.
    bool has_aligned_memory = false;

    bool operator==(const strip_layout&) const = default;
};

} // namespace ndsafe::detail::codegen

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/usage.hpp>
#include <ndsafe/ir/program.hpp>
#include <ndsafe/ir/specialise.hpp>

#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// Adds a lowered body to a program, and what it does to the program's survey. `use` is not for the interior.
inline void add_body(program& kernel, body code, const purpose& use, const operands& all) {
    proof terms;
    kernel.found.views.resize(all.size());
    for (std::size_t view = 0; view < code.view_names.size(); ++view)
        if (!code.view_names[view].empty()) kernel.found.views[view].name = code.view_names[view];
    find_usage(specialise(code, use, terms), kernel.found);
    // Arithmetic whose result is not used still has to be proved, for the items and extents that the user gave.
    terms.note_assumed_geometry(kernel.found.reads_coordinates, kernel.found.reads_range);
    kernel.found.ignores_axes = can_rearrange_axes(kernel.found, all);
    kernel.bodies.push_back(std::move(code));
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/passes/arithmetic.hpp>
#include <ndsafe/ir/passes/barriers.hpp>
#include <ndsafe/ir/passes/bounds.hpp>
#include <ndsafe/ir/passes/checks.hpp>
#include <ndsafe/ir/passes/halting.hpp>
#include <ndsafe/ir/passes/narrow.hpp>
#include <ndsafe/ir/passes/overflow.hpp>
#include <ndsafe/ir/passes/reciprocals.hpp>
#include <ndsafe/ir/passes/split_phases.hpp>
#include <ndsafe/ir/passes/unroll.hpp>
#include <ndsafe/ir/passes/unused.hpp>
#include <ndsafe/ir/proof.hpp>

#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// What a copy of a body is for.
struct purpose {
    bool is_interior = false;     // of an item kernel: only items for which the obligations hold will run it
    bool is_narrow = false;       // the launch's positions and offsets fit in 32 bits
    bool runs_in_concert = false; // several work-items run each group
    bool has_fast_doubles = false;
    site_set doubted = 0; // the checks on arithmetic that some launch has failed to rule out
};

/// Makes a lowered body ready to print. `terms` gets what the launch must then make sure of.
inline body specialise(body code, const purpose& use, proof& terms) {
    code = split_phases(std::move(code));
    code = find_bounds(std::move(code), terms, use.is_interior);
    code = prove_arithmetic(std::move(code), terms, use.doubted);
    code = remove_proved_checks(std::move(code), terms);
    code = remove_unused(std::move(code));
    if (use.is_narrow) code = narrow(std::move(code), terms);
    code = rule_out_overflow(std::move(code), terms, use.is_interior);
    code = use_reciprocals(std::move(code), terms, use.has_fast_doubles);
    code = unroll_short_loops(std::move(code));
    const bool in_concert = use.runs_in_concert && code.has_groups();
    code = stop_after_faults(std::move(code), terms, in_concert);
    if (in_concert) code = place_barriers(std::move(code));
    return code;
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END

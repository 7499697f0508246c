#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/instruction.hpp>
#include <ndsafe/ir/survey.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

// The most that a loop may come to for it to be unrolled.
inline constexpr index_t unrolled_turns = 32;        // covers filter windows, lattice directions and matrix tiles
inline constexpr index_t unrolled_operations = 4000; // beyond this, build time and instruction misses cost more

/// A kernel that has been lowered, from which all its variants are written.
struct program {
    std::string where;        // what messages call it
    lean_vector<body> bodies; // one, or the steps of a reduction
    survey found;
};

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END

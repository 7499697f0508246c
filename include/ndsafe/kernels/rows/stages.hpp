#pragma once

#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/kernels/reduce/roles.hpp>

#include <cstddef>
#include <cstdint>

// A kernel of *rows* writes an expression that holds reductions of its own rows, as a softmax does. It has a *stage*
// for each reduction, and a last one for the destination. A stage leaves its elements and their result in variables,
// which later stages read as views.

namespace ndsafe::detail::codegen {

/// The `operand::variable` of a stage's elements, and of what they reduce to.
constexpr std::uint8_t elements_of_stage(std::size_t stage) {
    return static_cast<std::uint8_t>(2 * stage + 1);
}
constexpr std::uint8_t result_of_stage(std::size_t stage) {
    return static_cast<std::uint8_t>(2 * stage + 2);
}

/// The positions of a stage's operands. In all but the last, `target` is also the first of a reduction's.
struct row_stage {
    std::size_t source, target;
};

inline lean_vector<row_stage> stages_of(const operands& all) {
    lean_vector<row_stage> stages{{0, next_sibling(all, 0)}};
    while (stages.back().target + 1 < all.size()) {
        const std::size_t source = next_sibling(all, reduction_roles{all, stages.back().target}.finish);
        stages.push_back({source, next_sibling(all, source)});
    }
    return stages;
}

} // namespace ndsafe::detail::codegen

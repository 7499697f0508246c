#pragma once

#include <ndsafe/algorithm/fold_ordering.hpp>
#include <ndsafe/algorithm/materialise.hpp>
#include <ndsafe/algorithm/statements/plan.hpp>
#include <ndsafe/algorithm/statements/statement.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>

#include <algorithm>
#include <cstddef>

// Finds out how a statement uses memory.

namespace ndsafe::detail {

/// Adds the views that deferred memory is computed from. `seen` keeps a graph of them from being walked as a tree.
inline void add_deferred_reads(const deferred_storage& deferred, lean_vector<const deferred_storage*>& seen,
                               statement_needs& made) {
    if (std::find(seen.begin(), seen.end(), &deferred) != seen.end()) return;
    seen.push_back(&deferred);
    for (const operand& part : deferred.source) {
        if (const deferred_storage* const inner = deferred_of(part))
            add_deferred_reads(*inner, seen, made);
        else if (part.memory)
            made.uses.push_back({&part, timing::beforehand});
    }
}

/// Adds the views in `elements`, in their order. `found` is the survey of a kernel that has them from `first` on.
inline void add_reads(const operands& elements, const survey& found, std::size_t first, statement_needs& made) {
    lean_vector<const deferred_storage*> seen;
    std::size_t shortcut_end = 0; // the input of a shortcut may be taken out and evaluated by itself
    for (std::size_t k = 0; k < elements.size(); ++k) {
        const operand& part = elements[k];
        if (part.faster) shortcut_end = std::max(shortcut_end, next_sibling(elements, k));
        if (const deferred_reduction* const inner = reduction_of(part)) {
            add_deferred_reads(*inner, seen, made);
            // `nd::copy` may run a reduction along axes within the kernel that reads it.
            made.is_alone |= inner->results().shape.size() > 1;
        } else if (part.memory) {
            const bool is_own =
                k >= shortcut_end && found.is_at_item(first + k) && found.views[first + k].is_only_at_item;
            made.uses.push_back({&part, is_own ? timing::at_index : timing::any_time});
        }
    }
}

/// Whether a trial on the elements decides in what order they are reduced.
inline bool may_need_order(const reduction& steps) {
    return steps.is_fold() && !is_plainly_unordered(steps);
}

/// The result points into the statement.
inline statement_needs needs_of(const queue& q, const statement& each) {
    const operands& elements = each.elements();
    const operand& root = elements[0];
    statement_needs made{domain_of(elements)};
    const operands kernel = copy_kernel(elements, dense_view(*root.of, root.rank, root.shape.extent));
    add_reads(elements, survey_of(q, items_of(root), kernel), kernel.size() - elements.size(), made);

    const deferred_reduction* const reduced = each.reduction();
    if (!each.is_returned()) {
        made.uses.push_back({&each.destination, reduced != nullptr ? timing::afterwards : timing::at_index, true});
        made.is_alone |= reduced == nullptr && (is_host_view(each.destination) || is_host_view(root));
    }
    if (reduced != nullptr) {
        shape_t& tile = made.tile.emplace();
        for (int axis = 0; axis < max_rank; ++axis)
            tile[axis] = std::min(reduced->by.tile[axis], root.shape.extent[axis]);
        // Each takes a whole register. That also keeps a pass's tuple within the nesting that a kernel's text may have.
        made.accumulator_bytes = std::max<index_t>(reduced->work.steps.accumulator().size, 4);
        made.is_alone |= may_need_order(reduced->work.steps);
    }
    made.is_alone |= root.shape.size() == 0 || has_shortcut(root) || may_materialise(elements, q.limits());
    made.parts = std::ssize(elements) + std::ssize(made.uses) + 1;
    return made;
}

} // namespace ndsafe::detail

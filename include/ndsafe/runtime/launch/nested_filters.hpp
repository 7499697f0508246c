#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/runtime/launch/shortcut.hpp>
#include <ndsafe/runtime/queue/queue.hpp>

#include <algorithm>
#include <cstddef>

// A filter, such as a resize or a sample, reads several elements of its input for each of its own. If filters are fused
// one within another, those numbers multiply, and the time grows exponentially with the depth. So an input that holds
// another filter is evaluated into a temporary first, each time that the expression runs. So is a costly input that is
// broadcast, which would otherwise be computed again for each element that it stands for, or that is searched.

namespace ndsafe::detail {

/// The most reads that one element may take through nested filters, however few elements are wanted: those of two
/// cubic resizes of an image. More make a kernel slow to build, and leave one item a long time to work alone.
inline constexpr double max_nested_reads = 256;

inline bool is_filter(const operand& part) {
    return part.faster != nullptr && part.faster->input_reads > 1;
}

inline bool is_costly_broadcast(const operand& part) {
    return part.faster != nullptr && part.faster->is_broadcast;
}

/// How often one element of the operand at `position` reads the view that it reads most, through all of its filters.
inline double fused_reads(const operands& all, std::size_t position) {
    double most = 1;
    std::size_t k = position + 1;
    if (is_filter(all[position])) { // its other captures, such as coordinates, are read once
        k = input_position(position);
        most = all[position].faster->input_reads * fused_reads(all, k);
        k = next_sibling(all, k);
    }
    for (; k < next_sibling(all, position); k = next_sibling(all, k))
        most = std::max(most, fused_reads(all, k));
    return most;
}

/// Whether to evaluate an input first, for a filter that reads it `taps` times for each of `outputs` elements.
/// It pays if the filter would compute all of it anyway, or if nested filters multiply the taps too far. The temporary
/// may be a large part of the device's memory only if both hold.
inline bool repays_evaluating(const operands& input, double taps, index_t outputs, const device_limits& limits) {
    const double inner_reads = fused_reads(input, 0);
    const bool is_deep = inner_reads > 1 && taps > 1 && taps * inner_reads > max_nested_reads;
    const double reads = static_cast<double>(outputs) * taps * (is_deep ? inner_reads : 1);
    const index_t size = input[0].shape.size();
    const bool reads_all = reads > static_cast<double>(size);
    const index_t room = std::min(limits.max_allocation, limits.global_memory / (is_deep && reads_all ? 2 : 8));
    return (is_deep || reads_all) && size <= room / input[0].of->size;
}

/// Whether the operand at `position` is a filter whose input may repay evaluating.
inline bool filters_costly_input(const operands& all, std::size_t position) {
    return is_filter(all[position]) &&
           (all[position].faster->has_costly_input || fused_reads(all, input_position(position)) > 1);
}

inline bool has_nested_filters(const operands& all) {
    for (std::size_t k = 0; k < all.size(); ++k)
        if (is_costly_broadcast(all[k]) || filters_costly_input(all, k)) return true;
    return false;
}

NDSAFE_DETAIL_COLD_BEGIN

/// The operands of a kernel of so many `items`, with `replace(filter, input)` in place of each input of a filter that
/// is costly and repays evaluating.
template <class Replace>
operands with_nested_inputs_replaced(const operands& all, index_t items, const device_limits& limits, Replace replace) {
    operands result;
    for (std::size_t k = 0; k < all.size();) {
        const operand& part = all[k];
        const operands input = is_filter(part) || is_costly_broadcast(part) ? shortcut_input(all, k) : operands{};
        if (is_costly_broadcast(part) && !has_slabs(input) && repays_evaluating(input, 1, items, limits)) {
            append_in_place_of(result, part,
                               stretched_view(replace(*part.faster, input), part.rank, part.shape.extent));
            k = next_sibling(all, k);
            continue;
        }
        const bool is_replaced = filters_costly_input(all, k) && items > 0 && !has_slabs(input) &&
                                 repays_evaluating(input, part.faster->input_reads, items, limits);
        for (const std::size_t end = is_replaced ? input_position(k) : k + 1; k < end; ++k)
            result.push_back(all[k]);
        if (!is_replaced) continue;
        append_in_place_of(result, all[k], replace(*part.faster, input));
        k = next_sibling(all, k);
    }
    return result;
}

/// Enqueues the evaluation of those inputs, and returns operands that read the results.
inline operands unnested(const queue& q, const operands& all, index_t items) {
    return with_nested_inputs_replaced(all, items, q.limits(), [&](const shortcut& filter, const operands& input) {
        return filter.evaluate(q, input);
    });
}

/// Operands of the same structure as `unnested` gives, to look at but not to run.
inline operands as_if_unnested(const queue& q, const operands& all, index_t items) {
    return with_nested_inputs_replaced(all, items, q.limits(),
                                       [](const shortcut&, const operands& input) { return stand_in_for(input[0]); });
}

NDSAFE_DETAIL_COLD_END

} // namespace ndsafe::detail

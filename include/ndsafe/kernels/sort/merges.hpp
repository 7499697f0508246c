#pragma once

#include <ndsafe/kernels/sort/form.hpp>

// Short lines on a GPU: a merge sort in local memory. A group takes as many lines as it has teams. Each work-item of a
// team sorts `ITEMS` codes in its registers, and then the team merges runs of twice the length in each round. `ITEMS`
// is odd, so that neighbouring work-items use different banks of local memory.

namespace ndsafe::detail::codegen {

// A line has `team * ITEMS` slots, and those past its end get the last code. A code does not tell a floating key's bits
// or a value, so then its *origin*, the slot that it started in, goes with it, and the elements follow at the end.
inline constexpr const char* merge_lines_skeleton = R"(
#define SLOTS (GROUP * ITEMS)
#define HAS_ORIGINS (IS_FLOATING || HAS_VALUES)

// The work-item's share of the group's elements lies side by side with its neighbours'.
#define READ(to, from) EACH(k, ITEMS) to[k] = k * GROUP < size - item ? from[k * GROUP] : 0
#define EACH_ELEMENT(statement) EACH(k, ITEMS) { \
    const uint element = item + k * GROUP, slot = element + mul_hi(element, reciprocal) * gap; \
    if (k * GROUP < size - item) statement; \
}

// How many of the first `taken` codes of a merge come from the first of two runs, which wins the ties.
uint taken_from_first(local const key* runs, uint run, uint taken) {
    uint low = max(taken, run) - run, high = min(taken, run);
    while (low < high) {
        const uint middle = (low + high) / 2;
        if (runs[middle] <= runs[run + taken - 1 - middle]) low = middle + 1; else high = middle;
    }
    return low;
}

KERNEL {
    local union { key keys[SLOTS + 1]; value values[SLOTS]; } held; // a merge looks one past the end of a run
    local ushort held_origins[HAS_ORIGINS ? SLOTS : 1];

    // The group has some whole lines, which it sorts in place, or else one block, which it leaves in the spare memory.
    const bool has_block = JOB.blocks > 1;
    const long first_line = has_block ? (uint)GROUP_NUMBER / (uint)JOB.blocks : GROUP_NUMBER * JOB.lines_per_group;
    const uint block_at = has_block ? (GROUP_NUMBER - first_line * JOB.blocks) * JOB.block_length : 0;
    const uint length = min(JOB.block_length, JOB.length - block_at);
    const int size = (uint)min(JOB.lines - first_line, JOB.lines_per_group) * length;
    const int item = get_local_id(0), first = item * ITEMS;
    const long own_at = first_line * JOB.length + block_at + item;
    keys += JOB.keys_at + own_at;
    values += JOB.values_at + own_at;
    global key* const to_keys = has_block ? spare_keys + own_at : keys;
    global value* const to_values = has_block ? spare_values + own_at : values;
    const uint team = JOB.team, gap = team * ITEMS - length, reciprocal = ~0U / length + 1;
    const key flip = JOB.flip;

    key codes[ITEMS];
    uint origins[ITEMS];
    READ(codes, keys);
    EACH_ELEMENT(held.keys[slot] = code_of(codes[k], flip))
    if (item == 0) held.keys[SLOTS] = ALL_ONES;
    barrier(CLK_LOCAL_MEM_FENCE);

    const int own_count = item / team * length < size ? (int)length - (int)(item % team * ITEMS) : 0;
    EACH(k, ITEMS) {
        codes[k] = k < own_count ? (held.keys + first)[k] : ALL_ONES;
        origins[k] = first + k;
    }
    // Only neighbours swap, which keeps equal codes in order.
    EACH(round, ITEMS) EACH(k, ITEMS - 1) if (k % 2 == round % 2) {
        const key a = codes[k], b = codes[k + 1];
        const uint of_a = origins[k], of_b = origins[k + 1];
        codes[k] = min(a, b);
        codes[k + 1] = max(a, b);
        origins[k] = b < a ? of_b : of_a;
        origins[k + 1] = b < a ? of_a : of_b;
    }

    for (uint merged = 1;; merged *= 2) { // the work-items that share a run
        EACH(k, ITEMS) {
            (held.keys + first)[k] = codes[k];
            if (HAS_ORIGINS) (held_origins + first)[k] = origins[k];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (merged == team) break;

        const uint run = merged * ITEMS, taken = (item & (2 * merged - 1)) * ITEMS, start = first - taken;
        const uint a_end = start + run, b_end = a_end + run;
        uint a = start + taken_from_first(held.keys + start, run, taken), b = a_end + first - a;
        key next_a = held.keys[a], next_b = held.keys[b];
        EACH(k, ITEMS) {
            const bool takes_b = (b < b_end) & ((a == a_end) | (next_b < next_a));
            const uint from = takes_b ? b : a;
            const key following = held.keys[from + 1];
            codes[k] = takes_b ? next_b : next_a;
            if (HAS_ORIGINS) origins[k] = held_origins[from];
            if (takes_b) ++b, next_b = following; else ++a, next_a = following;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (IS_FLOATING) {
        READ(codes, keys);
        EACH_ELEMENT(held.keys[slot] = codes[k])
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    EACH_ELEMENT(to_keys[k * GROUP] = IS_FLOATING ? held.keys[held_origins[slot]] : held.keys[slot] ^ flip)
    if (HAS_VALUES) {
        value own_values[ITEMS];
        READ(own_values, values);
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_ELEMENT(held.values[slot] = own_values[k])
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_ELEMENT(to_values[k * GROUP] = held.values[held_origins[slot]])
    }
}
)";

/// The local memory that `merge_lines` takes for each slot.
inline index_t merged_slot_bytes(const sorted_elements& of) {
    return of.widest() + (of.is_floating || of.value_bytes > 0 ? 2 : 0);
}

} // namespace ndsafe::detail::codegen

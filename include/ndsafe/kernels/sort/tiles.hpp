#pragma once

#include <ndsafe/kernels/parts/warp_votes.hpp>
#include <ndsafe/kernels/sort/form.hpp>

#include <algorithm>

// A pass over a long line on a GPU. A group walks through its block a *tile* at a time, of which each work-item holds
// `ITEMS` elements. The group has a work-item for each digit.

namespace ndsafe::detail::codegen {

inline constexpr const char* tile_macros = R"(
#define TILE (GROUP * ITEMS)

// Runs a statement for each of a work-item's slots that holds an element, which in a full tile is all of them.
#define EACH_IN_TILE(first, step, statement) \
    if (size == TILE) { EACH(k, ITEMS) statement; } else { EACH(k, ITEMS) if (k * step < size - first) statement; }

)";

inline constexpr const char* count_tiles_skeleton = R"(
KERNEL {
    local uint found[COLUMNS];
    const block_pass pass = PASS(true);
    if (!pass.sorts) return;
    const int item = get_local_id(0);
    for (int column = item; column < COLUMNS; column += GROUP) found[column] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const key flip = JOB.flip, first_code = code_of(pass.from_keys[0], flip);
    key differences = 0;
    for (long at = pass.first; at < pass.end; at += TILE) {
        const int size = min(pass.end - at, (long)TILE);
        key own[ITEMS];
        EACH(k, ITEMS) own[k] = 0;
        EACH_IN_TILE(item, GROUP, own[k] = (pass.from_keys + at + item)[k * GROUP])
        EACH_IN_TILE(item, GROUP, {
            atomic_inc(&found[digit_of(own[k], flip, JOB.place)]);
            differences |= code_of(own[k], flip) ^ first_code;
        })
    }
    EACH(place, KEY_BYTES) if ((uchar)(differences >> 8 * place) != 0) atomic_inc(&found[RADIX + place]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int column = item; column < COLUMNS; column += GROUP) pass.row[column] = found[column];
}
)";

// A tile is put in order in local memory, so that the elements of each digit go out side by side: first the keys, and
// then the values. Each warp takes a stretch of the tile, and ranks it 32 keys at a time. A partial tile is filled up
// with keys that come last.
inline constexpr const char* move_tiles_skeleton = R"(
#define WARPS (GROUP / WARP)

// The sum over the work-items before this one. The group must pass a barrier before it calls this again.
ulong sum_before(ulong own, local ulong* of_warps, local ulong* room) {
    const uint item = get_local_id(0);
    ulong sum = nd_sum_before_in_warp(own, room);
    if (item % WARP == WARP - 1) of_warps[item / WARP] = sum + own;
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(warp, WARPS - 1) sum += warp < item / WARP ? of_warps[warp] : 0;
    return sum;
}

KERNEL {
    local union { key keys[TILE]; value values[TILE]; } tile;
    local ushort seen[WARPS][RADIX];      // how often a warp has met each digit; later, its first slot in the tile
    global key* local key_targets[RADIX]; // where the tile would go, if all of it had this digit
    global value* local value_targets[HAS_VALUES ? RADIX : 1];
    local ulong of_warps[WARPS], room[WARP_ROOM];
    const block_pass pass = PASS(false);
    if (pass.copies) copy_block(&pass);
    if (!pass.sorts) return;

    const int item = get_local_id(0), warp = (uint)item / WARP, lane = (uint)item % WARP;
    const int own_first = warp * WARP * ITEMS + lane;
    const key flip = JOB.flip, last_key = IS_FLOATING ? ALL_ONES : ~flip;
    local ushort* const seen_here = seen[warp];
    long next = sum_before(pass.totals[item], of_warps, room) + pass.row[item]; // of the work-item's digit

    for (long at = pass.first; at < pass.end; at += TILE) {
        const int size = min(pass.end - at, (long)TILE);
        key own_keys[ITEMS];
        EACH(k, ITEMS) own_keys[k] = last_key;
        EACH_IN_TILE(own_first, WARP, own_keys[k] = (pass.from_keys + at + own_first)[k * WARP])

        uint ranks[ITEMS]; // among the warp's keys with the same digit; later, within the tile
        EACH(k, RADIX / WARP) (seen_here + lane)[k * WARP] = 0;
        EACH(k, ITEMS) {
            const uint digit = digit_of(own_keys[k], flip, JOB.place), equal = nd_equal_in_warp(digit, room);
            ranks[k] = seen_here[digit] + popcount(equal & ((1U << lane) - 1));
            nd_sync_warp();
            if ((equal & (~1U << lane)) == 0) seen_here[digit] = ranks[k] + 1;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        uint count = 0;
        EACH(other, WARPS) count += seen[other][item];
        uint slot = sum_before(count, of_warps, room);
        key_targets[item] = pass.to_keys + (next - slot);
        if (HAS_VALUES) value_targets[item] = pass.to_values + (next - slot);
        next += count;
        EACH(other, WARPS) {
            const uint of_other = seen[other][item];
            seen[other][item] = slot;
            slot += of_other;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        EACH(k, ITEMS) ranks[k] += seen_here[digit_of(own_keys[k], flip, JOB.place)];
        EACH(k, ITEMS) tile.keys[ranks[k]] = own_keys[k];
        value own_values[ITEMS];
        EACH(k, ITEMS) own_values[k] = 0;
        if (HAS_VALUES) {
            EACH_IN_TILE(own_first, WARP, own_values[k] = (pass.from_values + at + own_first)[k * WARP])
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        uint digits[(ITEMS + 3) / 4] = {0}; // of the slots that the work-item writes, four to a register
        EACH_IN_TILE(item, GROUP, {
            const key bits = (tile.keys + item)[k * GROUP];
            const uint digit = digit_of(bits, flip, JOB.place);
            (key_targets[digit] + item)[k * GROUP] = bits;
            digits[k / 4] |= digit << k % 4 * 8;
        })
        if (HAS_VALUES) {
            barrier(CLK_LOCAL_MEM_FENCE);
            EACH(k, ITEMS) tile.values[ranks[k]] = own_values[k];
            barrier(CLK_LOCAL_MEM_FENCE);
            EACH_IN_TILE(item, GROUP, {
                const uchar digit = digits[k / 4] >> k % 4 * 8;
                (value_targets[digit] + item)[k * GROUP] = (tile.values + item)[k * GROUP];
            })
        }
    }
}
)";

/// The local memory of `move_tiles` beside the tile itself.
inline index_t bytes_beside_tile(const target& device, const sorted_elements& of) {
    const index_t warps = sort_radix / tuning::warp, targets = (of.value_bytes > 0 ? 2 : 1) * sort_radix * 8;
    return warps * (2 * sort_radix + 8) + targets + warp_room_bytes(device, sort_radix);
}

} // namespace ndsafe::detail::codegen

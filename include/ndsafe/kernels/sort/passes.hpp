#pragma once

// What the passes over a long line have in common on every device: which of them run, and the sums of their counts.

namespace ndsafe::detail::codegen {

// A pass is left out if all the keys of a line have the same digit there. The first count finds that out for every
// place, so the host need not wait for it. If an odd number of passes is left, one of the others copies the elements,
// which then end up in their own memory.
inline constexpr const char* pass_over_block = R"(
#define COLUMNS $columns

typedef struct {
    bool sorts, copies;
    long first, end; // of the block, within its line
    global const key* from_keys;
    global const value* from_values;
    global key* to_keys;
    global value* to_values;
    global ulong* row;
    global const ulong* totals;
} block_pass;

block_pass pass_of(sort_job job, long number, bool is_count, global key* keys, global value* values,
                   global key* spare_keys, global value* spare_values, global ulong* counts) {
    const long line = job.lines == 1 ? 0 : number / job.blocks, block = number - line * job.blocks;
    block_pass pass;
    pass.first = block * job.block_length;
    pass.end = min(pass.first + job.block_length, job.length);
    pass.row = counts + (line * (job.blocks + 1) + block) * COLUMNS;
    pass.totals = pass.row + (job.blocks - block) * COLUMNS;

    uint sorting = 1; // a bit for each place
    if (!is_count || job.place > 0) {
        sorting = 0;
        EACH(place, KEY_BYTES) sorting |= pass.totals[RADIX + place] != 0 ? 1 << place : 0;
    }
    const uint moving = popcount(sorting) % 2 == 0 ? sorting : sorting | (sorting + 1), own = 1 << job.place;
    pass.sorts = (sorting & own) != 0;
    pass.copies = (moving & ~sorting & own) != 0;

    keys += job.keys_at;
    values += job.values_at;
    const bool is_in_spare = popcount(moving & (own - 1)) % 2 == 1;
    const long line_at = line * job.length;
    pass.from_keys = (is_in_spare ? spare_keys : keys) + line_at;
    pass.from_values = (is_in_spare ? spare_values : values) + line_at;
    pass.to_keys = (is_in_spare ? keys : spare_keys) + line_at;
    pass.to_values = (is_in_spare ? values : spare_values) + line_at;
    return pass;
}

#define PASS(is_count) pass_of(JOB, GROUP_NUMBER, is_count, keys, values, spare_keys, spare_values, counts)

void copy_block(const block_pass* pass) {
    for (long at = pass->first + get_local_id(0); at < pass->end; at += 8 * GROUP) {
        key own_keys[8];
        value own_values[8];
        EACH(k, 8) if (at + k * GROUP < pass->end) {
            own_keys[k] = pass->from_keys[at + k * GROUP];
            if (HAS_VALUES) own_values[k] = pass->from_values[at + k * GROUP];
        }
        EACH(k, 8) if (at + k * GROUP < pass->end) {
            pass->to_keys[at + k * GROUP] = own_keys[k];
            if (HAS_VALUES) pass->to_values[at + k * GROUP] = own_values[k];
        }
    }
}

)";

// Replaces each count by the sum of those above it in its column, and fills in the totals. A team shares a column, and
// a group takes several side by side. Only the first pass has anything new in the columns of the places.
inline constexpr const char* sum_counts_skeleton = R"(
#define COLUMNS $columns

KERNEL {
    local ulong sums[GROUP];
    const uint item = get_local_id(0), width = GROUP / JOB.team, member = item / width;
    const uint groups_per_line = (COLUMNS + width - 1) / width, blocks = JOB.blocks;
    const uint line = (uint)GROUP_NUMBER / groups_per_line;
    const uint column = (uint)GROUP_NUMBER % groups_per_line * width + item % width;
    const bool has_column = column < (JOB.place == 0 ? COLUMNS : RADIX);
    const uint share = (blocks + JOB.team - 1) / JOB.team;
    const uint first = member * share, end = has_column ? min(first + share, blocks) : 0;
    counts += (long)line * (blocks + 1) * COLUMNS + column;

    ulong sum = 0;
    for (uint block = first; block < end; block += ITEMS)
        EACH(k, ITEMS) sum += block + k < end ? counts[(block + k) * COLUMNS] : 0;
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    sum = 0;
    for (uint other = item % width; other < item; other += width) sum += sums[other];
    for (uint block = first; block < end; block += ITEMS) {
        ulong own[ITEMS];
        EACH(k, ITEMS) own[k] = block + k < end ? counts[(block + k) * COLUMNS] : 0;
        EACH(k, ITEMS) {
            if (block + k < end) counts[(block + k) * COLUMNS] = sum;
            sum += own[k];
        }
    }
    if (has_column && member == JOB.team - 1) counts[blocks * COLUMNS] = sum;
}
)";

} // namespace ndsafe::detail::codegen

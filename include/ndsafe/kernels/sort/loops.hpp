#pragma once

// Sorting in plain loops, by one work-item for each block or for some short lines. That suits a CPU, and needs no local
// memory and no groups, so it also serves any device that is too small for the other kernels.

namespace ndsafe::detail::codegen {

// Neighbours are counted apart, as a count that has just changed is slow to change again.
inline constexpr const char* count_loop_skeleton = R"(
KERNEL {
    const block_pass pass = PASS(true);
    if (!pass.sorts) return;
    const key flip = JOB.flip, first_code = code_of(pass.from_keys[0], flip);
    const uint place = JOB.place;
    uint found[4][RADIX] = {{0}};
    key differences = 0;
    for (long at = pass.first; at < pass.end; at += 4) {
        EACH(k, 4) if (at + k < pass.end) {
            ++found[k][digit_of(pass.from_keys[at + k], flip, place)];
            differences |= code_of(pass.from_keys[at + k], flip) ^ first_code;
        }
    }
    for (int digit = 0; digit < RADIX; ++digit)
        pass.row[digit] = found[0][digit] + found[1][digit] + found[2][digit] + found[3][digit];
    for (int k = 0; k < COLUMNS - RADIX; ++k) pass.row[RADIX + k] = (uchar)((ulong)differences >> 8 * k);
}
)";

// The elements of each digit are gathered until there are `ITEMS`. Written one by one, they would push one another out
// of the cache whenever the digits are equally frequent.
inline constexpr const char* move_loop_skeleton = R"(
KERNEL {
    const block_pass pass = PASS(false);
    if (pass.copies) copy_block(&pass);
    if (!pass.sorts) return;
    const key flip = JOB.flip;
    const uint place = JOB.place;
    key gathered_keys[RADIX][ITEMS];
    value gathered_values[HAS_VALUES ? RADIX : 1][ITEMS];
    uint gathered[RADIX] = {0};
    long next[RADIX], start = 0;
    for (int digit = 0; digit < RADIX; start += pass.totals[digit++]) next[digit] = start + pass.row[digit];

    #define WRITE(digit, count) \
        for (uint k = 0; k < count; ++k) pass.to_keys[next[digit] + k] = gathered_keys[digit][k]; \
        for (uint k = 0; HAS_VALUES && k < count; ++k) pass.to_values[next[digit] + k] = gathered_values[digit][k];

    for (long at = pass.first; at < pass.end; ++at) {
        const key bits = pass.from_keys[at];
        const uint digit = digit_of(bits, flip, place), slot = gathered[digit];
        gathered_keys[digit][slot] = bits;
        if (HAS_VALUES) gathered_values[digit][slot] = pass.from_values[at];
        gathered[digit] = (slot + 1) % ITEMS;
        if (slot + 1 < ITEMS) continue;
        WRITE(digit, ITEMS)
        next[digit] += ITEMS;
    }
    for (int digit = 0; digit < RADIX; ++digit) {
        WRITE(digit, gathered[digit])
    }
}
)";

// The lines stay in the cache through all their passes, and share one line of spare memory. A line of up to `ITEMS`
// would spend its time on the counts of digits that it does not have, so each element counts those that come before it.
inline constexpr const char* loop_lines_skeleton = R"(
void sort_by_ranks(global key* keys, global value* values, uint length, key flip) {
    key own_keys[ITEMS], codes[ITEMS];
    value own_values[ITEMS];
    for (uint k = 0; k < length; ++k) {
        codes[k] = code_of(own_keys[k] = keys[k], flip);
        if (HAS_VALUES) own_values[k] = values[k];
    }
    for (uint k = 0; k < length; ++k) {
        uint rank = 0;
        #pragma clang loop interleave_count(1)
        for (uint other = 0; other < length; ++other)
            rank += (codes[other] < codes[k]) | ((codes[other] == codes[k]) & (other < k));
        keys[rank] = own_keys[k];
        if (HAS_VALUES) values[rank] = own_values[k];
    }
}

void sort_by_digits(global key* keys, global value* values, global key* spare_keys, global value* spare_values,
                    long length, key flip) {
    ulong next[KEY_BYTES][RADIX] = {{0}};
    for (long at = 0; at < length; ++at) EACH(place, KEY_BYTES) ++next[place][digit_of(keys[at], flip, place)];

    bool is_in_spare = false;
    for (uint place = 0; place < KEY_BYTES; ++place) {
        global const key* const from_keys = is_in_spare ? spare_keys : keys;
        global const value* const from_values = is_in_spare ? spare_values : values;
        global key* const to_keys = is_in_spare ? keys : spare_keys;
        global value* const to_values = is_in_spare ? values : spare_values;
        if (next[place][digit_of(from_keys[0], flip, place)] == length) continue;
        ulong start = 0;
        for (int digit = 0; digit < RADIX; ++digit) {
            const ulong count = next[place][digit];
            next[place][digit] = start;
            start += count;
        }
        for (long at = 0; at < length; ++at) {
            const key bits = from_keys[at];
            const ulong to = next[place][digit_of(bits, flip, place)]++;
            to_keys[to] = bits;
            if (HAS_VALUES) to_values[to] = from_values[at];
        }
        is_in_spare = !is_in_spare;
    }
    for (long at = 0; is_in_spare && at < length; ++at) {
        keys[at] = spare_keys[at];
        if (HAS_VALUES) values[at] = spare_values[at];
    }
}

KERNEL {
    const long length = JOB.length, first = GROUP_NUMBER * JOB.lines_per_group, spare_at = GROUP_NUMBER * length;
    for (long line = first; line < min(first + JOB.lines_per_group, JOB.lines); ++line) {
        global key* const own_keys = keys + JOB.keys_at + line * length;
        global value* const own_values = values + JOB.values_at + line * length;
        if (length <= ITEMS)
            sort_by_ranks(own_keys, own_values, length, JOB.flip);
        else
            sort_by_digits(own_keys, own_values, spare_keys + spare_at, spare_values + spare_at, length, JOB.flip);
    }
}
)";

} // namespace ndsafe::detail::codegen

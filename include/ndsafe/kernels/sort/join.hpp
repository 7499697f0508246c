#pragma once

// A few lines on a GPU that are too long for a group, but so short that passes would take longer to launch than to run.
// `merge_lines` has sorted each block into the spare memory. An element's position is then the number of elements that
// come before it, which a binary search in each block finds. `ITEMS` searches go side by side.

namespace ndsafe::detail::codegen {

inline constexpr const char* join_blocks_skeleton = R"(
KERNEL {
    const uint element = GROUP_NUMBER * GROUP + get_local_id(0), length = JOB.length, block_length = JOB.block_length;
    if (element >= JOB.lines * length) return;
    const uint own_at = element % length, line_at = element - own_at;
    global const key* const line = spare_keys + line_at;
    const key flip = JOB.flip, bits = line[own_at], code = code_of(bits, flip);

    uint position = line_at;
    for (uint first = 0; first < length; first += ITEMS * block_length) {
        uint earlier[ITEMS] = {0};
        for (uint step = 0x80000000U >> clz(block_length); step > 0; step /= 2) EACH(k, ITEMS) {
            const uint tried = earlier[k] + step, at = first + k * block_length + tried - 1;
            const key other = code_of(line[min(at, length - 1)], flip);
            const bool exists = (tried <= block_length) & (at < length);
            if (exists & (at < own_at ? other <= code : other < code)) earlier[k] = tried;
        }
        EACH(k, ITEMS) position += earlier[k];
    }
    keys[JOB.keys_at + position] = bits;
    if (HAS_VALUES) values[JOB.values_at + position] = spare_values[element];
}
)";

} // namespace ndsafe::detail::codegen

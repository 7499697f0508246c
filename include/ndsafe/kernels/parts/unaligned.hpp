#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/opencl/kernel_text.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <string>

// A GPU loads a byte no faster than a word, and may be unable to load an unaligned word at all. So narrow elements
// that start anywhere are loaded as the aligned words that hold them, and each wanted word is cut from two of those.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// Defines `nd_join_words`, which gives the four bytes that start `bytes` % 4 into `low`, and go on into `high`.
inline std::string word_joining(bool accepts_ptx) {
    const char* const in_ptx = R"ptx(
asm("prmt.b32.f4e %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(bytes));
return low;
)ptx";
    return braced("uint nd_join_words(uint low, uint high, uint bytes)",
                  accepts_ptx ? in_ptx : "return upsample(high, low) >> 8 * (bytes & 3);");
}

/// For a kernel that joins its words long after it has asked for them. This never reads past the end of a buffer, which
/// must start on a word, and so serves any GPU.
inline constexpr const char* word_fetching = R"(
global const uint* nd_word_holding(global const void* at) { return (global const uint*)((size_t)at & ~(size_t)3); }

// Where a buffer's whole words end, and what bytes it has after them.
typedef struct {
    global const uint* at;
    uint rest;
} nd_buffer_end;

nd_buffer_end nd_end_of(global const void* buffer, long bytes) {
    nd_buffer_end end = {(global const uint*)buffer + (ulong)bytes / 4, 0};
    #pragma unroll
    for (int k = 0; k < 3; ++k)
        if (k < (bytes & 3)) end.rest |= (uint)((global const uchar*)end.at)[k] << 8 * k;
    return end;
}

// Volatile keeps compilers from merging this with the loads that need no test.
uint nd_read_before(global const volatile uint* at, nd_buffer_end end) { return at < end.at ? *at : end.rest; }
)";

inline constexpr const char* load_by_pairs = R"cl(
void nd_load_$bytes(uint* words, global const uchar* first) {
    const uint skew = (uint)(size_t)first % 8;
    global const uint2* const aligned = (global const uint2*)((size_t)first & ~(size_t)7);
    uint parts[2 * $pairs + 2] = {0};
    #pragma unroll
    for (int k = 0; k <= $pairs; ++k)
        asm("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p ld.global.v2.u32 {%0, %1}, [%2]; }"
            : "+r"(parts[2 * k]), "+r"(parts[2 * k + 1]) : "l"(aligned + k), "r"((uint)(8 * k < skew + $bytes))$clobber);
    #pragma unroll
    for (int k = 0; k < ($bytes + 3) / 4; ++k)
        words[k] = nd_join_words(skew < 4 ? parts[k] : parts[k + 1], skew < 4 ? parts[k + 1] : parts[k + 2], skew);
}
)cl";

/// The statement that loads `bytes` from any address into `words` at once, two words to each load. That reads a few
/// bytes on either side, which only NVIDIA's allocations are known to have, so the device must accept PTX.
inline std::string unaligned_load(kernel_text& kernel, const std::string& words, const std::string& address,
                                  index_t bytes) {
    // Unless told that it reads memory, the compiler may move the load past a store to the same elements.
    const char* const clobber = kernel.form.has_aliases ? " : \"memory\"" : "";
    kernel.types.require(word_joining(true));
    kernel.types.require(fill(load_by_pairs, {{"bytes", bytes}, {"pairs", divide_up(bytes, 8)}, {"clobber", clobber}}));
    return text("nd_load_", bytes, "(", words, ", (global const uchar*)(", address, "));\n");
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

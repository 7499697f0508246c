#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/resize/variant.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <string>

// The taps of `column_walk` can start at any byte, so it cuts each word from the two aligned ones that hold it. Unlike
// the loader of strips, this never reads past the end of a buffer, and so serves any GPU.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

inline constexpr const char* shifted_words_skeleton = R"(
#define IS_SHIFTED $is_shifted

// The four bytes that start `bytes` % 4 into `low`.
uint join_words(uint low, uint high, uint bytes) {
    $join
}

#if IS_SHIFTED
#define WORD_AT(low, high, address) join_words(low, high, (size_t)(address))
#else
#define WORD_AT(low, high, address) (low)
#endif

global const word* word_holding(global const void* at) {
    return IS_SHIFTED ? (global const word*)((size_t)at & ~(size_t)3) : (global const word*)at;
}

// Where a buffer's whole words end, and what bytes it has after them.
typedef struct {
    global const word* at;
    word rest;
} buffer_end;

buffer_end end_of(global const void* buffer, long bytes) {
    buffer_end end = {(global const word*)buffer + (ulong)bytes / sizeof(word), 0};
#if IS_SHIFTED
    EACH(k, 3) if (k < (bytes & 3)) end.rest |= (uint)((global const uchar*)end.at)[k] << 8 * k;
#endif
    return end;
}

// Volatile keeps compilers from merging this with the loads that need no test.
word read_before(global const volatile word* at, buffer_end end) { return at < end.at ? *at : end.rest; }
)";

inline std::string shifted_words(const resize_variant& variant) {
    const char* const ptx_join = R"ptx(
asm("prmt.b32.f4e %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(bytes));
return low;
)ptx";
    return fill(shifted_words_skeleton,
                {{"is_shifted", variant.is_shifted ? 1 : 0},
                 {"join", variant.accepts_ptx ? ptx_join : "return upsample(high, low) >> 8 * (bytes & 3);"}});
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END

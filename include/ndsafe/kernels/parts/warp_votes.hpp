#pragma once

#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/opencl/target.hpp>

// What the 32 neighbouring work-items of a *warp* can find out about one another, in a group of `GROUP` along x. The
// whole group must make each call. `room` is local memory of `WARP_ROOM` ulongs, through which the portable form goes.
//
//     nd_sync_warp()                  orders the warp's accesses to local memory
//     nd_equal_in_warp(byte, room)    a bit for each work-item that has the same byte; it first syncs the warp
//     nd_sum_before_in_warp(n, room)  the sum over the work-items before this one; it first syncs the warp
//
// Between two of the last two, the warp must sync again.

namespace ndsafe::detail::codegen {

// PTX has `match` for this, but a vote for each bit is several times as fast when the bytes differ. The votes and
// all logic share one unit, so a vote is inverted by the multiplier, and one instruction joins three.
inline constexpr const char* warp_votes_in_ptx = R"cl(
#define WARP 32
#define WARP_ROOM 1

void nd_sync_warp(void) {
    asm volatile("bar.warp.sync -1;" ::: "memory");
}

uint nd_equal_in_warp(uint byte, local ulong* room) {
    uint agree[8], equal = ~0U, below, rest;
    asm("mov.u32 %0, %%lanemask_lt; mov.u32 %1, %%lanemask_ge;" : "=r"(below), "=r"(rest));
    const uint minus_one = below | rest; // unknown to the compiler, which would turn the product into a sum
    nd_sync_warp();
    #pragma unroll
    for (int bit = 0; bit < 8; ++bit)
        asm volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, -1;"
                     "@!p mad.lo.s32 %0, %0, %3, %3; }"
                     : "=&r"(agree[bit]) : "r"(byte), "r"(1 << bit), "r"(minus_one));
    #pragma unroll
    for (int bit = 0; bit < 8; bit += 2)
        asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(equal) : "r"(agree[bit]), "r"(agree[bit + 1]));
    return equal;
}

ulong nd_sum_before_in_warp(ulong own, local ulong* room) {
    ulong sum = own;
    nd_sync_warp();
    #pragma unroll
    for (uint distance = 1; distance < WARP; distance *= 2) {
        uint low = sum, high = sum >> 32;
        asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(low) : "r"(distance));
        asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(high) : "r"(distance));
        if ((uint)get_local_id(0) % WARP >= distance) sum += upsample(high, low);
    }
    return sum - own;
}

)cl";

// Eight bytes are compared at once. Those that are equal get their top bit set, and a product gathers those bits.
inline constexpr const char* warp_votes_through_memory = R"(
#define WARP 32
#define WARP_ROOM GROUP

void nd_sync_warp(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
}

uint nd_equal_in_warp(uint byte, local ulong* room) {
    const uint item = get_local_id(0);
    const ulong ones = 0x0101010101010101UL, low_bits = 0x7f * ones;
    ((local uchar*)room)[item] = byte;
    nd_sync_warp();
    uint equal = 0;
    for (int word = 0; word < WARP / 8; ++word) {
        const ulong difference = room[item / WARP * (WARP / 8) + word] ^ byte * ones;
        const ulong top_bits = ~(((difference & low_bits) + low_bits) | difference | low_bits);
        equal |= (uint)(top_bits * 0x0002040810204081UL >> 56) << 8 * word;
    }
    return equal;
}

ulong nd_sum_before_in_warp(ulong own, local ulong* room) {
    const uint item = get_local_id(0);
    room[item] = own;
    nd_sync_warp();
    ulong sum = 0;
    for (uint other = item - item % WARP; other < item; ++other) sum += room[other];
    return sum;
}

)";

inline const char* warp_votes(const target& device) {
    static_assert(tuning::warp == 32, "a uint has a bit for each work-item");
    return device.quirks.accepts_ptx ? warp_votes_in_ptx : warp_votes_through_memory;
}

/// The local memory that `room` takes.
inline index_t warp_room_bytes(const target& device, index_t group) {
    return 8 * (device.quirks.accepts_ptx ? 1 : group);
}

} // namespace ndsafe::detail::codegen

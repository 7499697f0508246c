#pragma once

#include <cstdint>

namespace ndsafe::detail::codegen {

/// Whose compiler builds the kernels.
enum class driver : std::uint8_t { other, nvidia, intel, pocl };

/// The ways in which one driver has to be treated differently from the rest, under the version that showed each.
struct driver_quirks {
    // NVIDIA 580.
    bool accepts_ptx = false;             // inline, for what OpenCL C has no word for
    bool joins_struct_copies = false;     // of neighbouring private structs, even across a read of the later target
    bool merges_read_only_loads = false;  // with those of written memory, as in `c ? in[k] : out[k]`, giving stale data
    bool misnegates_shorts = false;       // in 16 bits, it takes -(-32768) for 32768 where that is then widened
    bool understates_group_limit = false; // it says 256 for kernels that run in groups of 1024
    bool pads_buffers = false;            // to whole words, so that the word around a buffer's last byte can be read

    // Intel's CPU runtime 2026.2.
    bool reorders_floating_sums = false;     // in a loop that it vectorises, with no option that asks for it
    bool vectorises_across_items = false;    // and within a work-item, only loops that have a single total
    bool breaks_unrolled_groups = false;     // a whole group's loops, unrolled, can come out as an illegal instruction
    bool breaks_gpu_kernels_on_cpus = false; // its AVX-512 code gets their strided sums wrong

    // PoCL 3.1 and 7.1.
    bool breaks_skipped_barriers =
        false; // after a barrier that a branch can skip, all items take the first one's branches
    bool breaks_partial_unrolling = false; // 7.1 crashes on such a loop of unknown length in a kernel with barriers
    bool calls_scalar_maths = false;       // once for each turn of a loop, which then does not vectorise
};

inline driver_quirks quirks_of(driver which) {
    driver_quirks has;
    has.accepts_ptx = has.joins_struct_copies = has.merges_read_only_loads = has.understates_group_limit =
        has.misnegates_shorts = has.pads_buffers = which == driver::nvidia;
    has.reorders_floating_sums = has.vectorises_across_items = has.breaks_unrolled_groups =
        has.breaks_gpu_kernels_on_cpus = which == driver::intel;
    has.breaks_skipped_barriers = has.breaks_partial_unrolling = has.calls_scalar_maths = which == driver::pocl;
    return has;
}

} // namespace ndsafe::detail::codegen

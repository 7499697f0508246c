#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/parts/team_scan.hpp>
#include <ndsafe/kernels/scan/tile_placement.hpp>
#include <ndsafe/opencl/atomics.hpp>

#include <string>

// How a tile learns the total of all before it, its *carry*, within one kernel.
//
// Each tile posts its own total on a *board*. The last tile of each block of `radix` also posts the block's, and so on
// up, level by level. A carry is then fewer than `radix` entries of each level. Which ones does not depend on timing,
// so neither do its bits.
//
// Each word of an entry holds the launch's stamp beside its data. So the board needs no clearing, and an entry can be
// trusted with no fence once all its words have that stamp.
//
// OpenCL does not promise that one group runs while another waits. So a group polls only for a while, and then *helps*:
// it does the work of the tile whose entry it lacks, as far as posting it.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* board_functions = R"(
typedef union { $type total; ushort halves[$words]; } nd_entry;

void nd_post(volatile global uint* entry, uint stamp, $type total) {
    nd_entry made = {.halves = {0}};
    made.total = total;
    uint words[$words];
    #pragma unroll
    for (int k = 0; k < $words; ++k) words[k] = stamp << 16 | made.halves[k];
    #pragma unroll
    $store
}

bool nd_poll(volatile global uint* entry, uint stamp, int patience, $type* total) {
    for (; patience >= 0; --patience) {
        uint words[$words], wrong = 0;
        #pragma unroll
        $load
        nd_entry seen;
        #pragma unroll
        for (int k = 0; k < $words; ++k) {
            wrong |= words[k] >> 16 ^ stamp;
            seen.halves[k] = (ushort)words[k];
        }
        if (wrong != 0) continue;
        *total = seen.total;
        return true;
    }
    return false;
}
)";

inline void require_board_functions(kernel_text& kernel, const combination& totals) {
    const index_t words = entry_words(totals.size);
    const auto each = [&](int step, const std::string& line) {
        return text("for (int k = 0; k < ", words / step, "; ++k) ", line, ";");
    };
    const bool is_wide = kernel.device.quirks.accepts_ptx;
    const std::string store = is_wide ? each(4, "((volatile global uint4*)entry)[k] = vload4(k, words)")
                                      : each(1, "atomic_xchg(entry + k, words[k])");
    const std::string load =
        is_wide ? each(4, "vstore4(((volatile global uint4*)entry)[k], k, words)")
                : each(1, "words[k] = " + atomic_read(kernel, type_of<std::uint32_t>, "global", "entry[k]"));
    kernel.types.require(
        fill(board_functions, {{"type", totals.type}, {"words", words}, {"store", store}, {"load", load}}));
}

// `nd_width` tiles make an entry of the level at hand, which has `nd_entries`. This tile is within entry `nd_at`.
inline constexpr const char* reading_levels = R"(
volatile global uint* nd_level = $board + $counters + (long)nd_line * $entries * $words;
$check_owner
bool nd_ends_entry = true;
for (int nd_at = nd_tile, nd_entries = nd_tiles, nd_width = 1; nd_entries > 1;) {
    if (nd_ends_entry && nd_member == 0 && nd_next == nd_tile) {
        $type nd_posted;
        $add_own
        nd_post(nd_level + (long)nd_at * $words, $stamp, nd_posted);
    }
    $type nd_total = $identity, nd_unused, nd_earlier;
    nd_ends_entry &= nd_at % $radix == $radix - 1;
    const int nd_first_read = nd_at - nd_at % $radix + nd_member * $each;
    for (int nd_k = nd_first_read; nd_k < min(nd_first_read + $each, nd_at); ++nd_k) {
        const int nd_poster = (nd_k + 1) * nd_width - 1;
        if (!($is_wanted)) continue;
        $type nd_other;
        if (!nd_poll(nd_level + (long)nd_k * $words, $stamp, nd_patience, &nd_other)) {
            $note_missing
            break;
        }
        $add_entry
    }
    $scan
    $learn_missing
    $add_level
    nd_level += (long)nd_entries * $words;
    nd_at /= $radix;
    nd_entries = (nd_entries + $radix - 1) / $radix;
    nd_width *= nd_entries > 1 ? $radix : 1;
}
$fence
)";

// A tile's owner posts before it writes. So if a helper finds nothing posted once it has read the tile, it has read the
// source and not the results.
inline constexpr const char* checking_owner = R"(
if (nd_tile != nd_own && nd_member == 0) {
    $fence
    nd_poll(nd_level + (long)nd_tile * $words, $stamp, 0, &nd_all);
}
)";

/// The statement that readies the group for `look_back`. A barrier must come between the two.
inline std::string ready_to_look_back(kernel_text& kernel, const tile_form& form) {
    if (form.is_loop()) return {};
    kernel.declare("volatile local int nd_missing;", sizeof(int));
    return "if (nd_rank == 0) nd_missing = nd_tile;\n";
}

/// The statements that post `nd_all` as the total of `nd_tile`, and add what comes before it to `nd_carry`. If an entry
/// is missing, they lower `nd_next` from `nd_tile` to the tile that should have posted it, in the whole group.
/// An entry is read only if `is_wanted`. That may ask `nd_poster`, its last tile, and `nd_ends_entry`, which says that
/// `nd_tile` has to post on the next level.
inline std::string look_back(kernel_text& kernel, const tile_form& form, const combination& totals,
                             const char* is_wanted) {
    require_board_functions(kernel, totals);
    const board_roles roles{kernel.all};
    const index_t radix = form.radix(), words = entry_words(totals.size);
    const std::string stamp = kernel.input({argument::source::bytes, roles.stamp}, type_of<std::uint32_t>, "stamp");
    const bool is_fenced = form.has_aliases && !form.posts_first(kernel.device);
    const std::string fence = is_fenced ? R"(asm volatile("membar.gl;" ::: "memory");)" : "";
    const char* const meet = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";
    const std::string levels = along(
        kernel, 0, reading_levels,
        {{"type", totals.type},
         {"identity", totals.identity},
         {"board", kernel.pointer_to(roles.board)},
         {"counters", board_counters},
         {"entries", kernel.input(setting::tile, 0)},
         {"words", words},
         {"stamp", stamp},
         {"radix", radix},
         {"is_wanted", is_wanted},
         {"each", radix / form.team},
         {"fence", fence},
         {"check_owner", is_fenced ? fill(checking_owner, {{"fence", fence}, {"words", words}, {"stamp", stamp}}) : ""},
         {"add_own", totals.combine("nd_posted", "nd_carry", "nd_all")},
         {"note_missing",
          form.is_loop() ? "nd_next = min(nd_next, nd_poster);" : "atomic_min(&nd_missing, nd_poster);"},
         {"add_entry", totals.combine("nd_total", "nd_total", "nd_other")},
         {"scan", team_scan(kernel, totals, form.teams(), "nd_unused", "nd_earlier")},
         {"learn_missing", form.is_loop() ? "" : text(meet, "\nnd_next = nd_missing;\n", meet)},
         {"add_level", totals.combine("nd_carry", "nd_earlier", "nd_carry")}});
    return braced("", levels);
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

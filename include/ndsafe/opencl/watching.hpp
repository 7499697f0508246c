#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/watch_words.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <string>
#include <string_view>

// The atomic operations on the table of owners. ir/watch_words.hpp says what its words hold.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// Most writes are the first to their word, which one `max` settles, as this launch's stamp is the highest. If that
// displaces an earlier access, the loop puts it back. Only the access that turns a word into a race reports it, since
// only that one knows a true rival.
inline constexpr const char* claiming = R"(
ulong $name(volatile global ulong* word, ulong mine) {
    const ulong all = $most_owners, me = mine >> $owner_shift & all, met = $shared | $written;
    ulong seen = mine & $written ? atom_max(word, mine) : *word, added = mine;
    if (mine & $written && seen < mine) {
        if ((seen ^ mine) >> $stamp_shift != 0) return $alone;
        added = seen;
        seen = mine;
    }
    const ulong party = added >> $owner_shift & all;
    for (;;) {
        const ulong before = (seen ^ mine) >> $stamp_shift == 0 ? seen : added, owner = before >> $owner_shift & all;
        ulong next = before | (added & ($read | $written | $values_differ));
        if ((before & $shared) == 0 && owner != party) {
            const ulong pair = (owner | party) >> $half == 0 ? owner << $half | party : all;
            next = (next ^ (owner ^ pair) << $owner_shift) | $shared;
        }
        const ulong found = next == seen ? seen : atom_cmpxchg(word, seen, next);
        if (found != seen) {
            seen = found;
            continue;
        }
        const bool was_race = (before & met) == met && before & ($read | $values_differ);
        if (next == before || was_race || (next & met) != met) return $alone;
        if ((next & ($read | $values_differ)) == 0) return $in_agreement;
        if (party != me || (before & $shared) == 0) return $race_with + (party != me ? party : owner);
        return owner == all ? $race : $race_with + (owner >> $half != me ? owner >> $half : owner & all >> $half);
    }
}
)";

inline constexpr const char* comparing = R"(
ulong $name(volatile global ulong* word, ulong mine) {
    const ulong before = atom_xchg(word, mine);
    return before != mine && (before ^ mine) >> $stamp_shift == 0 ? $values_differ : 0;
}
)";

// The table has twice as many slots as the launch can fill, so the search ends.
inline constexpr const char* finding = R"(
ulong $name(volatile global ulong* table, ulong key, ulong words) {
    for (ulong slot = key * 0x9E3779B97F4A7C15UL >> 24;; ++slot) {
        const ulong at = slot * $words_in_slot & (words - 1);
        if (at == 0) continue;
        ulong seen = table[at];
        if ((seen ^ key) >> $stamp_shift != 0) {
            const ulong found = atom_cmpxchg(table + at, seen, key);
            seen = found == seen ? key : found;
        }
        if (seen == key) return at;
    }
}
)";

/// Defines the function of `ir::watch_word` that has this name, and returns that.
inline std::string watch_function(kernel_text& kernel, std::string_view name) {
    using word = ir::watch_word;
    const word in_phase{true};
    const word format{name == in_phase.claim_function() || name == in_phase.compare_function()};
    kernel.require_long_atomics();
    kernel.types.require_extension("cl_khr_int64_extended_atomics");
    kernel.types.require(fill(name == word::find_function       ? finding
                              : name == format.claim_function() ? claiming
                                                                : comparing,
                              {{"name", name},
                               {"most_owners", text(format.most_owners(), "UL")},
                               {"owner_shift", word::owner_shift},
                               {"stamp_shift", format.stamp_shift()},
                               {"half", format.owner_bits() / 2},
                               {"words_in_slot", word::words_in_slot},
                               {"read", word::read},
                               {"written", word::written},
                               {"values_differ", word::values_differ},
                               {"shared", text(format.shared(), "UL")},
                               {"alone", word::alone},
                               {"in_agreement", word::in_agreement},
                               {"race", word::race},
                               {"race_with", word::race_with}}));
    return std::string{name};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

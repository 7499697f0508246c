#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/watch_words.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <string>
#include <string_view>

// The two atomic operations on the table of owners. ir/watch_words.hpp says what its words hold.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// Only the access that turns a word into a race reports it, as only that one knows a true rival.
inline constexpr const char* claiming = R"(
ulong $name(volatile global ulong* word, ulong mine) {
    const ulong all = $most_owners, me = mine >> $owner_shift & all;
    for (ulong seen = *word;;) {
        ulong before = 0, next = mine, rival = all;
        if ((seen ^ mine) >> $stamp_shift == 0) {
            const ulong owner = seen >> $owner_shift & all, first = owner >> $half;
            before = seen;
            next = seen | (mine & ($read | $written | $values_differ));
            if ((seen & $shared) == 0 && owner != me) {
                const ulong pair = (owner | me) >> $half == 0 ? owner << $half | me : all;
                next = (next ^ (owner ^ pair) << $owner_shift) | $shared;
                rival = owner;
            } else if (owner != all) {
                rival = first != me ? first : owner & all >> $half;
            }
        }
        const ulong found = next == seen ? seen : atom_cmpxchg(word, seen, next);
        if (found != seen) {
            seen = found;
            continue;
        }
        if (next == before || nd_is_race(before) || (~next & ($shared | $written)) != 0) return $alone;
        return !nd_is_race(next) ? $in_agreement : rival == all ? $race : $race_with + rival;
    }
}
)";

inline constexpr const char* race_test = R"(
bool nd_is_race(ulong word) {
    return (~word & ($shared | $written)) == 0 && (word & ($read | $values_differ)) != 0;
}
)";

inline constexpr const char* comparing = R"(
ulong $name(volatile global ulong* word, ulong mine) {
    const ulong before = atom_xchg(word, mine);
    return before != mine && (before ^ mine) >> $stamp_shift == 0 ? $values_differ : 0;
}
)";

/// Defines the function of `ir::watch_word` that has this name, and returns that.
inline std::string watch_function(kernel_text& kernel, std::string_view name) {
    using word = ir::watch_word;
    const word in_phase{true};
    const word format{name == in_phase.claim_function() || name == in_phase.compare_function()};
    kernel.require_long_atomics();
    for (const char* const definition : {race_test, name == format.claim_function() ? claiming : comparing})
        kernel.types.require(fill(definition, {{"name", name},
                                               {"most_owners", text(format.most_owners(), "UL")},
                                               {"owner_shift", word::owner_shift},
                                               {"stamp_shift", format.stamp_shift()},
                                               {"half", format.owner_bits() / 2},
                                               {"read", word::read},
                                               {"written", word::written},
                                               {"values_differ", word::values_differ},
                                               {"shared", word::shared},
                                               {"alone", word::alone},
                                               {"in_agreement", word::in_agreement},
                                               {"race", word::race},
                                               {"race_with", word::race_with}}));
    return std::string{name};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

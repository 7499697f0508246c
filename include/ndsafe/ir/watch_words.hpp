#pragma once

#include <cstdint>
#include <string_view>

// What the table of owners holds for one scalar. Whatever their order, the accesses to it race exactly if more than one
// party made them, and either some read and some wrote, or they wrote different values. A word keeps those facts, and
// they only ever grow, so every run of a launch finds the same races.
//
//     bits     8          24        1       28       3
//          | launch |    phase    | shared | owner | flags |     within a phase
//          | launch | shared |         owner       | flags |     between items or groups
//
// The launch and the phase are the word's *stamp*. A word with another stamp counts as empty, so the table is cleared
// only when the launches' numbers run out. Once a second party comes the word is `shared`, and each half of `owner`
// names one of the two.
//
// If values have to be compared, further words follow, each with a stamp and 32 bits of the last value written.
//
// A hash table has *slots* of four words: the launch's stamp with the number of a cell, and then that cell. The first
// is not used, as it holds the flag.

namespace ndsafe::detail::ir {

struct watch_word {
    bool has_phase;

    static constexpr std::uint64_t read = 1, written = 2, values_differ = 4;
    static constexpr unsigned owner_shift = 3, phase_shift = 32, launch_shift = 56;
    static constexpr std::uint64_t most_launches = 255, most_phases = (1U << 24U) - 1;

    /// What a claim comes to. `race_with` has the number of the rival added to it.
    static constexpr std::uint64_t alone = 0, in_agreement = 1, race = 2, race_with = 3;

    unsigned stamp_shift() const { return has_phase ? phase_shift : launch_shift; }
    std::uint64_t shared() const { return std::uint64_t{1} << (stamp_shift() - 1); }
    unsigned owner_bits() const { return stamp_shift() - 1 - owner_shift; }
    std::uint64_t most_owners() const { return (std::uint64_t{1} << owner_bits()) - 1; }

    static constexpr std::uint64_t words_in_slot = 4;
    /// Given a hash table, a key and the table's words, gives where that key's slot starts. Their number is a power of
    /// two.
    static constexpr std::string_view find_function = "nd_find_slot";
    /// Adds an access to a word, and gives the outcome.
    std::string_view claim_function() const { return has_phase ? "nd_claim_in_phase" : "nd_claim_in_launch"; }
    /// Swaps a value into a word, and gives `values_differ` if it held another.
    std::string_view compare_function() const { return has_phase ? "nd_compare_in_phase" : "nd_compare_in_launch"; }
};

} // namespace ndsafe::detail::ir

#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/ir/operand.hpp>

#include <cstddef>
#include <cstdint>

// A kernel of *bins* combines a great many values into few totals. Each group keeps totals of its own in local memory,
// its *private bins*, and *flushes* them to global memory when it has run its chunk of the items.

namespace ndsafe::detail::codegen {

/// How a value meets the total of its bin.
enum class bin_rule : std::uint8_t {
    count, // it adds one, whatever the value
    add,
    /// A second word, the *spill*, keeps what the total loses: the rounding errors of a floating one, and how often a
    /// signed one has wrapped round upwards, less downwards.
    add_exactly,
    minimum, // of integers, as is the next
    maximum,
};

/// A group takes no more items than this. So a count fits in 32 bits, a sum of doubles loses less than 2^-29 of the
/// magnitudes, and with its spill less than 2^-58.
inline constexpr index_t most_binned_items = index_t{1} << 24;

/// The positions of the operands. They start with an item kernel that captures nothing, and its arguments.
struct bin_roles {
    /// Its first two arguments are variables, in which an item leaves an `int` and a value. The `int` is the item's
    /// bin, or the number of bins if it has none. If it is only a guess at the bin, its bits are inverted.
    static constexpr std::size_t bin = 1, value = 2;
    /// The third is an atomic view, which `flush` gets too.
    static constexpr std::size_t target = 3;

    std::size_t totals; // a view with no memory: the type and the number of the private bins
    std::size_t rule;   // a constant
    std::size_t flush;  // a function of (bin, total, spill, target)
    std::size_t settle; // a function of (guess, value) that gives the bin; it is left out if no item guesses

    explicit bin_roles(const operands& all)
        : totals{end_of_call(all, 0)}, rule{totals + 1}, flush{rule + 1}, settle{next_sibling(all, flush)} {}
};

inline bin_rule rule_of(const operands& all) {
    return static_cast<bin_rule>(all[bin_roles{all}.rule].bytes[0]);
}

/// The bodies of the program, in order.
enum class bin_step : std::uint8_t { item, flush, settle };

} // namespace ndsafe::detail::codegen

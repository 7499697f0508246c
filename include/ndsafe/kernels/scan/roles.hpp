#pragma once

#include <ndsafe/ir/operand.hpp>
#include <ndsafe/kernels/reduce/roles.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

// The operands of the kernels that work along lines. Each starts with its source, and then a view without memory that
// stands for the element at hand. An operation's steps follow as in a reduction of that view.

namespace ndsafe::detail::codegen {

/// The `operand::variable` of the element at hand, and of the result that an operation makes.
inline constexpr std::uint8_t element_variable = 1, result_variable = 2;

inline std::size_t element_position(const operands& all) {
    return next_sibling(all, 0);
}

inline reduction_roles steps_of(const operands& all) {
    return reduction_roles{all, element_position(all)};
}

/// The size of what can hold either an element or an operation's result.
inline index_t slot_bytes(const operands& all) {
    const type &element = *all[0].of, &result = *all[steps_of(all).results].of;
    return round_up(std::max(element.size, result.size), std::max(element.alignment, result.alignment));
}

template <class T>
T value_at(const operands& all, std::size_t position) {
    T value{};
    std::memcpy(&value, all[position].bytes.data(), sizeof value);
    return value;
}

struct scan_roles {
    std::size_t destination, axis, is_exclusive; // the last two are constants

    explicit scan_roles(const operands& all)
        : destination{next_sibling(all, steps_of(all).finish)}, axis{destination + 1}, is_exclusive{axis + 1} {}
};

/// The source's elements are pairs of a value and whether it is kept.
struct selection_roles {
    std::size_t destination, count;

    explicit selection_roles(const operands& all) : destination{element_position(all) + 1}, count{destination + 1} {}
};

/// `starts` has, for each tile and for the end, the number of segments that have ended before it.
struct segment_roles {
    std::size_t destination, offsets, starts, refuses_empty; // the last is a constant

    explicit segment_roles(const operands& all)
        : destination{next_sibling(all, steps_of(all).finish)}, offsets{destination + 1}, starts{offsets + 1},
          refuses_empty{starts + 1} {}
};

/// The size of an accumulator with a 32-bit flag.
inline index_t open_total_bytes(const operands& all) {
    const type& total = *all[steps_of(all).identity].of;
    return round_up(round_up(total.size, 4) + 4, total.alignment);
}

/// The last operands of a kernel that works in tiles. See `look_back.hpp`.
struct board_roles {
    static constexpr std::size_t count = 3;

    std::size_t board, stamp, only_posts;

    explicit board_roles(const operands& all) : board{all.size() - count}, stamp{board + 1}, only_posts{stamp + 1} {}
};

/// What the host needs to know of a placement in tiles.
struct tile_plan {
    index_t tiles, span;     // of each line, and the length of each
    index_t words, launches; // of the board, and that share it

    explicit tile_plan(const placement& placed)
        : tiles{placed.numbers[setting::parts][0]}, span{placed.numbers[setting::part][0]}, words{placed.partials[0]},
          launches{placed.partials[1]} {}
};

} // namespace ndsafe::detail::codegen

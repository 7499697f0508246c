#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/races/cells.hpp>
#include <ndsafe/ir/watch_words.hpp>
#include <ndsafe/kernels/launch_shape.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace ndsafe::detail {

inline constexpr index_t owner_word_bytes = 8;

/// How many of these words the table of owners may hold at once. It takes at most a quarter of the device's memory, and
/// no more than half of what the arrays have left, unless that is very little.
inline index_t window_for(const queue& q, index_t words) {
    constexpr index_t least_room = index_t{64} << 20U;
    const device_limits& limits = q.limits();
    const index_t bytes =
        std::min({limits.max_allocation, limits.global_memory / 4, std::max(room_on(q) / 2, least_room)});
    return std::max<index_t>(std::min(bytes / owner_word_bytes - ir::most_words_in_cell, words), 1);
}

/// How the cells of one launch lie in the table of owners.
struct table_plan {
    shape_t units;               // the items or the groups
    lean_vector<index_t> starts; // of each subject's cells
    index_t words = 0;           // of them all, or of the hash table
    index_t window = 0;          // the words that the table holds at once
    bool is_hashed = false;
};

/// What some subjects need of the table.
class table_needs {
public:
    NDSAFE_DETAIL_COLD table_needs(const ir::body& code, const lean_vector<ir::subject>& subjects, const operands& all)
        : has_groups_{code.has_groups()}, most_touched_{ir::most_cells_touched(code, subjects)} {
        const ir::table<bool> is_update = ir::find_updates(code);
        for (const ir::subject& each : subjects) {
            const type* const tile = each.tile == ir::id::none ? nullptr : code[each.tile].of;
            const index_t scalars = tile != nullptr ? tile->shape.product() * ir::scalars_in(*tile->element)
                                                    : ir::scalars_in(*all[each.view].of);
            needs_.push_back({each.view, scalars * ir::words_in_cell(code, each, is_update)});
        }
    }

    table_plan plan(const queue& q, const launch_shape& shape, const operands& all) const {
        table_plan made{has_groups_ ? count_groups(shape.range.extent, shape.range.group) : shape.range.extent, {}};
        for (const need& each : needs_) {
            made.starts.push_back(made.words);
            made.words +=
                bytes_of(each.view == no_operand ? made.units.product() : all[each.view].shape.size(), each.words);
        }
        // A hash table is at most half full. It scatters neighbours, so it has to save most of the memory to be worth
        // that.
        const double hashed =
            2 * ir::watch_word::words_in_slot * (most_touched_ * static_cast<double>(made.units.product()) + 1);
        if (4 * hashed < static_cast<double>(made.words)) {
            const auto words = static_cast<index_t>(std::bit_ceil(static_cast<std::uint64_t>(hashed)));
            made.is_hashed = window_for(q, words) == words;
            if (made.is_hashed) made.words = words;
        }
        made.words = std::max<index_t>(made.words, 1);
        made.window = made.is_hashed ? made.words : window_for(q, made.words);
        return made;
    }

private:
    /// The words for each element of a view, or for each group.
    struct need {
        std::size_t view;
        index_t words;
    };

    bool has_groups_;
    double most_touched_;
    lean_vector<need> needs_;
};

} // namespace ndsafe::detail

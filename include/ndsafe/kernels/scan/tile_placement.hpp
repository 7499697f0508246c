#pragma once

#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/parts/team_scan.hpp>
#include <ndsafe/kernels/scan/policy.hpp>
#include <ndsafe/kernels/scan/roles.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>
#include <cstddef>

// A *line* is the elements that one scan runs over, and is cut into *tiles*. A team of work-items takes a tile, and
// each member a *run* of neighbours within it. A group of a single work-item, as on a CPU, takes its tile in plain
// loops.

namespace ndsafe::detail::codegen {

struct tile_form : base_form {
    int axis = 0;
    int run = 1;
    int lanes = 1; // that a member loads at once
    int team = 1;
    int columns = 1;        // the teams whose members take turns within a group, because their lines lie side by side
    int lines = 1;          // of a group: a multiple of `columns`
    bool is_chained = true; // a line may have several tiles
    bool is_unrolled = true;
    bool has_aligned_memory = false;

    int group() const { return team * lines; }
    int span() const { return team * run; }
    bool is_loop() const { return group() == 1; }

    team_shape teams() const { return {team, columns, group()}; }

    /// How many totals a team reads together when it looks back.
    index_t radix() const { return std::max<index_t>(team, scan_policy::least_radix); }

    /// Writing in place changes what a late helper would read, which only NVIDIA's rules for memory let it find
    /// out. Elsewhere a first launch posts all totals, and then the second needs no helpers.
    bool posts_first(const target& device) const { return has_aliases && is_chained && !device.quirks.accepts_ptx; }

    bool operator==(const tile_form&) const = default;
};

/// What a kind of kernel needs of its tiles.
struct tile_needs {
    int axis = 0;
    index_t length;         // of each line
    index_t slot_bytes;     // that it keeps for each element
    index_t flag_bytes = 0; // and beside those
    index_t total_bytes;
    std::size_t strip_views = 0; // the views before this position move in lanes; none if tiles can start anywhere
};

/// A board starts with a counter for each stamp. An entry has 2 bytes of its total in each word.
inline constexpr index_t board_counters = 256;

inline index_t entry_words(index_t total_bytes) {
    return round_up(divide_up(total_bytes, 2), 4);
}

inline index_t entries_of_line(index_t tiles, index_t radix) {
    return tiles <= 1 ? 0 : tiles + entries_of_line(divide_up(tiles, radix), radix);
}

inline index_t count_lines(const situation& s, int axis) {
    shape_t extent = s.shape.range.extent;
    extent[axis] = 1;
    return extent.product();
}

/// Shapes a group of about so many `items`.
inline tile_form shape_teams(const situation& s, const tile_needs& needs, tile_form form, index_t items) {
    const index_t lines = count_lines(s, needs.axis), inner = lines / s.shape.range.extent.product(needs.axis + 1);
    // A run is an odd number of loads, so that the members of a team use different banks of local memory.
    const index_t slot = std::max<index_t>(needs.slot_bytes, 4);
    const auto run_within = [&](index_t bytes) {
        return form.lanes * std::max<index_t>((bytes / (slot * form.lanes) - 1) | 1, 1);
    };

    index_t columns = std::min({inner, scan_policy::columns, items});
    index_t team = power_of_two_below(items / columns), run = run_within(scan_policy::run_bytes);
    form.is_chained = lines == 1 || needs.length > team * run;
    if (form.is_chained && columns == 1 && needs.flag_bytes == 0) run = run_within(scan_policy::long_run_bytes);
    if (!form.is_chained) {
        const index_t to_fill_sector = scan_policy::team_bytes / (columns * form.lanes * slot);
        team = std::min(team, power_of_two_above(std::max(divide_up(needs.length, run),
                                                          std::min(to_fill_sector, needs.length / form.lanes))));
        run = form.lanes * (divide_up(needs.length, team * form.lanes) | 1);
        columns = std::min(inner, items / team);
    }
    form.run = static_cast<int>(run);
    form.team = static_cast<int>(team);
    form.columns = static_cast<int>(columns);
    form.lines = static_cast<int>(form.is_chained ? columns : items / (team * columns) * columns);
    return form;
}

inline tile_form choose_tiles(const situation& s, const tile_needs& needs) {
    tile_form form{{.rank = s.shape.range.rank, .is_narrow = can_narrow(s), .has_aliases = s.has_aliases}, needs.axis};
    const group_bounds bounds = group_bounds_of(s.limits);
    const index_t most_items =
        s.limits.is_cpu ? 1 : std::min({scan_policy::group_items, bounds.total, bounds.per_axis[0]});
    for (index_t items = power_of_two_below(most_items); items > 1; items /= 2) {
        tile_form shared = form;
        shared.is_unrolled = is_light(s.found, tuning::strip_operations) && !s.found.prints;
        shared.has_aligned_memory = s.alignment >= tuning::load_bytes;
        if (needs.axis == 0 && needs.strip_views > 0 && shared.is_unrolled)
            shared.lanes = static_cast<int>(
                std::min(choose_lanes(s, needs.strip_views, false, 0, 0).aligned, scan_policy::most_lanes));
        shared = shape_teams(s, needs, shared, items);
        // Beside the tile, each of two scans may take a total for each work-item.
        const index_t scans = shared.teams().uses_warps(s.device) ? 2 * tuning::warp : 2 * shared.group();
        if (shared.group() * shared.run * (needs.slot_bytes + needs.flag_bytes) + scans * needs.total_bytes <=
            usable_local_memory(s.limits))
            return shared;
    }
    const index_t bytes = s.limits.is_cpu ? scan_policy::cached_bytes : scan_policy::private_bytes;
    form.run = static_cast<int>(std::clamp<index_t>(bytes / needs.slot_bytes, 1, longest_accumulation));
    return form;
}

/// `Form` is a `tile_form` of some kind. `tile_plan` reads the result.
template <class Form>
placement place_tiles(const situation& s, const tile_needs& needs) {
    const tile_form form = choose_tiles(s, needs);
    const index_t lines = count_lines(s, needs.axis), blocks = divide_up(lines, form.lines);
    const index_t tiles = divide_up(needs.length, form.span()), entries = entries_of_line(tiles, form.radix());

    placement result{.form = variant{Form{form}}, .span = shape_t::all(0)};
    result.work_items = {1, shape_t::sizes(blocks * tiles * form.group()), shape_t::sizes(form.group())};
    result.numbers[setting::end] = result.positions.end = s.shape.range.extent;
    result.numbers[setting::elements][0] = lines;
    result.numbers[setting::parts][0] = tiles;
    result.numbers[setting::parts][1] = blocks;
    result.numbers[setting::part][0] = form.span();
    result.numbers[setting::tile][0] = entries;
    result.partials[0] =
        tiles == 1 ? 0 : board_counters + blocks * form.lines * entries * entry_words(needs.total_bytes);
    result.partials[1] = tiles > 1 && form.posts_first(s.device) ? 2 : 1;
    return result;
}

} // namespace ndsafe::detail::codegen

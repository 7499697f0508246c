#pragma once

#include <ndsafe/kernels/bins/policy.hpp>
#include <ndsafe/kernels/bins/roles.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/parts/strip_layout.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <cstddef>

// A kernel of bins has about as many groups as the device runs at once, and each takes a chunk of the items. Whatever
// the rank of those, the groups and their work-items lie along one axis of the grid.

namespace ndsafe::detail::codegen {

struct bin_form : base_form {
    bin_rule rule = bin_rule::count;
    bin_table table{};

    bool operator==(const bin_form&) const = default;
};

/// On a CPU.
struct bin_block_form : bin_form {
    index_t block = 0;

    bool operator==(const bin_block_form&) const = default;
};

/// On a GPU.
struct bin_strip_form : bin_form {
    strip_layout strip{};
    shape_t team = shape_t::all(1); // how a group's work-items lie over the items
    bool holds_bin = false;

    bool operator==(const bin_strip_form&) const = default;
};

/// A strip of at most `most_lanes`.
inline strip_layout choose_bin_strip(const situation& s, const bin_policy& policy, bool is_flat, index_t most_lanes) {
    // Views that are read elsewhere than at the item need not keep the others from being loaded widely.
    survey found = s.found;
    bool has_loads = false;
    for (std::size_t k = 0; k < s.all.size(); ++k) {
        if (!can_move_in_bulk(s.all[k], found.views[k])) found.views[k] = {};
        has_loads |= found.views[k].is_used();
    }
    if (!is_light(found)) return {};
    const situation loaded{s.all,         found,       s.shape,           s.limits,    s.device,
                           s.has_aliases, s.alignment, s.has_whole_words, s.may_narrow};
    const index_t most_items = power_of_two_below(ir::unrolled_operations / std::max<index_t>(found.operations, 1));
    const lane_choice choice =
        has_loads ? choose_lanes(loaded, s.all.size(), is_flat, 0, tuning::load_bytes) : lane_choice{};
    const index_t lanes = power_of_two_below(
        std::min({choice.prefers_unaligned() ? choice.unaligned : choice.aligned, most_lanes, most_items}));
    const index_t repeats = std::min({policy.strip_bytes / (lanes * widest_element(loaded, s.all.size())),
                                      tuning::items_in_flight, most_items / lanes});
    return {.lanes = static_cast<int>(lanes),
            .repeats = static_cast<int>(power_of_two_below(repeats)),
            .is_preloaded = true,
            .is_unaligned = choice.prefers_unaligned(),
            .has_aligned_memory = s.alignment >= tuning::load_bytes};
}

/// Gives a row enough work-items for whole strips, but at least a warp's if it has the items. The others take further
/// rows.
inline shape_t choose_bin_team(const shape_t& items, const strip_layout& strip, index_t group) {
    const index_t runs = divide_up(items[0], strip.lanes);
    shape_t team = shape_t::all(1);
    team[0] = std::min(
        std::max(power_of_two_below(runs / strip.repeats), std::min(power_of_two_above(runs), tuning::warp)), group);
    for (int axis = 1; axis < max_rank; ++axis)
        team[axis] = std::min(power_of_two_above(items[axis]), group / team.product());
    team[0] *= group / team.product();
    return team;
}

/// Cuts the items into chunks of whole `unit`s and at least `least` items, for groups of `group` work-items.
inline void share_out_chunks(const situation& s, const bin_form& form, const shape_t& unit, index_t least,
                             index_t group, placement& result) {
    const bin_policy policy = bin_policy_for(s.limits);
    const shape_t& items = result.positions.end;
    const index_t groups = s.limits.compute_units * policy.groups_per_unit;
    index_t wanted = std::max({divide_up(items.product(), groups), least, policy.least_items,
                               policy.items_per_total * form.table.capacity * form.table.copies / group});
    shape_t chunk, chunks;
    // Rounding must not leave a few groups to run by themselves after the rest.
    for (wanted = round_up(wanted, unit.product());; wanted += divide_up(wanted, 16)) {
        chunk = chunk_of(items, std::min(wanted, most_binned_items), unit);
        chunks = count_groups(items, chunk);
        if (chunks.product() <= groups || wanted >= most_binned_items) break;
    }
    result.numbers[setting::chunk] = chunk;
    result.numbers[setting::parts] = chunks;
    result.span[0] = 0; // so `setting::first` counts groups
    result.work_items = {1, shape_t::sizes(chunks.product() * group), shape_t::sizes(group)};
}

inline placement place_bins(const situation& s) {
    const bin_policy policy = bin_policy_for(s.limits);
    const operand& totals = s.all[bin_roles{s.all}.totals];
    const bin_rule rule = rule_of(s.all);
    const bin_form form{{.rank = s.shape.moving_axes(), .is_flat = can_flatten(s), .is_narrow = can_narrow(s)},
                        rule,
                        bin_table_for(totals.shape.size(), *totals.of, rule, s.limits)};
    placement result;
    result.positions = items_of(s.shape, form.is_flat);
    const shape_t& items = result.numbers[setting::end] = result.positions.end;
    if (s.limits.is_cpu) {
        share_out_chunks(s, form, shape_t::sizes(std::min(policy.block_items, items[0])), 1, 1, result);
        result.form = variant{bin_block_form{form, policy.block_items}};
        return result;
    }

    // The work-items of a large group have few registers each.
    const index_t group =
        std::min(largest_bin_group(s.limits), is_light(s.found) ? policy.group_items : tuning::group_items);
    const strip_layout strip =
        choose_bin_strip(s, policy, form.is_flat, form.axes() > 1 ? items[0] : tuning::load_bytes);
    const shape_t team = choose_bin_team(items, strip, group);
    share_out_chunks(s, form, times(team, shape_t::sizes(strip.lanes)),
                     std::max(group * strip.lanes * strip.repeats, policy.items_per_total * form.table.capacity), group,
                     result);
    const bool adds = rule == bin_rule::add || rule == bin_rule::add_exactly;
    const bool holds_bin = adds && totals.of->size == 8 && form.table.shortage == bin_shortage::none && group > 1;
    result.form = variant{bin_strip_form{form, strip, team, holds_bin}};
    return result;
}

} // namespace ndsafe::detail::codegen

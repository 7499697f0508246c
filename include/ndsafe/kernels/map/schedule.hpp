#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/kernels/map/chunks.hpp>
#include <ndsafe/kernels/map/policy.hpp>
#include <ndsafe/kernels/map/strips.hpp>
#include <ndsafe/kernels/parts/lower_kernel.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/transpose/cached_blocks.hpp>
#include <ndsafe/kernels/transpose/shared_blocks.hpp>

// Item kernels, and the choice among their four forms.

namespace ndsafe::detail::codegen {

inline variant place_items_as(const situation& s, const base_form& base, placement& result) {
    const map_policy policy = map_policy_for(s.limits);
    const range_shape& range = s.shape.range;
    // A stated group size leaves no choice of blocks.
    const bool may_take_blocks =
        !base.is_flat && !range.has_group_size() && may_load_first(s) && is_light(s.found, policy.block_operations);
    if (!s.limits.is_cpu) {
        if (shared_block_form form{base}; may_take_blocks && place_shared_blocks(s, form, result)) return variant{form};
        return variant{place_strips(s, policy, {base}, result)};
    }
    if (cached_block_form form{base}; may_take_blocks && place_cached_blocks(s, form, result)) return variant{form};
    // Intel's compiler vectorises across work-items, which it can do for items that no loop over them could be.
    // Large variables lower its limit on groups, and only chunks can then take the size that was stated.
    const bool is_spread = s.device.quirks.vectorises_across_items && !is_light(s.found) &&
                           range.group.product() <= s.limits.max_group_size;
    if (is_spread) return variant{place_strips(s, policy, {base, is_spread}, result)};
    return variant{place_chunks(s, policy, {base}, result)};
}

inline placement place_items(const situation& s) {
    const range_shape& range = s.shape.range;
    const base_form base{.rank = s.shape.moving_axes(),
                         .is_flat = !range.has_group_size() && can_flatten(s),
                         .is_narrow = can_narrow(s),
                         .has_aliases = s.has_aliases,
                         .has_broadcast = has_broadcast_along_x(s)};
    placement result{.work_items = range};
    result.work_items.rank = base.axes();
    result.work_items.exact = false;
    result.positions = result.provable = items_of(s.shape, base.is_flat);
    result.numbers[setting::first] = result.provable.first;
    result.numbers[setting::end] = result.provable.end;
    result.form = place_items_as(s, base, result);
    return result;
}

inline variant plainest_items(const launch_shape& shape, const target& device) {
    const base_form base{.rank = shape.range.rank};
    return device.is_cpu ? variant{chunk_form{base}} : variant{strip_form{base}};
}

NDSAFE_DETAIL_ENTRY_DATA schedule item_schedule{
    lower_kernel, place_items, traits_of_all<chunk_form, cached_block_form, strip_form, shared_block_form>,
    plainest_items};

} // namespace ndsafe::detail::codegen

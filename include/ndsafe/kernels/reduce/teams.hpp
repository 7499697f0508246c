#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/combining_tree.hpp>
#include <ndsafe/kernels/parts/interior.hpp>
#include <ndsafe/kernels/parts/strip.hpp>
#include <ndsafe/kernels/reduce/team_placement.hpp>
#include <ndsafe/kernels/reduce/writer.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <string>

// A reduction on a GPU. The work-items that share a tile take its elements in turn. Those of them that are in one group
// form a *team*, and combine their totals in a tree.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* team_reduction = R"(
$position
$type nd_totals[$count];
$clear
$loops
$trees
if ($is_leader) {
    $store
}
)";

// A work-item takes few enough narrow integers for their sum to fit in half the registers.
inline constexpr const char* narrow_totals = R"(
$type nd_sums[$count] = {0};
$loops
$widen
)";

inline constexpr const char* team_position = R"(
const $int nd_worker_$a = $first + ($int)$get_global_id;
const $int nd_tile_$a = nd_worker_$a$divided;
const $int nd_begin_$a = $origin(nd_tile_$a * $tile)$skipped;
const $int nd_stop_$a = min($origin(nd_tile_$a * $tile) + $tile, $elements);
)";

// The last work-item of a row steps back, so that its strip stays within the row.
inline constexpr const char* tiles_side_by_side = R"(
const $int nd_at_x = min(nd_begin_x, nd_stop_x - $lanes);
if (nd_begin_x < nd_stop_x) {
    $loops
}
)";

// The group's tiles are dealt out afresh, so that neighbouring work-items store neighbouring results.
inline constexpr const char* store_columns = R"(
const $int nd_group_x = nd_worker_x - (int)get_local_id(0);
#pragma unroll
for (int nd_round = 0; nd_round < $tiles; ++nd_round) {
    const int nd_column = (int)get_local_id(0) + nd_round * $group, nd_owner = (uint)nd_column / $tiles;
    const $int nd_x = nd_group_x * $lanes + nd_column * $width;
    if (nd_x >= $elements) break;
    const int nd_lane = nd_x - min((nd_group_x + nd_owner) * $lanes, $elements - $lanes);
    const int nd_place = nd_rank - (int)get_local_id(0) + nd_owner;
    $type nd_total = nd_shared[nd_lane][nd_place];
    #pragma unroll
    for (int nd_k = 1; nd_k < $width; ++nd_k) {
        if (nd_x + nd_k >= $elements) break;
        $combine
    }
    $store
}
)";

class team_writer : reduction_writer {
public:
    team_writer(const ir::program& lowered, const operands& all, const target& device, const team_form& form)
        : reduction_writer{lowered, all, device, form, form.group}, form_{form} {}

    generated_kernel write() { return finish_kernel(kernel_, teams()); }

private:
    std::string team_step(int axis) {
        return text(form_.is_split[axis] ? along(kernel_, axis, "$parts") : "1",
                    axis == 0 ? text(" * ", strip_.lanes) : "");
    }

    /// How many neighbouring elements along an axis go to one work-item.
    int side_by_side(int axis) const {
        return axis == 0 ? strip_.lanes : axis == strip_.axis && form_.has_adjacent_repeats ? strip_.repeats : 1;
    }

    std::string turns_along(int axis, const std::string& inner) {
        const std::string step = team_step(axis);
        if (!form_.is_one_turn[axis]) return "#pragma unroll 1\n" + loop_along(axis, step, inner);
        return along(kernel_, axis,
                     "if (nd_begin_$a < nd_stop_$a) {\n    const $int nd_at_$a = nd_begin_$a;\n    $inner\n}",
                     {{"inner", inner}});
    }

    /// Whether a strip covers several tiles side by side.
    bool has_several_tiles() const { return form_.tile_width > 0; }
    bool has_narrow_totals() const { return has_several_tiles() && has_narrow_sums(); }
    int totals() const { return has_several_tiles() ? strip_.lanes : form_.channels; }
    const char* total() const { return totals() > 1 ? "nd_totals[nd_total_number]" : "nd_totals[0]"; }

    /// Whether a narrow element can hold the identity. That of a sum is zero, but a wider fold's may not fit.
    bool is_identity_a_narrow_element() const {
        const operand& source = kernel_.all[roles_.source];
        return source.kind == operand_kind::view && !repeats_along_x(source) && source.of->is_integer() &&
               is_below_word(*source.of) && (same_type(*source.of, accumulator_) || has_narrow_sums());
    }

    /// Adds a strip as one batch, so that its loads are in flight together.
    std::string add(strip_shape strip) {
        if (strip.steps_back && strip.is_unaligned && is_identity_a_narrow_element()) strip.filler = identity();
        const batch_shape shape{strip_.repeats * strip_.lanes / totals(), totals(),
                                has_narrow_totals() ? "nd_sums[nd_total_number]" : total(),
                                strip.steps_back && strip.is_unaligned, has_narrow_totals()};
        const std::string slot = slot_in(shape);
        const auto loads = [&](bool is_interior) {
            return whole_strip(kernel_, strip, [&] {
                if (!strip.steps_back || !strip.filler.empty()) return lift(slot, is_interior);
                return text("nd_batch[", slot, "] = ", identity(), ";\n",
                            braced("if (nd_lane >= nd_old && !nd_is_past)", lift(slot)));
            });
        };
        if (!kernel_.has_edge() || strip.steps_back) return batch(shape, loads(false));
        const std::string is_interior = is_strip_in_interior(kernel_, strip, "$elements"), fast = loads(true);
        return batch(shape, interior_or_edge(is_interior, fast, loads(false)));
    }

    /// The loops over whole strips, and then over the rest. They nest in the order of memory, as coming
    /// back would fetch the same cache lines again.
    std::string team_loops() {
        const std::string step = text("(", team_step(strip_.axis), ")");
        strip_shape strip{strip_, form_.has_adjacent_repeats ? "1" : step};
        strip.is_within_row = has_several_tiles();
        const auto loop = [&](const std::string& reach) {
            std::string body = add(strip);
            for (int axis = has_several_tiles() ? 1 : 0; axis < strip_.axis; ++axis)
                body = turns_along(axis, body);
            return inner_loop(strip_.axis, reach, text(strip_.repeats, " * ", step), body);
        };
        std::string loops = along(kernel_, strip_.axis, "$int nd_at_$a = nd_begin_$a;\n");
        if (!form_.has_partial_strips)
            loops += loop(text(strip_.repeats - 1, " * ", strip.step, " + ", strip_.axis == 0 ? strip_.lanes - 1 : 0));
        strip.steps_back = true;
        // Many clamped positions would take the registers that the loads need.
        strip.is_preloaded &= strip_.lanes > 1 || strip_.repeats <= tuning::items_in_flight;
        // Only in a single row can aligned lanes fail to divide its length.
        strip.is_unaligned |= form_.axes() == 1 && strip_.lanes > 1;
        if (form_.has_partial_strips || strip_.repeats > 1 || (strip.is_unaligned && strip_.axis == 0))
            loops += loop("0");
        for (int axis = strip_.axis + 1; axis < form_.axes(); ++axis)
            loops = turns_along(axis, loops);
        if (!has_several_tiles()) return loops;
        if (has_narrow_totals())
            loops =
                fill(narrow_totals, {{"type", kernel_.types.name(lifted_)},
                                     {"count", totals()},
                                     {"loops", loops},
                                     {"widen", each_total(totals(), text(total(), " = nd_sums[nd_total_number];"))}});
        return along(kernel_, 0, tiles_side_by_side, {{"lanes", strip_.lanes}, {"loops", loops}});
    }

    std::string team_trees() {
        if (form_.team.product() == 1 && !has_several_tiles()) return {};
        // An odd pitch spreads a work-item's totals over the banks.
        const index_t pitch = form_.group.product() + (has_several_tiles() ? 1 : 0);
        kernel_.declare(text("local ", kernel_.types.name(accumulator_), " nd_shared[", totals(), "][", pitch, "];"),
                        totals() * accumulator_.size * pitch);
        const char* const number = totals() > 1 ? "nd_total_number" : "0";
        const std::string share = text("nd_shared[", number, "][nd_rank] = ", total(), ";\n");
        std::string trees =
            rank_in_group(kernel_.form.work_group) + each_total(totals(), share) + "barrier(CLK_LOCAL_MEM_FENCE);\n";
        for (int axis = 0; axis < max_rank; ++axis) {
            if (form_.team[axis] == 1) continue;
            const std::string other =
                text("nd_shared[", number, "][nd_rank + nd_half * ", layout::dense(form_.group).stride[axis], "]");
            const std::string takes_another =
                along(kernel_, axis, "((int)$get_local_id & $mask) < nd_half", {{"mask", form_.team[axis] - 1}});
            trees += "#pragma unroll\n" + tree_in_work_group(form_.team[axis], takes_another,
                                                             each_total(totals(), combine_into(total(), other) + share),
                                                             "barrier(CLK_LOCAL_MEM_FENCE);");
        }
        return trees;
    }

    std::string store_totals() {
        const auto coordinate = [&](int axis) {
            if (axis == 0 && has_several_tiles()) return text("(nd_x / ", form_.tile_width, ")");
            return text("(nd_worker_", axis_names[axis], " / ", form_.team[axis], ")");
        };
        if (!has_several_tiles()) return store_channels(coordinate);
        return along(kernel_, 0, store_columns,
                     {{"tiles", strip_.lanes / form_.tile_width},
                      {"group", form_.group[0]},
                      {"lanes", strip_.lanes},
                      {"width", form_.tile_width},
                      {"type", kernel_.types.name(accumulator_)},
                      {"combine", combine_into("nd_total", "nd_shared[nd_lane + nd_k][nd_place]")},
                      {"store", store_total(coordinate)}});
    }

    std::string teams() {
        std::string position = unfolded_ids(kernel_);
        position += for_axes(form_.axes(), "", [&](int axis) {
            if (!form_.is_split[axis])
                return along(kernel_, axis, team_position,
                             {{"origin", origin(axis)}, {"divided", ""}, {"skipped", ""}});
            return along(kernel_, axis, team_position,
                         {{"origin", origin(axis)},
                          {"divided", along(kernel_, axis, " >> popcount($parts - 1)")},
                          {"skipped", along(kernel_, axis, " + (nd_worker_$a & ($parts - 1)) * $lanes",
                                            {{"lanes", side_by_side(axis)}})}});
        });
        const std::string loops = team_loops();
        const int first = has_several_tiles() ? 1 : 0; // along x, several tiles are dealt out afresh
        const std::string is_leader = for_axes(form_.axes() - first, " && ", [&](int k) {
            return along(kernel_, first + k, "nd_worker_$a < $end && (nd_worker_$a & $mask) == 0",
                         {{"mask", form_.team[first + k] - 1}});
        });
        return fill(team_reduction, {{"position", position},
                                     {"type", kernel_.types.name(accumulator_)},
                                     {"count", totals()},
                                     {"clear", each_total(totals(), text(total(), " = ", identity(), ";"))},
                                     {"loops", loops},
                                     {"trees", team_trees()},
                                     {"is_leader", is_leader},
                                     {"store", store_totals()}});
    }

    const team_form& form_;
    const strip_layout& strip_ = form_.strip;
};

inline generated_kernel write_kernel(const team_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return team_writer{lowered, all, device, form}.write();
}

inline traits traits_of(const team_form& form) {
    return {{"teams", true},
            {"teams on a folded grid", form.axes() > grid_rank},
            {"teams that reach beyond z", form.team.product(grid_rank) > 1},
            {"teams of one work-item", form.team.product() == 1},
            {"teams of aligned lanes", form.strip.lanes > 1 && !form.strip.is_unaligned},
            {"teams of unaligned lanes", form.strip.is_unaligned},
            {"teams of lanes that share an element", form.has_broadcast && form.strip.lanes > 1},
            {"teams of partial strips", form.has_partial_strips},
            {"teams of several tiles in a strip", form.tile_width > 0},
            {"teams of channels", form.channels > 1},
            {"teams repeated across rows", form.strip.axis > 0},
            {"teams of adjacent repeats", form.has_adjacent_repeats},
            {"teams that leave partial results", !form.is_last_pass},
            {"teams that write as they read", form.has_effects},
            {"teams that write whole strips", form.has_effects && form.strip.lanes > 1},
            {"teams of shuffled numbers", form.is_shuffled}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/codegen/reduce/writer.hpp>
#include <ndsafe/codegen/strip.hpp>
#include <ndsafe/core/cold.hpp>

#include <string>

// A reduction on a GPU. The work-items that share a tile take its elements in turn. Those of them that are in one group
// form a *team*, and combine their totals in a tree.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* team_reduction = R"(
$position
$type nd_total = $identity;
$loops
$trees
if ($is_leader) {
    $store
}
)";

inline constexpr const char* team_position = R"(
const $int nd_worker_$a = $first + ($int)get_global_id($n);
const $int nd_tile_$a = nd_worker_$a$divided;
const $int nd_begin_$a = nd_tile_$a * $tile$skipped;
const $int nd_stop_$a = min(nd_tile_$a * $tile + $tile, $elements);
)";

inline constexpr const char* team_tree = R"(
#pragma unroll
for (int nd_half = $half; nd_half > 0; nd_half /= 2) {
    if (((int)get_local_id($n) & $mask) < nd_half) {
        $combine
        nd_shared[nd_rank] = nd_total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
)";

class team_writer : reduction_writer {
public:
    using reduction_writer::reduction_writer;

    generated_kernel write() { return finish(teams()); }

private:
    std::string team_step(int axis) {
        return text(form_.is_split[axis] != 0 ? along(kernel_, axis, "$parts") : "1",
                    axis == 0 ? text(" * ", form_.lanes) : "");
    }

    /// What is left after the whole strips, as one more batch, so that its loads are still in flight together.
    std::string last_strip(const std::string& step) {
        const std::string body =
            along(kernel_, form_.axis, "nd_batch[nd_slot] = $identity;\nif (($int)nd_$a < nd_stop_$a) {\n    $lift\n}",
                  {{"identity", emit_.operand_value(roles_.identity).code},
                   {"lift", kernel_.capture([&] { lift(current_item(kernel_, form_), "nd_slot"); })}});
        return along(kernel_, form_.axis, "if (nd_at_$a < nd_stop_$a) {\n    $batch\n}",
                     {{"batch", batch(form_.repeats, over_strip(kernel_, form_, 1, step, body))}});
    }

    std::string team_loops() {
        const std::string step = text("(", team_step(form_.axis), ")");
        const int ragged = form_.axis == 0 ? form_.lanes - 1 : 0;
        const auto strips = [&](variant strip) {
            const std::string loads =
                whole_strip(kernel_, known_, strip, step, [&](const value& item) { lift(item, "nd_slot"); });
            return inner_loop(text(strip.repeats - 1, " * ", step, " + ", strip.lanes > 1 ? ragged : 0),
                              strip.lanes < form_.lanes ? "1" : text(strip.repeats, " * ", step),
                              batch(strip.repeats * strip.lanes, loads));
        };
        variant strip = form_;
        std::string loops = along(kernel_, form_.axis, "$int nd_at_$a = nd_begin_$a;\n") + strips(strip);
        if (form_.lanes == 1 && form_.repeats > 1)
            return outer_loops(loops + last_strip(step), 0, [&](int axis) { return team_step(axis); });
        strip.repeats = 1;
        if (form_.repeats > 1) loops += strips(strip);
        strip.lanes = 1;
        strip.is_staged = false;
        if (ragged > 0) loops += strips(strip);
        return outer_loops(loops, 0, [&](int axis) { return team_step(axis); });
    }

    std::string team_trees() {
        if (form_.team.product() == 1) return {};
        kernel_.declarations +=
            text("local ", kernel_.types.name(accumulator_), " nd_shared[", form_.group.product(), "];\n");
        kernel_.shared_bytes = accumulator_.size * form_.group.product();
        std::string trees =
            rank_in_group(form_.group) + "nd_shared[nd_rank] = nd_total;\nbarrier(CLK_LOCAL_MEM_FENCE);\n";
        for (int axis = 0; axis < 3; ++axis) {
            if (form_.team[axis] == 1) continue;
            const std::string other =
                text("nd_shared[nd_rank + nd_half * ", layout::dense(form_.group).stride[axis], "]");
            trees += along(kernel_, axis, team_tree,
                           {{"half", form_.team[axis] / 2},
                            {"mask", form_.team[axis] - 1},
                            {"combine", combine_into("nd_total", other, roles_.combine)}});
        }
        return trees;
    }

    std::string teams() {
        const std::string position = for_axes(form_.axes(), "", [&](int axis) {
            if (form_.is_split[axis] == 0)
                return along(kernel_, axis, team_position, {{"divided", ""}, {"skipped", ""}});
            return along(kernel_, axis, team_position,
                         {{"divided", along(kernel_, axis, " / $parts")},
                          {"skipped", along(kernel_, axis, " + (nd_worker_$a & ($parts - 1)) * $lanes",
                                            {{"lanes", axis == 0 ? form_.lanes : 1}})}});
        });
        const std::string loops = team_loops();
        kernel_.item.clear();
        const std::string is_leader = for_axes(form_.axes(), " && ", [&](int axis) {
            return along(kernel_, axis, "nd_worker_$a < $end && (nd_worker_$a & $mask) == 0",
                         {{"mask", form_.team[axis] - 1}});
        });
        return fill(team_reduction, {{"position", position},
                                     {"type", kernel_.types.name(accumulator_)},
                                     {"identity", emit_.operand_value(roles_.identity).code},
                                     {"loops", loops},
                                     {"trees", team_trees()},
                                     {"is_leader", is_leader},
                                     {"store", store_total([&](int axis) {
                                          return text("(nd_worker_", axis_names[axis], " / ", form_.team[axis], ")");
                                      })}});
    }
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

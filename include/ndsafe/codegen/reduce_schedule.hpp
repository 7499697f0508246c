#pragma once

#include <ndsafe/codegen/axes.hpp>
#include <ndsafe/codegen/emitter.hpp>
#include <ndsafe/codegen/reduce_placement.hpp>
#include <ndsafe/codegen/strip.hpp>
#include <ndsafe/core/cold.hpp>

#include <cstddef>
#include <string>

// The kernel for one pass of a reduction. Elements are lifted to accumulators, merged in small batches, and combined
// into running totals. It is the same for every operation; reduce_placement.hpp says how the work is shared out.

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

inline constexpr const char* cell_bounds = R"(
const long nd_begin_$a = nd_cell_$a / $parts * $tile + nd_cell_$a % $parts * $part;
const long nd_stop_$a = min(min(nd_begin_$a + $part * $at_once, (nd_cell_$a / $parts + $at_once) * $tile), $elements);
)";

inline constexpr const char* cell_reduction = R"(
$bounds
const long nd_width = $width;
for (long nd_column = 0; nd_column < nd_width; ++nd_column) {
    $clear
}
$loops
$collect
)";

inline constexpr const char* collect_lanes = R"(
#pragma unroll
for (int nd_half = $half; nd_half > 0; nd_half /= 2) {
    for (int nd_column = 0; nd_column < nd_half; ++nd_column) {
        $combine
    }
}
$store
)";

inline constexpr const char* collect_tiles = R"(
for (long nd_out = nd_cell_x, nd_column = 0; nd_column < nd_width; ++nd_out) {
    $first
    for (const long nd_last = min(nd_column + $tile, nd_width); ++nd_column < nd_last;) {
        $combine
    }
    $store
}
)";

// PoCL's own prefetch does nothing.
inline constexpr const char* prefetching = R"(#if defined(__x86_64__) || defined(__aarch64__)
#define nd_prefetch(address) __builtin_prefetch(address)
#else
#define nd_prefetch(address) prefetch(address, 1)
#endif
)";

class reduction_writer {
public:
    reduction_writer(const operands& all, const target& device, const survey& known, const variant& form)
        : kernel_{all, device}, known_{known}, form_{form}, roles_{all}, accumulator_{*all[roles_.identity].of},
          source_type_{.kind = type_kind::in, .element = all[0].of, .count = form.rank} {
        adopt(kernel_, form);
        kernel_.where = "nd::reduce";
        emit_.bind_operand(roles_.source, "source", source_type_);
        emit_.bind_operand(roles_.results, "results", source_type_);
        emit_.bind_operand(roles_.partials, "partials", source_type_);
        emit_.bind_operand(roles_.identity, "identity", accumulator_);
        for (const std::size_t function : {roles_.lift, roles_.merge, roles_.combine, roles_.finish})
            if (has(function)) emit_.bind_operand(function, {}, accumulator_);
    }

    generated_kernel write() {
        const std::string body = kernel_.device.is_cpu ? cells() : teams();
        kernel_.found.operations = operations_;
        return finish_kernel(kernel_, body, false);
    }

private:
    bool has(std::size_t function) const { return kernel_.all[function].kind == operand_kind::function; }
    value accumulator(const std::string& code) const { return rvalue(accumulator_, code, false); }
    value apply(std::size_t function, const values& arguments) {
        return emit_.call(emit_.operand_value(function), arguments);
    }

    /// The lines for `total = combine(total, other)`.
    std::string combine_into(const std::string& total, const std::string& other, std::size_t function) {
        return kernel_.capture([&] {
            store(kernel_, accumulator(total), apply(function, {accumulator(total), accumulator(other)}));
        });
    }

    /// Lifts the item's element into its slot of the batch.
    void lift(const value& item, const char* slot) {
        value lifted = load(kernel_, element_within(emit_, emit_.operand_value(roles_.source), item));
        operations_ = kernel_.found.operations + 1;
        if (has(roles_.lift)) {
            std::string number = text("nd_", axis_names[form_.axes() - 1]);
            for (int axis = form_.axes() - 2; axis >= 0; --axis)
                number = along(kernel_, axis, "nd_$a + $elements * ($rest)", {{"rest", number}});
            lifted = apply(roles_.lift,
                           {lifted, rvalue(type_of<index_t>,
                                           text("(", kernel_.input(setting::base, 0).code, " + ", number, ")"), true)});
        }
        store(kernel_, accumulator(text("nd_batch[", slot, "]")), lifted);
    }

    /// Runs `loads`, which fill a batch of `count`, merges that pairwise in order, and adds it to `nd_total`.
    std::string batch(int count, const std::string& loads) {
        const std::string merge = count == 1 ? "" : kernel_.capture([&] {
            store(
                kernel_, accumulator(text("nd_batch[", count, " + nd_pair]")),
                apply(roles_.merge, {accumulator("nd_batch[2 * nd_pair]"), accumulator("nd_batch[2 * nd_pair + 1]")}));
        });
        return fill(R"(
$type nd_batch[$size];
$loads
#pragma unroll
for (int nd_pair = 0; nd_pair < $pairs; ++nd_pair) {
    $merge
}
$add
)",
                    {{"type", kernel_.types.name(accumulator_)},
                     {"size", 2 * count - 1},
                     {"loads", loads},
                     {"pairs", count - 1},
                     {"merge", merge},
                     {"add", combine_into("nd_total", text("nd_batch[", 2 * count - 2, "]"), roles_.combine)}});
    }

    /// Writes `nd_total` to the results or the partial results, at the position that `coordinate` gives for each axis.
    template <class Coordinate>
    std::string store_total(Coordinate coordinate) {
        return kernel_.capture([&] {
            const bool finishes = form_.is_last_pass && has(roles_.finish);
            const std::size_t view = form_.is_last_pass ? roles_.results : roles_.partials;
            values position;
            for (int axis = 0; axis < form_.axes(); ++axis)
                position.push_back(rvalue(type_of<index_t>, coordinate(axis), true));
            kernel_.item = position;
            const value total = finishes ? apply(roles_.finish, {accumulator("nd_total")}) : accumulator("nd_total");
            store(kernel_, element_at(emit_, emit_.operand_value(view), {.of = kernel_.all[view].of}, position), total);
        });
    }

    /// Wraps `inner` in a loop over `nd_from_` each axis, but for the innermost and those before `first_axis`.
    template <class Step>
    std::string outer_loops(std::string inner, int first_axis, Step step) {
        for (int axis = first_axis; axis < form_.axes(); ++axis)
            if (axis != form_.axis)
                inner = along(
                    kernel_, axis,
                    "for ($int nd_at_$a = nd_begin_$a; nd_at_$a < nd_stop_$a; nd_at_$a += $step) {\n    $inner\n}",
                    {{"step", step(axis)}, {"inner", inner}});
        return inner;
    }

    /// A loop along the innermost axis that runs `body` while `reach` past its position is within the tile.
    std::string inner_loop(const std::string& reach, const std::string& step, const std::string& body) {
        return along(kernel_, form_.axis, "for (; nd_at_$a + $reach < nd_stop_$a; nd_at_$a += $step) {\n    $body\n}\n",
                     {{"reach", reach}, {"step", step}, {"body", body}});
    }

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

    /// Declares an array for each scalar of an accumulator, since loops over arrays of structs vectorise badly.
    void declare_columns(const value& part) {
        constexpr index_t largest_split = 128;
        if (!part.of->is_scalar() && accumulator_.size <= largest_split) {
            for (int k = 0; k < part.of->count; ++k)
                declare_columns(part.of->kind == type_kind::structure ? member_of(kernel_, part, k)
                                                                      : lane_of(kernel_, part, text(k)));
            return;
        }
        kernel_.declarations += text(kernel_.types.name(*part.of), " nd_columns", members_.size(), "[",
                                     form_.axis == 0 ? form_.lanes : column_count(accumulator_), "];\n");
        members_.push_back(part.code);
    }

    std::string read_column(const char* name, const char* column) {
        std::string lines = text(kernel_.types.name(accumulator_), " ", name, " = {0};\n");
        for (std::size_t k = 0; k < members_.size(); ++k)
            lines += text(name, members_[k], " = nd_columns", k, "[", column, "];\n");
        return lines;
    }

    std::string write_column(const std::string& name) {
        std::string lines;
        for (std::size_t k = 0; k < members_.size(); ++k)
            lines += text("nd_columns", k, "[nd_column] = ", name, members_[k], ";\n");
        return lines;
    }

    /// Asks for the cache lines that a later batch will read, and for one vector to hold all the lanes.
    std::string row_hints(int repeats) {
        std::string fetches;
        for (std::size_t view = 0; view < roles_.results && repeats > 1; ++view) {
            if (!is_stageable(kernel_.all[view], known_.views[view])) continue;
            const std::string offset =
                offset_in_view(kernel_, view, own_position(kernel_, current_item(kernel_, form_)));
            fetches += text("nd_prefetch((global const char*)(", pointer_to(kernel_, view), " + (", offset, ")) + ",
                            tuning::prefetch_bytes, ");\n");
        }
        if (form_.lanes == 1) return {};
        kernel_.types.require(prefetching);
        return (fetches.empty() ? "" : over_strip(kernel_, form_, 1, text(form_.lanes), fetches)) +
               text("#pragma clang loop vectorize_width(", form_.lanes, ") interleave_count(1)");
    }

    /// Adds `repeats` elements to each of `width` columns.
    std::string add_to_columns(int repeats, const std::string& width) {
        variant strip = form_;
        strip.repeats = repeats;
        const std::string body = kernel_.capture([&] { lift(current_item(kernel_, form_), "nd_slot"); });
        return fill(R"(
$hints
for (long nd_column = 0, nd_row_x = $x; nd_column < $width; ++nd_column) {
    const long nd_at_x = nd_row_x + nd_column;
    $read
    $batch
    $write
}
)",
                    {{"x", form_.axis == 0 ? "nd_at_x" : "nd_begin_x"},
                     {"hints", form_.axis == 0 ? row_hints(repeats) : ""},
                     {"width", width},
                     {"read", read_column("nd_total", "nd_column")},
                     {"batch", batch(repeats, over_strip(kernel_, strip, 1, text(form_.lanes), body))},
                     {"write", write_column("nd_total")}});
    }

    std::string cell_loops() {
        if (form_.axis < 0) return add_to_columns(1, "nd_width");
        const bool is_along_x = form_.axis == 0;
        const int reach = form_.repeats * form_.lanes;
        std::string loops = along(kernel_, form_.axis, "$int nd_at_$a = nd_begin_$a;\n");
        if (form_.repeats > 1)
            loops += inner_loop(text(reach - 1), text(reach), add_to_columns(form_.repeats, "nd_width"));
        loops += inner_loop("0", text(form_.lanes),
                            add_to_columns(1, is_along_x ? "min(nd_width, nd_stop_x - nd_row_x)" : "nd_width"));
        return outer_loops(loops, 1, [](int) { return "1"; });
    }

    std::string collect_columns() {
        kernel_.item.clear();
        const bool is_along_x = form_.axis == 0;
        const std::string store = store_total(
            [&](int axis) { return axis == 0 && !is_along_x ? "nd_out" : text("nd_cell_", axis_names[axis]); });
        const std::string add = read_column("nd_other", is_along_x ? "nd_column + nd_half" : "nd_column") +
                                combine_into("nd_total", "nd_other", roles_.combine);
        const std::string read = read_column("nd_total", "nd_column");
        if (!is_along_x)
            return fill(
                collect_tiles,
                {{"first", read}, {"tile", kernel_.input(setting::tile, 0).code}, {"combine", add}, {"store", store}});
        return fill(collect_lanes, {{"half", form_.lanes / 2},
                                    {"combine", read + add + write_column("nd_total")},
                                    {"store", read_column("nd_total", "0") + store}});
    }

    std::string cells() {
        declare_columns(accumulator(""));
        const std::string loops = cell_loops();
        std::string cell =
            fill(cell_reduction, {{"bounds", each_axis(kernel_, form_, "", cell_bounds)},
                                  {"width", form_.axis == 0 ? text(form_.lanes) : "nd_stop_x - nd_begin_x"},
                                  {"clear", write_column(emit_.operand_value(roles_.identity).code)},
                                  {"loops", loops},
                                  {"collect", collect_columns()}});
        for (int axis = 0; axis < form_.axes(); ++axis)
            cell = along(
                kernel_, axis,
                "for (long nd_cell_$a = nd_from_$a; nd_cell_$a < nd_to_$a; nd_cell_$a += $at_once) {\n    $cell\n}",
                {{"cell", cell}});
        return chunk_bounds(kernel_, form_) + cell;
    }

    builder kernel_;
    emitter emit_{kernel_};
    const survey& known_;
    const variant& form_;
    const reduction_roles roles_;
    const type& accumulator_;
    const type source_type_;
    std::vector<std::string> members_; // the path to each part of an accumulator that has its own columns
    index_t operations_ = 0;           // for one element
};

inline generated_kernel generate_reduction(const operands& all, const target& device, const survey& known,
                                           const variant& form) {
    return reduction_writer{all, device, known, form}.write();
}

inline constexpr schedule reduce_schedule{place_reduction, generate_reduction};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/kernels/parts/interior.hpp>
#include <ndsafe/kernels/parts/strip.hpp>
#include <ndsafe/kernels/reduce/cell_placement.hpp>
#include <ndsafe/kernels/reduce/writer.hpp>

#include <cstddef>
#include <string>

// A reduction on a CPU. A work-item runs a few *cells*, which are tiles or parts of one. It keeps a row of
// accumulators, called columns, so that its loops vectorise.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* whole_cell_bounds = R"(
const long nd_begin_$a = $origin(nd_cell_$a * $tile), nd_stop_$a = min(nd_begin_$a + $tile * $at_once, $elements);
)";

inline constexpr const char* split_cell_bounds = R"(
const long nd_begin_$a = $origin(nd_cell_$a / $parts * $tile) + nd_cell_$a % $parts * $part;
const long nd_stop_$a = min(min(nd_begin_$a + $part, $origin(nd_cell_$a / $parts + 1) * $tile), $elements);
)";

inline constexpr const char* column_loop = R"(
$hint
for (long nd_k = 0, nd_first_x = $x; nd_k < $count; ++nd_k) {
    const long nd_at_x = nd_first_x + nd_k, nd_column = $column + nd_k;
    $read
    $batch
    $write
}
)";

// A row of any width has one loop for its interior, and one for the edge on either side.
inline constexpr const char* columns_with_edges = R"(
{
    const long nd_row_from = $x, nd_row_to = nd_row_from + nd_width;
    long nd_fast_from, nd_fast_to;
    $narrow
    $fast
    #pragma unroll 1
    for (int nd_side = 0; nd_side < 2; ++nd_side) {
        const long nd_edge_from = nd_side == 0 ? nd_row_from : nd_fast_to;
        const long nd_edge_to = nd_side == 0 ? nd_fast_from : nd_row_to;
        $checked
    }
}
)";

/// What the two ways of laying columns over a cell have in common.
class cell_writer : protected reduction_writer {
protected:
    cell_writer(const ir::program& lowered, const operands& all, const target& device, const cell_form& form,
                index_t columns)
        : reduction_writer{lowered, all, device, form, {}}, form_{form} {
        declare_columns(lifted_, "", columns);
    }

    std::string read_column(const char* name, const char* column, bool widens = true) {
        std::string lines = text(kernel_.types.name(widens ? accumulator_ : lifted_), " ", name, " = {0};\n");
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

    std::string clear_columns(const std::string& count) {
        return fill("for (long nd_column = 0; nd_column < $count; ++nd_column) {\n    $clear\n}",
                    {{"count", count}, {"clear", write_column(identity())}});
    }

    /// Neighbours along x, and their columns.
    struct run {
        std::string x;
        std::string column;
        int lanes;               // or 0 for all `nd_width`
        bool steps_back = false; // the first `nd_old` count for nothing
        std::string count = lanes > 0 ? text(lanes) : "nd_width";
    };

    /// Adds `repeats` elements, `step` apart, to each column of a run.
    std::string add_to_columns(const run& along_x, int repeats, int step) {
        const strip_shape strip{{.repeats = repeats, .axis = form_.axis}, text(step)};
        if (!kernel_.has_edge() || along_x.steps_back) return loop_over_columns(along_x, strip, false);
        std::string is_inside = "true";
        for (int axis = 1; axis < form_.axes(); ++axis)
            is_inside += " && " + is_in_interior(kernel_, axis, "nd_at_$a", strip.last(axis));
        if (along_x.lanes > 0) {
            const int reach = along_x.lanes - 1 + (form_.axis == 0 ? (repeats - 1) * step : 0);
            is_inside += " && " + is_in_interior(kernel_, 0, along_x.x, text(along_x.x, " + ", reach));
            const std::string fast = loop_over_columns(along_x, strip, true);
            return interior_or_edge(is_inside, fast, loop_over_columns(along_x, strip, false));
        }
        const auto part = [&](const char* from, const char* to, bool is_interior) {
            const run within{.x = from,
                             .column = text(along_x.column, " + (", from, " - nd_row_from)"),
                             .lanes = 0,
                             .count = text(to, " - ", from)};
            return loop_over_columns(within, strip, is_interior);
        };
        return fill(columns_with_edges, {{"x", along_x.x},
                                         {"narrow", narrow_to_interior(kernel_, 0, is_inside)},
                                         {"fast", part("nd_fast_from", "nd_fast_to", true)},
                                         {"checked", part("nd_edge_from", "nd_edge_to", false)}});
    }

    /// The kernel that runs `declarations`, and then `cell` for each of a work-item's cells.
    generated_kernel for_each_cell(const std::string& declarations, std::string cell) {
        cell.insert(0, for_axes(form_.axes(), "", [&](int axis) {
                        return along(kernel_, axis, form_.is_split[axis] ? split_cell_bounds : whole_cell_bounds,
                                     {{"origin", origin(axis)}});
                    }));
        for (int axis = 0; axis < form_.axes(); ++axis)
            cell = along(
                kernel_, axis,
                "for (long nd_cell_$a = nd_from_$a; nd_cell_$a < nd_to_$a; nd_cell_$a += $at_once) {\n    $cell\n}",
                {{"cell", cell}});
        return finish_kernel(kernel_, chunk_bounds(kernel_) + declarations + cell);
    }

    const cell_form& form_;

private:
    std::string loop_over_columns(const run& along_x, const strip_shape& strip, bool is_interior) {
        const batch_shape shape{.rows = strip.repeats, .is_total_lifted = has_narrow_sums()};
        std::string body = lift(slot_in(shape), is_interior);
        if (along_x.steps_back) {
            const std::string clear = text("if (nd_k < nd_old) nd_batch[0] = ", identity(), ";\n");
            body = form_.has_effects ? clear + braced("else", body) : body + clear;
        }
        return fill(column_loop, {{"hint", along_x.lanes > 0 && along_x.lanes % 2 == 0
                                               ? text("#pragma clang loop vectorize_width(",
                                                      along_x.lanes & -along_x.lanes, ") interleave_count(1)")
                                               : ""},
                                  {"x", along_x.x},
                                  {"count", along_x.count},
                                  {"column", along_x.column},
                                  {"read", read_column("nd_total", "nd_column", false)},
                                  {"batch", batch(shape, over_strip(kernel_, strip, 1, body))},
                                  {"write", write_column("nd_total")}});
    }

    /// Declares an array for each scalar of an accumulator, since loops over arrays of structs vectorise badly.
    void declare_columns(const type& part, const std::string& path, index_t columns) {
        constexpr index_t largest_split = 128;
        if (part.is_scalar() || accumulator_.size > largest_split) {
            kernel_.declare(text(kernel_.types.name(part), " nd_columns", members_.size(), "[", columns, "];"));
            members_.push_back(path);
            return;
        }
        for (int k = 0; k < part.count; ++k) {
            const bool is_member = part.kind == type_kind::structure;
            declare_columns(is_member ? *part.fields[k].of : *part.element,
                            is_member ? text(path, ".", kernel_.types.member_name(part, k)) : text(path, ".s[", k, "]"),
                            columns);
        }
    }

    lean_vector<std::string> members_; // the path to each part of an accumulator that has its own columns
};

inline traits traits_of(const cell_form& form) {
    const bool rows = form.axis == 0, columns = !rows;
    return {{"row cells", rows},
            {"row cells on a folded grid", rows && form.axes() > grid_rank},
            {"column cells on a folded grid", columns && form.axes() > grid_rank},
            {"column cells beyond z", form.axis >= grid_rank},
            {"row cells of one batch", rows && form.lanes == 1},
            {"row cells of channels", rows && form.channels > 1},
            {"row cells that leave partial results", rows && !form.is_last_pass},
            {"row cells of shuffled numbers", rows && form.is_shuffled},
            {"row cells with a broadcast", rows && form.has_broadcast},
            {"row cells that write as they read", rows && form.has_effects},
            {"column cells", columns},
            {"column cells that write as they read", columns && form.has_effects},
            {"column cells with a broadcast", columns && form.has_broadcast},
            {"column cells of one row", form.axis < 0},
            {"column cells in vectors", columns && form.lanes > 1},
            {"column cells one wide", form.is_one_wide},
            {"column cells along z", form.axis == 2},
            {"column cells that leave partial results", columns && !form.is_last_pass}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

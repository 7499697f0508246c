#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/scan/step_writer.hpp>
#include <ndsafe/range/plan.hpp>

#include <algorithm>
#include <string>

// A scan in which a work-item walks along whole lines. A CPU's takes several side by side, so that the loop vectorises.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

struct walk_form : base_form {
    int axis = 0;
    index_t columns = 1;     // the most lines side by side
    bool has_blocks = false; // an accumulator takes only a part of a line, and is then added to a carry

    bool operator==(const walk_form&) const = default;
};

/// Along the axis of the lines, the shape's tile is the most elements that one accumulator may take.
inline placement place_walk(const situation& s) {
    const shape_t& extent = s.shape.range.extent;
    const int axis = value_at<int>(s.all, scan_roles{s.all}.axis);
    walk_form form{{.rank = s.shape.range.rank, .has_aliases = s.has_aliases}, axis};
    form.has_blocks = s.shape.tile[axis] < extent[axis];

    shape_t chunk = shape_t::all(1), group = shape_t::all(1);
    chunk[axis] = extent[axis];
    if (s.limits.is_cpu) {
        if (axis > 0) {
            form.columns = std::max<index_t>(tuning::column_bytes / s.all[steps_of(s.all).identity].of->size / 2, 1);
            const index_t to_fill_cores = divide_up(s.limits.compute_units, extent.product(1) / extent[axis]);
            chunk[0] = std::min(round_up(divide_up(extent[0], to_fill_cores), tuning::vector_items), form.columns);
        }
        const index_t width = chunk[0];
        chunk = chunk_of(extent, items_per_chunk(s, extent.product()), chunk);
        chunk[0] = width;
    } else if (const int across = axis == 0 ? 1 : 0; across < form.rank) {
        const group_bounds bounds = group_bounds_of(s.limits);
        group[across] = std::min({tuning::warp, bounds.total, bounds.per_axis[across]});
    }
    placement result{variant{form}, {form.rank, count_groups(extent, chunk), group}, chunk};
    result.numbers[setting::chunk] = chunk;
    result.numbers[setting::tile] = s.shape.tile;
    result.numbers[setting::end] = result.positions.end = extent;
    return result;
}

inline constexpr const char* walking_lines = R"(
$type nd_totals[$columns], nd_carries[$columns];
for (int nd_column = 0; nd_column < $width; ++nd_column) nd_totals[nd_column] = nd_carries[nd_column] = $identity;
for (long nd_block = 0; nd_block < $end; nd_block += $tile) {
    for (long nd_$a = nd_block; nd_$a < min(nd_block + $tile, $end); ++nd_$a) {
        for (int nd_column = 0; nd_column < $width; ++nd_column) {
            $position
            $type nd_total = nd_totals[nd_column];
            $element nd_read;
            $result nd_result;
            $step
            nd_totals[nd_column] = nd_total;
        }
    }
    $end_block
}
)";

inline constexpr const char* ending_block = R"(
for (int nd_column = 0; nd_column < $width; ++nd_column) {
    $add_to_carry
    nd_totals[nd_column] = $identity;
}
)";

class walk_writer : step_writer {
public:
    walk_writer(const ir::program& lowered, const operands& all, const target& device, const walk_form& form)
        : step_writer{lowered, all, device, addressing_of(form)}, form_{form} {}

    generated_kernel write_all() {
        const combination totals = accumulators();
        const bool is_across = form_.axis > 0;
        const char* const width = is_across ? "(int)(nd_to_x - nd_from_x)" : "1";
        const std::string carry = form_.has_blocks ? "nd_carries[nd_column]" : "";
        const std::string reading = read("nd_read"), step = scan_step("nd_read", "nd_result", carry);
        const std::string end_block =
            !form_.has_blocks
                ? ""
                : fill(ending_block, {{"width", width},
                                      {"add_to_carry", totals.combine(carry, carry, "nd_totals[nd_column]")},
                                      {"identity", totals.identity}});
        std::string lines = along(kernel_, form_.axis, walking_lines,
                                  {{"type", totals.type},
                                   {"identity", totals.identity},
                                   {"element", element_type()},
                                   {"result", result_type()},
                                   {"columns", form_.columns},
                                   {"width", width},
                                   {"position", is_across ? "const long nd_x = nd_from_x + nd_column;" : ""},
                                   {"step", reading + step + write("nd_result")},
                                   {"end_block", end_block}});
        kernel_.stack.add_variable(*kernel_.all[steps_of(kernel_.all).identity].of, 2 * form_.columns);
        for (int axis = 1; axis < form_.rank; ++axis)
            if (axis != form_.axis)
                lines = braced(along(kernel_, axis, "for (long nd_$a = nd_from_$a; nd_$a < nd_to_$a; ++nd_$a)"), lines);
        return finish_kernel(kernel_, chunk_bounds(kernel_) + lines);
    }

private:
    const walk_form& form_;
};

inline generated_kernel write_kernel(const walk_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return walk_writer{lowered, all, device, form}.write_all();
}

inline traits traits_of(const walk_form& form) {
    return {{"a walk along rows", form.axis == 0},
            {"a walk along columns", form.axis > 0},
            {"a walk in blocks", form.has_blocks},
            {"a walk in place", form.has_aliases}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

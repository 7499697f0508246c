#pragma once

#include <ndsafe/codegen/reduce/writer.hpp>
#include <ndsafe/codegen/strip.hpp>
#include <ndsafe/core/cold.hpp>

#include <cstddef>
#include <string>
#include <vector>

// A reduction on a CPU. A work-item runs a few *cells*, which are tiles or parts of one, with a row of accumulators.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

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

class cell_writer : reduction_writer {
public:
    using reduction_writer::reduction_writer;

    generated_kernel write() { return finish(cells()); }

private:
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
            const std::string address = own_address(kernel_, view, current_item(kernel_, form_));
            fetches += text("nd_prefetch((global const char*)(", address, ") + ", tuning::prefetch_bytes, ");\n");
        }
        if (form_.lanes == 1) return {};
        kernel_.types.require(prefetching);
        return (fetches.empty() ? "" : over_strip(kernel_, {form_, text(form_.lanes)}, 1, fetches)) +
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
                     {"batch", batch({.rows = repeats}, over_strip(kernel_, {strip, text(form_.lanes)}, 1, body))},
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
        for (int axis = 1; axis < form_.axes(); ++axis)
            if (axis != form_.axis) loops = loop_along(axis, "1", loops);
        return loops;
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

    std::vector<std::string> members_; // the path to each part of an accumulator that has its own columns
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

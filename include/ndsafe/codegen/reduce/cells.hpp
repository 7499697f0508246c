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

inline constexpr const char* whole_cell_bounds = R"(
const long nd_begin_$a = nd_cell_$a * $tile, nd_stop_$a = min(nd_begin_$a + $tile * $at_once, $elements);
)";

inline constexpr const char* split_cell_bounds = R"(
const long nd_begin_$a = nd_cell_$a / $parts * $tile + nd_cell_$a % $parts * $part;
const long nd_stop_$a = min(min(nd_begin_$a + $part, (nd_cell_$a / $parts + 1) * $tile), $elements);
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

inline constexpr const char* collect_single_columns = R"(
for (long nd_column = 0, nd_out = nd_cell_x; nd_column < nd_width; ++nd_column, ++nd_out) {
    $first
    $store
}
)";

inline constexpr const char* column_loop = R"(
$hints
for (long nd_column = $from, nd_row_x = $x; nd_column < $to; ++nd_column) {
    const long nd_at_x = nd_row_x + nd_column;
    $read
    $batch
    $write
}
)";

// Whole cache lines of columns, each after asking for those of a later batch, and then the rest.
inline constexpr const char* column_blocks = R"(
long nd_block = 0;
for (; nd_block + $lanes <= nd_width; nd_block += $lanes) {
    const long nd_at_x = nd_begin_x + nd_block;
    $prefetches
    $whole
}
if (nd_block < nd_width) {
    {
        const long nd_at_x = nd_begin_x + nd_block;
        $prefetches
    }
    {
        const long nd_at_x = nd_stop_x - 1;
        $prefetches
    }
    $rest
}
)";

// PoCL's own prefetch does nothing. What is read next lies some rows further on, unless those are very far apart.
inline constexpr const char* prefetching = R"(#if defined(__x86_64__) || defined(__aarch64__)
#define nd_prefetch(address) __builtin_prefetch(address)
#else
#define nd_prefetch(address) prefetch(address, 1)
#endif

long nd_lookahead(long pitch, long rows, long along_row) {
    const long size = max(pitch, -pitch);
    return size == 0 || size * rows > $band ? along_row : pitch * max(rows, $least / size + 1);
}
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

    /// Declares, for each view that is read in order, how many bytes ahead to ask for its cache lines.
    std::string declare_lookaheads() {
        std::string lines;
        const int axis = std::max(form_.axis, 1);
        for (std::size_t view = 0; view < roles_.results && form_.is_staged; ++view) {
            const operand& source = kernel_.all[view];
            if (!is_stageable(source, known_.views[view])) continue;
            prefetched_.push_back(view);
            kernel_.types.require(
                fill(prefetching, {{"band", tuning::prefetch_band_bytes}, {"least", tuning::prefetch_bytes}}));
            const std::string pitch =
                axis < form_.axes()
                    ? kernel_.input(view, argument::source::stride, text("stride_", axis_names[axis]), axis).code
                    : "0";
            const std::string rows = form_.axis > 0 || form_.axes() == 1
                                         ? text(form_.repeats)
                                         : along(kernel_, 1, "$tile < $few ? $tile : 1", {{"few", tuning::x_few_rows}});
            const index_t along_row =
                (fixed_stride(source) < 0 ? -1 : 1) * (form_.axis > 0 ? tuning::x_ahead_x : tuning::prefetch_bytes);
            lines += text("const long nd_ahead", view, " = nd_lookahead(", pitch, " * ", source.of->size, ", ", rows,
                          ", ", along_row, ");\n");
        }
        return lines;
    }

    index_t elements_per_line() const {
        index_t pitch = 1;
        for (const std::size_t view : prefetched_)
            pitch = std::max(pitch, kernel_.all[view].of->size * std::abs(fixed_stride(kernel_.all[view])));
        return power_of_two_below(tuning::cache_line / pitch);
    }

    /// Asks for the cache lines that will be read later in place of those of a strip.
    std::string prefetches(int repeats, index_t step) {
        std::string fetches;
        for (const std::size_t view : prefetched_)
            fetches += text("nd_prefetch((global const char*)(",
                            own_address(kernel_, view, current_item(kernel_, form_)), ") + nd_ahead", view, ");\n");
        strip_shape strip{form_, text(step)};
        strip.form.repeats = repeats;
        return fetches.empty() ? fetches : over_strip(kernel_, strip, 1, fetches);
    }

    struct column_range {
        std::string from = "0", to = "nd_width";
        std::string x = "nd_begin_x"; // of column 0
        bool is_partial = false;      // it may be shorter than a vector
        bool steps_back = false;      // the columns before `nd_old` count for nothing
    };

    /// Adds `repeats` elements to each of some columns.
    std::string add_to_columns(int repeats, const column_range& range) {
        strip_shape strip{form_, text(form_.axis == 0 ? form_.lanes : 1)};
        strip.form.repeats = repeats;
        const batch_shape shape{repeats};
        const std::string body = kernel_.capture([&] {
            lift(current_item(kernel_, form_), slot_in(shape));
            if (range.steps_back)
                kernel_.line("if (nd_column < nd_old) nd_batch[0] = ", emit_.operand_value(roles_.identity).code, ";");
        });
        const std::string hint = text("#pragma clang loop vectorize_width(",
                                      range.is_partial ? std::min<index_t>(form_.lanes, tuning::x_rest) : form_.lanes,
                                      ") interleave_count(1)", range.is_partial ? " vectorize_predicate(enable)" : "");
        return fill(column_loop, {{"x", range.x},
                                  {"hints", form_.lanes > 1 ? hint : ""},
                                  {"from", range.from},
                                  {"to", range.to},
                                  {"read", read_column("nd_total", "nd_column")},
                                  {"batch", batch(shape, over_strip(kernel_, strip, 1, body))},
                                  {"write", write_column("nd_total")}});
    }

    /// The loop that adds `repeats` strips along a row, or `repeats` rows, at a time.
    std::string add_loop(int repeats) {
        if (form_.axis == 0) {
            const index_t reach = index_t{repeats} * form_.lanes, line = elements_per_line();
            return inner_loop(text(reach - 1), text(reach),
                              (reach >= line || repeats == form_.repeats
                                   ? prefetches(static_cast<int>(divide_up(reach, line)), line)
                                   : "") +
                                  add_to_columns(repeats, {.x = "nd_at_x"}));
        }
        if (form_.lanes == 1) return inner_loop(text(repeats - 1), text(repeats), add_to_columns(repeats, {}));
        return inner_loop(
            text(repeats - 1), text(repeats),
            fill(column_blocks, {{"lanes", form_.lanes},
                                 {"prefetches", prefetches(repeats, 1)},
                                 {"whole", add_to_columns(repeats, {"nd_block", text("nd_block + ", form_.lanes)})},
                                 {"rest", add_to_columns(repeats, {.from = "nd_block", .is_partial = true})}}));
    }

    std::string cell_loops() {
        if (form_.axis < 0) return add_to_columns(1, {});
        std::string loops = along(kernel_, form_.axis, "$int nd_at_$a = nd_begin_$a;\n");
        if (form_.repeats > 1) loops += add_loop(form_.repeats);
        loops += add_loop(1);
        // The last lanes of a row step back, so that they are still a whole vector.
        if (form_.axis == 0 && form_.lanes > 1)
            loops += fill("if (nd_at_x < nd_stop_x) {\n    const int nd_old = nd_at_x - (nd_stop_x - nd_width);\n    "
                          "$prefetches\n    $add\n}\n",
                          {{"prefetches", prefetches(1, 1)},
                           {"add", add_to_columns(1, {.x = "nd_stop_x - nd_width", .steps_back = true})}});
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
                form_.tile_width == 1 ? collect_single_columns : collect_tiles,
                {{"first", read}, {"tile", kernel_.input(setting::tile, 0).code}, {"combine", add}, {"store", store}});
        return fill(collect_lanes, {{"half", form_.lanes / 2},
                                    {"combine", read + add + write_column("nd_total")},
                                    {"store", read_column("nd_total", "0") + store}});
    }

    std::string cells() {
        declare_columns(accumulator(""));
        const std::string lookaheads = declare_lookaheads(), loops = cell_loops();
        std::string cell =
            fill(cell_reduction, {{"bounds", for_axes(form_.axes(), "",
                                                      [&](int axis) {
                                                          return along(kernel_, axis,
                                                                       form_.is_split[axis] != 0 ? split_cell_bounds
                                                                                                 : whole_cell_bounds);
                                                      })},
                                  {"width", form_.axis == 0 ? text(form_.lanes) : "nd_stop_x - nd_begin_x"},

                                  {"clear", write_column(emit_.operand_value(roles_.identity).code)},
                                  {"loops", loops},
                                  {"collect", collect_columns()}});
        for (int axis = 0; axis < form_.axes(); ++axis)
            cell = along(
                kernel_, axis,
                "for (long nd_cell_$a = nd_from_$a; nd_cell_$a < nd_to_$a; nd_cell_$a += $at_once) {\n    $cell\n}",
                {{"cell", cell}});
        return chunk_bounds(kernel_, form_) + lookaheads + cell;
    }

    std::vector<std::size_t> prefetched_;
    std::vector<std::string> members_; // the path to each part of an accumulator that has its own columns
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

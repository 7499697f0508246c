#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/item_writer.hpp>
#include <ndsafe/kernels/parts/streaming.hpp>
#include <ndsafe/kernels/parts/strip.hpp>
#include <ndsafe/kernels/transpose/cached_blocks.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <string>

// An item kernel on a CPU. A work-item runs a chunk of rows: the interior of each as a loop that vectorises, then the
// rest.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* row_prefetch = R"(
if ((nd_row_to - nd_row_from) * $size <= $most)
    for (long nd_k = 0; nd_k < (nd_row_to - nd_row_from) * $size + $line - 1; nd_k += $line)
        nd_prefetch((global const char*)($lowest) + nd_k);
)";

class chunk_writer : item_writer {
public:
    using item_writer::item_writer;

    generated_kernel write() {
        const bool has_blocks = form_.block.crossed != 0;
        return finish_kernel(kernel_, has_blocks ? block() : chunk_bounds(kernel_) + rows());
    }

private:
    /// A row that joins several axes runs on past the end of x, which a blind kernel cannot tell.
    std::string block() {
        std::string before = block_bounds(kernel_, form_.block), after;
        for (int axis = 1; axis < form_.rank; ++axis)
            before += along(kernel_, axis,
                            axis < form_.block.row_axes ? "const long nd_to_$a = nd_from_$a + 1;\n"
                                                        : "const long nd_to_$a = nd_from_$a + nd_size_$a;\n");
        for (std::size_t view = 0; view < kernel_.all.size(); ++view) {
            if (!form_.block.holds(view)) continue;
            cached_block held{kernel_, form_, view, known_.views[view]};
            if (known_.views[view].is_read) before += held.move(true);
            if (known_.views[view].is_written) after += held.move(false);
        }
        return text(before, rows(), "\n", after);
    }

    std::string rows() {
        const bool streams = form_.streamed != no_operand;
        const std::string fast =
            streams ? streamed_run()
                    : along(kernel_, run_axis(),
                            "for (long nd_$a = nd_fast_from; nd_$a < nd_fast_to; ++nd_$a) {\n    $body\n}",
                            {{"body", step_of_run(true)}});
        const bool has_edges = kernel_.has_edge();

        std::string row = fill(R"(
$span
$prefetch
long nd_fast_from = nd_row_from, nd_fast_to = nd_row_to;
$narrow
$fast
$rest
)",
                               {{"span", own_items()},
                                {"prefetch", rows_ahead()},
                                {"narrow", has_edges ? narrow_to_interior() : ""},
                                {"fast", fast},
                                {"rest", has_edges || streams ? rest_of_row() : ""}});
        for (int axis = run_axis() + 1; axis < form_.axes(); ++axis)
            row = along(kernel_, axis, "for (long nd_$a = nd_from_$a; nd_$a < nd_to_$a; ++nd_$a) {\n    $row\n}",
                        {{"row", row}});
        return row;
    }

    /// Rows of a few channels are unrolled, and the loop along y is the one that vectorises.
    int run_axis() const { return form_.channels > 1 ? 1 : 0; }

    std::string step_of_run(bool is_interior) {
        if (run_axis() == 0) return item_body(is_interior);
        return fill("#pragma unroll\nfor (long nd_x = 0; nd_x < $channels; ++nd_x) {\n    $body\n}",
                    {{"channels", form_.channels}, {"body", item_body(is_interior)}});
    }

    /// Declares which items of a row are this chunk's own.
    std::string own_items() {
        if (form_.block.crossed != 0)
            return text(row_span(kernel_, form_, "nd_$a"), "\nconst long nd_row_from = nd_from_x + min(",
                        own_start(kernel_, form_.block), ", nd_tail), nd_row_to = nd_from_x + nd_tail;");
        if (run_axis() == 1) return "const long nd_row_from = nd_from_y, nd_row_to = nd_to_y;";
        return text("const long nd_row_from = nd_from_x, nd_row_to = ",
                    form_.row_width > 0 ? text("nd_from_x + ", form_.row_width) : "nd_to_x", ";");
    }

    /// Hardware foresees neither the short rows of a block, nor rows that run backwards but follow each other forwards.
    std::string rows_ahead() {
        const block_form& block = form_.block;
        const bool has_blocks = block.crossed != 0;
        const int next = has_blocks && (block.row_axes > 1 || block.extent[1] == 1) ? 2 : 1;
        if (next >= form_.axes() || next < block.row_axes || form_.row_width > 0) return {};
        std::string lines;
        for (std::size_t view = 0; view < known_.views.size(); ++view) {
            const operand& part = kernel_.all[view];
            const index_t stride = fixed_stride(part);
            if (!is_stageable(part, known_.views[view]) || !known_.views[view].is_read || block.holds(view) ||
                !(stride == -1 || (stride == 1 && has_blocks)))
                continue;
            kernel_.types.require(prefetching);
            const std::string lowest = address_at(kernel_, view, [&](int axis) {
                if (axis == 0) return std::string{stride < 0 ? "(nd_row_to - 1)" : "nd_row_from"};
                return axis == next ? text("(nd_$a + ", tuning::prefetch_rows, ")") : "nd_$a";
            });
            lines += fill(row_prefetch, {{"size", part.of->size},
                                         {"most", tuning::prefetch_bytes},
                                         {"line", tuning::cache_line},
                                         {"lowest", lowest}});
        }
        return lines;
    }

    /// A line that is put together from narrower vectors stalls its store. But gathers, which wide elements a few apart
    /// also become, are slower in vectors than singly.
    std::string line_pragma(index_t count) const {
        bool is_plain = is_light(known_), has_gaps = false;
        for (std::size_t view = 0; view < kernel_.all.size(); ++view) {
            const operand& part = kernel_.all[view];
            if (!known_.views[view].is_used() || form_.block.holds(view)) continue;
            is_plain &=
                is_stageable(part, known_.views[view]) && std::abs(fixed_stride(part)) == 1 && part.of->is_scalar();
            has_gaps |= fixed_stride(part) > 1 && !is_below_word(*part.of);
        }
        if (has_gaps) return "#pragma clang loop vectorize(disable)";
        return is_plain ? text("#pragma clang loop vectorize_width(", count, ")") : "";
    }

    std::string narrow_to_interior() {
        std::string is_edge_row =
            run_axis() == 0 ? "false" : along(kernel_, 0, "$interior_first > 0 || $interior_end < $end");
        is_edge_row += each_axis(kernel_, "", " || nd_$a < $interior_first || nd_$a >= $interior_end", run_axis() + 1);
        return along(kernel_, run_axis(), R"(
nd_fast_from = clamp($interior_first, nd_row_from, nd_row_to);
nd_fast_to = clamp($interior_end, nd_fast_from, nd_row_to);
if ($is_edge_row) nd_fast_to = nd_fast_from;
)",
                     {{"is_edge_row", is_edge_row}});
    }

    std::string rest_of_row() {
        return along(kernel_, run_axis(), R"(
for (long nd_k = nd_row_from; nd_k < nd_row_to - (nd_fast_to - nd_fast_from); ++nd_k) {
    const long nd_$a = nd_k < nd_fast_from ? nd_k : nd_k + (nd_fast_to - nd_fast_from);
    $body
}
)",
                     {{"body", step_of_run(false)}});
    }

    /// Runs whole cache lines of the streamed view. Writing them past the cache saves reading them first.
    std::string streamed_run() {
        static_assert(tuning::block_thin_side * tuning::cache_line < tuning::streamed_row_bytes,
                      "channels never stream");
        const std::size_t view = form_.streamed;
        const type& element = *kernel_.all[view].of;
        const index_t count =
            std::max(tuning::vector_items, tuning::cache_line / word_bytes(element.size, tuning::cache_line));
        const std::string address = own_address(kernel_, view);
        kernel_.types.require(streaming_store);
        kernel_.stand_ins[view] = "nd_lines.s[nd_lane]";
        const std::string body = item_body(true);
        kernel_.stand_ins[view].clear();
        return fill(R"(
for (; nd_fast_from < nd_fast_to; ++nd_fast_from) {
    const long nd_x = nd_fast_from;
    if ((size_t)($address) % $line == 0) break;
}
nd_fast_to -= (nd_fast_to - nd_fast_from) % $count;
for (long nd_run = nd_fast_from; nd_run < nd_fast_to; nd_run += $count) {
    $pack nd_lines;
    $vectorise
    for (int nd_lane = 0; nd_lane < $count; ++nd_lane) {
        const long nd_x = nd_run + nd_lane;
        $body
    }
    const long nd_x = nd_run;
    #pragma unroll
    for (int nd_k = 0; nd_k < $lines; ++nd_k) nd_stream(nd_lines.words[nd_k], (global uint16*)($address) + nd_k);
}
)",
                    {{"address", address},
                     {"line", tuning::cache_line},
                     {"count", count},
                     {"vectorise", line_pragma(count)},
                     {"lines", count * element.size / tuning::cache_line},
                     {"pack", pack_type(kernel_, element, count, tuning::cache_line)},
                     {"body", body}});
    }
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/codegen/items/cached_blocks.hpp>
#include <ndsafe/codegen/items/writer.hpp>
#include <ndsafe/codegen/streaming.hpp>
#include <ndsafe/codegen/strip.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/core/cold.hpp>

#include <algorithm>
#include <cstddef>
#include <string>

// An item kernel on a CPU. A work-item runs a chunk of rows: the interior of each as a loop that vectorises, then the
// rest.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

class chunk_writer : item_writer {
public:
    using item_writer::item_writer;

    generated_kernel write() {
        const bool has_blocks = form_.block.crossed != 0;
        return finish_kernel(kernel_, has_blocks ? block() : chunk_bounds(kernel_, form_) + rows(), form_.has_aliases);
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
        kernel_.is_interior = true;
        const bool streams = form_.streamed != no_operand;
        const std::string fast = streams
                                     ? streamed_run()
                                     : fill("for (long nd_x = nd_fast_from; nd_x < nd_fast_to; ++nd_x) {\n    $body\n}",
                                            {{"body", item_body()}});
        kernel_.is_interior = false;
        const bool has_edges = kernel_.bounds.has_obligations();

        std::string row = fill(R"(
$span
long nd_fast_from = nd_row_from, nd_fast_to = nd_row_to;
$narrow
$fast
$rest
)",
                               {{"span", row_span_x()},
                                {"narrow", has_edges ? narrow_to_interior() : ""},
                                {"fast", fast},
                                {"rest", has_edges || streams ? rest_of_row() : ""}});
        for (int axis = 1; axis < form_.axes(); ++axis)
            row = along(kernel_, axis, "for (long nd_$a = nd_from_$a; nd_$a < nd_to_$a; ++nd_$a) {\n    $row\n}",
                        {{"row", row}});
        return row;
    }

    std::string row_span_x() {
        if (form_.block.crossed == 0) return "const long nd_row_from = nd_from_x, nd_row_to = nd_to_x;";
        return text(row_span(kernel_, form_, "nd_$a"), "\n", rows_ahead(), "const long nd_row_from = nd_from_x + min(",
                    own_start(kernel_, form_.block), ", nd_tail), nd_row_to = nd_from_x + nd_tail;");
    }

    /// A block's rows are too short for the hardware to fetch those of the straight views early.
    std::string rows_ahead() {
        const block_form& block = form_.block;
        const int next = block.row_axes < 3 && block.extent[block.row_axes] > 1 ? block.row_axes : 2;
        std::string lines;
        for (std::size_t view = 0; view < kernel_.all.size() && next < form_.rank && next >= block.row_axes; ++view) {
            const operand& part = kernel_.all[view];
            if (block.holds(view) || !known_.views[view].is_read || !is_stageable(part, known_.views[view]) ||
                fixed_stride(part) != 1)
                continue;
            kernel_.types.require(prefetching);
            const std::string ahead = text("(nd_$a + ", tuning::block_rows_ahead, ")");
            const std::string start = address_at(kernel_, form_, view, [&](int axis) {
                return axis == 0 ? "nd_from_x" : axis == next ? ahead : "nd_$a";
            });
            lines +=
                text("for (int nd_k = 0; nd_k < nd_tail * ", part.of->size, " + ", tuning::cache_line - 1,
                     "; nd_k += ", tuning::cache_line, ") nd_prefetch((global const char*)(", start, ") + nd_k);\n");
        }
        return lines;
    }

    std::string narrow_to_interior() {
        const std::string is_edge_row =
            each_axis(kernel_, form_, " || ", "nd_$a < $interior_first || nd_$a >= $interior_end", 1);
        return along(
            kernel_, 0, R"(
nd_fast_from = clamp($interior_first, nd_row_from, nd_row_to);
nd_fast_to = clamp($interior_end, nd_fast_from, nd_row_to);
$edge_row
)",
            {{"edge_row", is_edge_row.empty() ? "" : text("if (", is_edge_row, ") nd_fast_to = nd_fast_from;")}});
    }

    std::string rest_of_row() {
        return fill(R"(
for (long nd_k = nd_row_from; nd_k < nd_row_to - (nd_fast_to - nd_fast_from); ++nd_k) {
    const long nd_x = nd_k < nd_fast_from ? nd_k : nd_k + (nd_fast_to - nd_fast_from);
    $body
}
)",
                    {{"body", item_body()}});
    }

    /// Runs whole cache lines of the streamed view. Writing them past the cache saves reading them first.
    std::string streamed_run() {
        const std::size_t view = form_.streamed;
        const type& element = *kernel_.all[view].of;
        const index_t count =
            std::max(tuning::streamed_items, tuning::cache_line / word_bytes(element.size, tuning::cache_line));
        const std::string address = own_address(kernel_, view, current_item(kernel_, form_));
        kernel_.types.require(streaming_store);
        kernel_.staged[view] = "nd_lines.s[nd_lane]";
        const std::string body = item_body();
        kernel_.staged[view].clear();
        // A line that is put together from narrower vectors stalls its store. Forced to vectorise, gathers are slower.
        bool is_plain = is_light(known_);
        for (std::size_t k = 0; k < kernel_.all.size(); ++k)
            is_plain &= !known_.views[k].is_used() || form_.block.holds(k) ||
                        (is_stageable(kernel_.all[k], known_.views[k]) && fixed_stride(kernel_.all[k]) != 0 &&
                         kernel_.all[k].of->is_scalar());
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
                     {"vectorise", is_plain ? text("#pragma clang loop vectorize_width(", count, ")") : ""},
                     {"lines", count * element.size / tuning::cache_line},
                     {"pack", pack_type(kernel_, element, count, tuning::cache_line)},
                     {"body", body}});
    }
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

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

    generated_kernel write() { return finish_kernel(kernel_, chunks(), form_.has_aliases); }

private:
    std::string chunks() {
        kernel_.is_interior = true;
        const bool streams = form_.streamed != no_operand;
        const std::string fast = streams
                                     ? streamed_run()
                                     : fill("for (long nd_x = nd_fast_from; nd_x < nd_fast_to; ++nd_x) {\n    $body\n}",
                                            {{"body", item_body()}});
        kernel_.is_interior = false;
        const bool has_edges = kernel_.bounds.has_obligations();

        std::string row = fill(R"(
long nd_fast_from = nd_from_x, nd_fast_to = nd_to_x;
$narrow
$fast
$rest
)",
                               {{"narrow", has_edges ? narrow_to_interior() : ""},
                                {"fast", fast},
                                {"rest", has_edges || streams ? rest_of_row() : ""}});
        for (int axis = 1; axis < form_.axes(); ++axis)
            row = along(kernel_, axis, "for (long nd_$a = nd_from_$a; nd_$a < nd_to_$a; ++nd_$a) {\n    $row\n}",
                        {{"row", row}});
        return chunk_bounds(kernel_, form_) + row;
    }

    std::string narrow_to_interior() {
        const std::string is_edge_row =
            each_axis(kernel_, form_, " || ", "nd_$a < $interior_first || nd_$a >= $interior_end", 1);
        return along(
            kernel_, 0, R"(
nd_fast_from = clamp($interior_first, nd_from_x, nd_to_x);
nd_fast_to = clamp($interior_end, nd_fast_from, nd_to_x);
$edge_row
)",
            {{"edge_row", is_edge_row.empty() ? "" : text("if (", is_edge_row, ") nd_fast_to = nd_fast_from;")}});
    }

    std::string rest_of_row() {
        return fill(R"(
for (long nd_k = nd_from_x; nd_k < nd_to_x - (nd_fast_to - nd_fast_from); ++nd_k) {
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
        return fill(R"(
for (; nd_fast_from < nd_fast_to; ++nd_fast_from) {
    const long nd_x = nd_fast_from;
    if ((size_t)($address) % $line == 0) break;
}
nd_fast_to -= (nd_fast_to - nd_fast_from) % $count;
for (long nd_run = nd_fast_from; nd_run < nd_fast_to; nd_run += $count) {
    $pack nd_lines;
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
                     {"lines", count * element.size / tuning::cache_line},
                     {"pack", pack_type(kernel_, element, count, tuning::cache_line)},
                     {"body", body}});
    }
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

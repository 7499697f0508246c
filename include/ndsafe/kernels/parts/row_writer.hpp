#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/half.hpp>
#include <ndsafe/kernels/parts/interior.hpp>
#include <ndsafe/kernels/parts/item_writer.hpp>
#include <ndsafe/kernels/parts/prefetch.hpp>
#include <ndsafe/kernels/parts/streaming.hpp>
#include <ndsafe/kernels/parts/strip.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <string>

// Rows of items on a CPU. A work-item runs the interior of each as a loop that vectorises, and then the rest.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

class row_writer : protected item_writer {
protected:
    /// `streamed` is the view to write past the cache, or `no_operand`.
    row_writer(const ir::program& lowered, const operands& all, const target& device, const addressing& how,
               std::size_t streamed)
        : item_writer{lowered, all, device, how}, streamed_{streamed} {}

    /// Which later rows to prefetch. Hardware foresees neither short rows, nor rows that run backwards but follow each
    /// other forwards.
    struct later_rows {
        int axis; // along which they follow, or 0 for none
        bool are_short;
    };

    /// The loops over the rows from `nd_from_y` up to `nd_to_y`, and so on. `own_items` declares the ends of each,
    /// `nd_row_from` and `nd_row_to`.
    std::string rows(const std::function<std::string()>& own_items, const later_rows& ahead) {
        const bool streams = streamed_ != no_operand;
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
                                {"prefetch", prefetches(ahead)},
                                {"narrow", has_edges ? narrow_to_interior(kernel_, run_axis(), is_row_inside()) : ""},
                                {"fast", fast},
                                {"rest", has_edges || streams ? rest_of_row() : ""}});
        for (int axis = run_axis() + 1; axis < kernel_.form.axes(); ++axis)
            row = along(kernel_, axis, "for (long nd_$a = nd_from_$a; nd_$a < nd_to_$a; ++nd_$a) {\n    $row\n}",
                        {{"row", row}});
        return row;
    }

private:
    /// Rows of a few channels are unrolled, and the loop along y is the one that vectorises.
    int run_axis() const { return kernel_.form.packed_row > 0 ? 1 : 0; }

    std::string step_of_run(bool is_interior) {
        if (run_axis() == 0) return item_body(is_interior);
        return fill("#pragma unroll\nfor (long nd_x = 0; nd_x < $channels; ++nd_x) {\n    $body\n}",
                    {{"channels", kernel_.form.packed_row}, {"body", item_body(is_interior)}});
    }

    /// Whether the skeleton keeps this view's elements in an array of its own.
    bool is_held(std::size_t view) const { return !kernel_.stand_ins[view].empty(); }

    std::string prefetches(const later_rows& ahead) {
        if (ahead.axis == 0 || ahead.axis >= kernel_.form.axes()) return {};
        std::string lines;
        for (std::size_t view = 0; view < found_.views.size(); ++view) {
            const operand& part = kernel_.all[view];
            const index_t stride = fixed_stride(part);
            if (!can_move_in_bulk(part, found_.views[view]) || !found_.views[view].is_read || is_held(view) ||
                !(stride == -1 || (stride == 1 && ahead.are_short)))
                continue;
            const std::string lowest = address_at(kernel_, view, [&](int axis) {
                if (axis == 0) return std::string{stride < 0 ? "(nd_row_to - 1)" : "nd_row_from"};
                return axis == ahead.axis ? text("(nd_$a + ", prefetch_rows, ")") : "nd_$a";
            });
            const std::string bytes = text("(nd_row_to - nd_row_from) * ", part.of->size);
            lines += braced(text("if (", bytes, " <= ", tuning::prefetch_bytes, ")"),
                            prefetch_lines(kernel_, lowest, text(bytes, " + ", tuning::cache_line - 1)));
        }
        return lines;
    }

    /// A line that is put together from narrower vectors stalls its store. But gathers, which wide elements a few apart
    /// also become, are slower in vectors than singly.
    std::string line_pragma(index_t count) const {
        bool is_plain = is_light(found_), has_gaps = false;
        for (std::size_t view = 0; view < kernel_.all.size(); ++view) {
            const operand& part = kernel_.all[view];
            if (!found_.views[view].is_used() || is_held(view) || repeats_along_x(part)) continue;
            is_plain &=
                can_move_in_bulk(part, found_.views[view]) && std::abs(fixed_stride(part)) == 1 && is_number(*part.of);
            has_gaps |= fixed_stride(part) > 1 && !is_below_word(*part.of);
        }
        if (has_gaps) return "#pragma clang loop vectorize(disable)";
        return is_plain ? text("#pragma clang loop vectorize_width(", count, ")") : "";
    }

    /// Whether the row is in the interior along the axes that it does not run along.
    std::string is_row_inside() {
        const std::string channels = run_axis() == 0 ? "" : is_in_interior(kernel_, 0, "0", "$end - 1") + " && ";
        return channels + is_box_in_interior(kernel_, run_axis() + 1);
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
        const std::size_t view = streamed_;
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

    static constexpr int prefetch_rows = 6; // how far ahead: enough to hide the latency of memory

    std::size_t streamed_;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

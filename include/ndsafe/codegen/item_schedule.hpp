#pragma once

#include <ndsafe/codegen/axes.hpp>
#include <ndsafe/codegen/emitter.hpp>
#include <ndsafe/codegen/item_placement.hpp>
#include <ndsafe/codegen/schedule.hpp>
#include <ndsafe/codegen/streaming.hpp>
#include <ndsafe/codegen/strip.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/core/cold.hpp>

#include <algorithm>
#include <cstddef>
#include <string>

// Item kernels. A GPU work-item runs a strip of items; a CPU work-item runs a chunk of rows, as loops that vectorise.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

class item_writer {
public:
    item_writer(const operands& all, const target& device, const survey& known, const variant& form)
        : kernel_{all, device}, known_{known}, form_{form} {
        adopt(kernel_, form);
        arguments_ = emit_.bind_kernel();
    }

    generated_kernel write() {
        return finish_kernel(kernel_, kernel_.device.is_cpu ? chunks() : strips(), form_.has_aliases);
    }

private:
    void run_item(const value& item) {
        arguments_[0] = item;
        emit_.call(emit_.operand_value(0), arguments_);
    }

    std::string item_body() {
        return kernel_.capture([&] { run_item(current_item(kernel_, form_)); });
    }

    std::string strips() {
        const std::string step = form_.axis == 0 ? text("((int)get_local_size(0) * ", form_.lanes, ")") : "1";
        const std::string origin = for_axes(form_.axes(), "\n", [&](int axis) { return strip_origin(axis); });
        const std::string in_range = each_axis(kernel_, form_, " && ", "($int)nd_$a < $end");

        kernel_.is_interior = true;
        const std::string fast = whole_strip(kernel_, known_, form_, step, [&](const value& item) { run_item(item); });
        kernel_.is_interior = false;
        const bool has_edges = kernel_.bounds.has_obligations();
        const std::string is_fast =
            for_axes(form_.axes(), " &&\n    ", [&](int axis) { return fast_test(axis, step, has_edges); });
        std::string result =
            fill("$origin\nif ($is_fast) {\n    $fast\n}", {{"origin", origin}, {"is_fast", is_fast}, {"fast", fast}});
        if (!has_edges && form_.lanes * form_.repeats == 1) return result;

        const std::string guarded = kernel_.capture([&] { kernel_.block(text("if (", in_range, ")"), item_body()); });
        return result + fill(" else {\n    $checked\n}",
                             {{"checked", over_strip(kernel_, form_, form_.lanes, step, guarded, form_.lanes == 1)}});
    }

    std::string strip_origin(int axis) {
        const int repeats = axis == form_.axis ? form_.repeats : 1;
        if (axis > 0)
            return along(kernel_, axis, "const $int nd_at_$a = $first + ($int)get_global_id($n) * $r;",
                         {{"r", repeats}});
        return along(kernel_, 0,
                     "const $int nd_at_x = $first + (($int)get_group_id(0) * (int)get_local_size(0) * $r + "
                     "(int)get_local_id(0)) * $lanes;",
                     {{"r", repeats}, {"lanes", form_.lanes}});
    }

    /// Whether the strip is in range, and in the interior if there is one. Along x a whole warp decides together.
    std::string fast_test(int axis, const std::string& step, bool has_edges) {
        std::string last = text("nd_at_", axis_names[axis]);
        if (axis == form_.axis && form_.repeats > 1) last += text(" + ", form_.repeats - 1, " * ", step);
        if (axis == 0 && form_.lanes > 1) last += text(" + ", form_.lanes - 1);
        if (!has_edges) return along(kernel_, axis, "$last < $end", {{"last", last}});
        if (axis > 0)
            return along(kernel_, axis, "nd_at_$a >= $interior_first && $last < $interior_end", {{"last", last}});
        return along(kernel_, 0,
                     "nd_at_x - (int)(get_local_id(0) & $mask) * $lanes >= $interior_first &&\n"
                     "    $last + (int)(~get_local_id(0) & $mask) * $lanes < $interior_end",
                     {{"last", last}, {"mask", tuning::warp - 1}, {"lanes", form_.lanes}});
    }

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
        const std::string address =
            text(pointer_to(kernel_, view), " + (",
                 offset_in_view(kernel_, view, own_position(kernel_, current_item(kernel_, form_))), ")");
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

    builder kernel_;
    emitter emit_{kernel_};
    const survey& known_;
    const variant& form_;
    values arguments_;
};

inline generated_kernel generate_items(const operands& all, const target& device, const survey& known,
                                       const variant& form) {
    return item_writer{all, device, known, form}.write();
}

inline constexpr schedule item_schedule{place_items, generate_items};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

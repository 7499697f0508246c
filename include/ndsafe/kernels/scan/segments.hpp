#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/scan/tile_writer.hpp>
#include <ndsafe/opencl/faults.hpp>

#include <string>

// A reduction of segments. Its line is the elements with the *ends* of the segments merged in among them, so each tile
// has the same amount of work however long or short the segments are. A total is that of the elements since the last
// end, and says whether there was one. Bad offsets are a fault, and until then every position is clamped.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

struct segment_form : tile_form {};

inline constexpr const char* joining_totals = R"(
{
    nd_open nd_joined = $later;
    if (!nd_joined.has_end) {
        $combine
        nd_joined.has_end = $earlier.has_end;
    }
    $into = nd_joined;
}
)";

// The segments from `nd_from` up to `nd_to` end in the tile. The one before them ends in the tile `nd_last_ending`.
inline constexpr const char* bounds_of_segments = R"(
nd_from = $start;
nd_to = $next_start;
const long nd_origin = clamp((long)$first_offset, 0L, (long)$end);
const int nd_last_ending = (clamp((long)$own_offset, nd_origin, (long)$end) - nd_origin + nd_from - 1) / $span;
const long nd_wanted = nd_origin + (long)nd_tile * $span - nd_from;
nd_first = clamp(nd_wanted, 0L, (long)$end);
nd_length = clamp(clamp((long)$last_offset, 0L, (long)$end) - nd_first, 0L, max($span - (long)(nd_to - nd_from), 0L));
nd_open nd_total_of_run = {$identity, 0};
$type nd_total = $identity;
nd_head_at = -1;
)";

// `nd_stop` is the place before which the segment ends.
inline constexpr const char* over_segments = R"(
$unroll
for ($int nd_k = nd_from + nd_member; nd_k < nd_to; nd_k += $team) {
    const long nd_begin = $begin, nd_end = $next;
    const int nd_stop = clamp(nd_end, (long)nd_first, (long)nd_first + min(nd_length, $span - 1)) - nd_first;
    $body
}
)";

// The first segment that ends in a run has its `head` there, and waits for the rest.
inline constexpr const char* ending_segment = R"(
if (nd_head_at < 0) {
    nd_head = nd_total;
    nd_head_at = $place;
} else {
    $finish
}
nd_total = $identity;
)";

inline constexpr const char* segments_in_loop = R"(
int nd_place = 0;
$segments
$rest
)";

inline constexpr const char* elements_up_to = R"(
for (; nd_place < $stop; ++nd_place) {
    const long nd_x = nd_first + nd_place;
    $element nd_element;
    $read
    $add
}
)";

inline constexpr const char* segments_in_runs = R"(
for (int nd_k = nd_member; nd_k < $span; nd_k += $team) nd_flags[nd_k] = 0;
$read
$flag_ends
barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
for (int nd_k = 0; nd_k < $run; ++nd_k) {
    const int nd_place = nd_member * $run + nd_k;
    const $element nd_element = nd_slots[nd_place].element;
    if (nd_flags[nd_place]) {
        $end_segment
    }
    if (nd_place < nd_length) $add
}
)";

inline constexpr const char* finishing_head = R"(
if (nd_head_at >= 0) {
    nd_open nd_earlier;
    $join
    $add_head
    $finish
}
)";

inline constexpr const char* writing_segment = R"(
$result nd_result;
if (nd_begin < nd_end) {
    nd_result = nd_slots[nd_stop].result;
} else {
    $of_nothing
}
$destination = nd_result;
)";

class segment_writer : tile_writer {
public:
    segment_writer(const ir::program& lowered, const operands& all, const target& device, const segment_form& form)
        : tile_writer{lowered, all, device, form} {}

    generated_kernel write_all() {
        declare_slots_of_steps();
        const combination open = open_totals();
        kernel_.declare(filled("$int nd_from, nd_to;\n$type nd_head;\nint nd_head_at;", {{"type", plain_.type}}));
        std::string total =
            filled(bounds_of_segments, {{"start", element_of(roles_.starts, "nd_tile")},
                                        {"next_start", element_of(roles_.starts, "nd_tile + 1")},
                                        {"first_offset", element_of(roles_.offsets, "0")},
                                        {"own_offset", element_of(roles_.offsets, "nd_from")},
                                        {"last_offset", element_of(roles_.offsets, size_of(roles_.destination))},
                                        {"span", form_.span()},
                                        {"type", plain_.type},
                                        {"identity", plain_.identity}});
        total += form_.is_loop() ? total_in_loop() : total_in_runs();
        total += "nd_total_of_run.total = nd_total;\nnd_total_of_run.has_end = nd_head_at >= 0;\n";
        total += braced("", "nd_open nd_total = nd_total_of_run;\n" +
                                team_scan(kernel_, open, form_.teams(), "nd_before", "nd_all"));

        std::string results =
            fill(finishing_head, {{"join", open.combine("nd_earlier", "nd_carry", "nd_before")},
                                  {"add_head", plain_.combine("nd_head", "nd_earlier.total", "nd_head")},
                                  {"finish", finish("nd_slots[nd_head_at].result", "nd_head")}});
        results +=
            barrier() + each_segment(fill(writing_segment, {{"result", result_type()},
                                                            {"of_nothing", finish("nd_result", plain_.identity)},
                                                            {"destination", element_of(roles_.destination, "nd_k")}}));
        // A tile with no end of its own needs its carry only to post it.
        return around(open, total, results, "nd_poster >= nd_last_ending && (nd_all.has_end || nd_ends_entry)");
    }

private:
    combination open_totals() {
        const std::string name = "nd_open";
        // The board takes every byte of a total, so none is left as padding.
        const index_t unused = (open_total_bytes(kernel_.all) - plain_.size) / 4 - 1;
        kernel_.types.require(text("typedef struct { ", plain_.type, " total; int has_end",
                                   unused > 0 ? text(", unused[", unused, "]") : "", "; } ", name, ";\n"));
        return {name, open_total_bytes(kernel_.all), text("(", name, "){", plain_.identity, ", 0}"),
                [this](const std::string& into, const std::string& earlier, const std::string& later) {
                    return fill(joining_totals, {{"into", into},
                                                 {"earlier", earlier},
                                                 {"later", later},
                                                 {"combine", plain_.combine("nd_joined.total", earlier + ".total",
                                                                            "nd_joined.total")}});
                }};
    }

    std::string each_segment(const std::string& body) {
        return filled(
            over_segments,
            {{"unroll", form_.is_loop() || kernel_.device.quirks.breaks_partial_unrolling ? "" : "#pragma unroll 4"},
             {"team", form_.team},
             {"span", form_.span()},
             {"begin", element_of(roles_.offsets, "nd_k")},
             {"next", element_of(roles_.offsets, "nd_k + 1")},
             {"body", body}});
    }

    std::string check_offsets() {
        const bool refuses_empty = value_at<bool>(kernel_.all, roles_.refuses_empty);
        const std::string size = filled("$end");
        return noting_of(
            kernel_, text("nd_begin >= 0 && nd_begin ", refuses_empty ? "<" : "<=", " nd_end && nd_end <= ", size),
            {.kind = fault_kind::segment, .where = kernel_.program.where, .name = {}, .rank = 3, .names_item = false},
            {{"nd_k"}, {"nd_begin"}, {"nd_end"}}, {}, {{size}});
    }

    std::string end_segment(const char* place) {
        return fill(ending_segment, {{"place", place},
                                     {"finish", finish(text("nd_slots[", place, "].result"))},
                                     {"identity", plain_.identity}});
    }

    std::string total_in_loop() {
        const auto up_to = [&](const char* stop) {
            const std::string reading = read("nd_element");
            return fill(
                elements_up_to,
                {{"stop", stop}, {"element", element_type()}, {"read", reading}, {"add", add("nd_element", "nd_x")}});
        };
        const std::string segment =
            check_offsets() + up_to("nd_stop") + braced("if (nd_begin < nd_end)", end_segment("nd_stop"));
        return fill(segments_in_loop, {{"segments", each_segment(segment)}, {"rest", up_to("nd_length")}});
    }

    std::string total_in_runs() {
        declare_slots("uchar", 1, "nd_flags");
        const std::string reading = read_tile([&] { return read("nd_slots[nd_place].element"); });
        return fill(segments_in_runs,
                    {{"span", form_.span()},
                     {"team", form_.team},
                     {"run", form_.run},
                     {"read", reading},
                     {"flag_ends", each_segment(check_offsets() + "if (nd_begin < nd_end) nd_flags[nd_stop] = 1;")},
                     {"element", element_type()},
                     {"end_segment", end_segment("nd_place")},
                     {"add", add("nd_element", "(long)nd_first + nd_place")}});
    }

    const segment_roles roles_{kernel_.all};
    const combination plain_ = accumulators();
};

inline generated_kernel write_kernel(const segment_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return segment_writer{lowered, all, device, form}.write_all();
}

inline traits traits_of(const segment_form& form) {
    return {{"segments in loops", form.is_loop()}, {"segments in teams", !form.is_loop()}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

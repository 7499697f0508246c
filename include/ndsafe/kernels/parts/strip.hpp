#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/parts/interior.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/parts/strip_layout.hpp>
#include <ndsafe/kernels/parts/unaligned.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <string>

// A strip is the few items that one GPU work-item runs together. Their own elements are loaded first, as widely as
// alignment allows, so that many bytes are in flight at once.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The name of a union of `count` elements `s` and the same bytes as `words`.
inline std::string pack_type(kernel_text& kernel, const type& element, index_t count, index_t word) {
    const std::string of = kernel.types.name(element);
    std::string name = text("nd_pack_of_", count, "_", of, "_as_", word_name(word));
    kernel.types.require(text("typedef union { ", of, " s[", count, "]; ", word_name(word), " words[",
                              divide_up(count * element.size, word), "]; } ", name, ";\n"));
    return name;
}

/// How one strip is run.
struct strip_shape : strip_layout {
    std::string step{}; // from one repeat to the next
    /// Whether a repeat may pass `nd_stop_x` and so on. If it is preloaded, it then steps back so that its loads stay
    /// in range. Its first `nd_old` lanes repeat what comes before, or all of them if `nd_is_past`.
    bool steps_back = false;
    bool is_within_row = false; // the caller has already kept its lanes within the row
    std::string is_own{};       // if not every lane is to be stored, the test for those that are
    std::string filler{}; // if there is one, the narrow integer that replaces the repeated lanes of an unaligned view

    /// The position of its last item along an axis, unless it steps back.
    std::string last(int along_axis) const {
        std::string position = text("nd_at_", axis_names[along_axis]);
        if (along_axis == axis && repeats > 1) position += text(" + ", repeats - 1, " * ", step);
        return along_axis == 0 && lanes > 1 ? text(position, " + ", lanes - 1) : position;
    }
};

/// The test that a GPU's strip is in the interior, among positions that stop at the setting `end`.
inline std::string is_strip_in_interior(kernel_text& kernel, const strip_shape& strip, const char* end) {
    return for_axes(kernel.form.axes(), " &&\n    ", [&](int axis) {
        return axis == 0 ? is_warp_in_interior(kernel, strip.last(0), strip.lanes, end)
                         : is_in_interior(kernel, axis, "nd_at_$a", strip.last(axis));
    });
}

inline constexpr const char* stepped_back_position = R"(
const $int nd_wanted_$a = nd_at_$a$repeat, nd_first_$a = $clamped;
const long nd_$a = nd_first_$a$lane;
$count_old
)";

/// Runs `body` at the first `lanes` positions of each repeat of the strip that starts at `nd_at_x` and so on.
inline std::string over_strip(kernel_text& kernel, const strip_shape& strip, int lanes, const std::string& body,
                              bool is_unrolled = true) {
    const std::string position = for_axes(kernel.form.axes(), "", [&](int axis) {
        const bool is_repeated = axis == strip.axis && strip.repeats > 1;
        const bool may_pass = is_repeated || (axis == 0 && strip.is_unaligned && !strip.is_within_row);
        return along(kernel, axis,
                     strip.steps_back && may_pass ? stepped_back_position
                                                  : "const long nd_$a = nd_at_$a$repeat$lane;\n",
                     {{"repeat", is_repeated ? " + nd_repeat * " + strip.step : ""},
                      {"lane", axis == 0 && lanes > 1 ? " + nd_lane" : ""},
                      {"clamped", along(kernel, axis,
                                        strip.is_preloaded ? "min(nd_wanted_$a, nd_stop_$a - $lanes)" : "nd_wanted_$a",
                                        {{"lanes", axis == 0 ? strip.lanes : 1}})},
                      {"count_old",
                       along(kernel, axis,
                             axis == 0 && strip.is_unaligned ? "nd_old = min(nd_wanted_x - nd_first_x, ($int)$lanes);"
                                                             : "nd_is_past |= nd_wanted_$a >= nd_stop_$a;",
                             {{"lanes", strip.lanes}})}});
    });
    return fill(R"(
$unroll
for (int nd_slot = 0; nd_slot < $count; ++nd_slot) {
    const int nd_repeat = nd_slot / $lanes, nd_lane = nd_slot % $lanes;
    $flag
    $position
    $body
}
)",
                {{"unroll", is_unrolled ? "#pragma unroll" : "#pragma unroll 1"},
                 {"count", strip.repeats * lanes},
                 {"lanes", lanes},
                 {"flag", strip.steps_back ? "int nd_old = 0, nd_is_past = 0;" : ""},
                 {"position", position},
                 {"body", body}});
}

/// One instruction takes a byte out of a word, where NVIDIA's compiler would use two.
inline constexpr const char* picked_byte = R"cl(
uchar nd_byte(const uint* words, uint at) {
    uint byte;
    asm("prmt.b32 %0, %1, 0, %2;" : "=r"(byte) : "r"(words[at / 4]), "r"(0x4440 + at % 4));
    return byte;
}
)cl";

/// Replaces lanes a word at a time, which takes a quarter of the instructions that testing each would.
inline constexpr const char* lane_replacement = R"(
#pragma unroll
for (int nd_word = 0; nd_word < $words; ++nd_word) {
    const uint nd_above = (uint)(~0UL << min(max($old - 32 * nd_word, 0), 32));
    const uint nd_kept = nd_is_past ? 0 : $is_kept;
    $name[nd_repeat].words[nd_word] = ($name[nd_repeat].words[nd_word] & nd_kept) | ($filler & ~nd_kept);
}
)";

inline constexpr const char* partial_store = R"(
if (nd_skew == 0) {
    $whole
} else {
    #pragma unroll
    for (int nd_lane = 0; nd_lane < $lanes; ++nd_lane)
        if ($is_own) ($address)[nd_lane] = $name[nd_repeat].s[nd_lane];
}
)";

/// How the own elements of a strip get into registers and back, and what one of its items does with them.
struct strip_moves {
    std::string declarations, loads, body, stores;
};

/// Adds the moves for a view whose lanes are adjacent and aligned, and returns the element that an item sees.
inline std::string add_aligned_moves(kernel_text& kernel, std::size_t view, const view_usage& usage,
                                     const strip_shape& strip, const std::string& address, strip_moves& moves) {
    const type& element = *kernel.all[view].of;
    const index_t bytes = strip.lanes * element.size;
    const index_t word =
        word_bytes(strip.lanes > 1 || strip.has_aligned_memory ? bytes : element.alignment, tuning::load_bytes);
    const std::string name = kernel.fresh(usage.name + "_strip");
    moves.declarations += text(pack_type(kernel, element, strip.lanes, word), " ", name, "[", strip.repeats, "];\n");
    std::string stores;
    for (index_t k = 0; k < bytes / word; ++k) {
        const std::string here = text(name, "[nd_repeat].words[", k, "]");
        const std::string there = text("((global ", word_name(word), "*)(", address, "))[", k, "]");
        if (usage.is_read) moves.loads += text(here, " = ", there, ";\n");
        if (usage.is_written) stores += text(there, " = ", here, ";\n");
    }
    moves.stores += strip.is_own.empty() ? stores
                                         : fill(partial_store, {{"whole", stores},
                                                                {"lanes", strip.lanes},
                                                                {"is_own", strip.is_own},
                                                                {"address", address},
                                                                {"name", name}});
    return name + "[nd_repeat].s[nd_lane]";
}

/// The same for a view with one element for each row, which all lanes share.
inline std::string add_shared_move(kernel_text& kernel, std::size_t view, const view_usage& usage,
                                   const strip_shape& strip, const std::string& address, strip_moves& moves) {
    const std::string name = kernel.fresh(usage.name + "_strip");
    moves.declarations += text(kernel.types.name(*kernel.all[view].of), " ", name, "[", strip.repeats, "];\n");
    moves.loads += text(name, "[nd_repeat] = *(", address, ");\n");
    return name + "[nd_repeat]";
}

/// The same for a view that is only read, whose lanes may be unaligned, reversed or a few elements apart.
inline std::string add_unaligned_moves(kernel_text& kernel, std::size_t view, const view_usage& usage,
                                       const strip_shape& strip, const std::string& address, strip_moves& moves) {
    const type& element = *kernel.all[view].of;
    const index_t stride = fixed_stride(kernel.all[view]), count = (strip.lanes - 1) * std::abs(stride) + 1;
    const index_t first_lane = stride < 0 ? count - 1 : 0, bytes = count * element.size;
    const std::string name = kernel.fresh(usage.name + "_strip");
    moves.declarations += text(pack_type(kernel, element, count, 4), " ", name, "[", strip.repeats, "];\n");
    if (kernel.device.quirks.accepts_ptx && is_below_word(element)) {
        moves.loads += unaligned_load(kernel, name + "[nd_repeat].words", text(address, " - ", first_lane), bytes);
    } else {
        // Replacing lanes reads the gaps too.
        for (index_t word = 0; word < divide_up(bytes, 4) && !strip.filler.empty(); ++word)
            moves.loads += text(name, "[nd_repeat].words[", word, "] = 0;\n");
        for (index_t lane = 0; lane < strip.lanes; ++lane)
            moves.loads +=
                text(name, "[nd_repeat].s[", first_lane + lane * stride, "] = (", address, ")[", lane * stride, "];\n");
    }
    if (!strip.filler.empty())
        moves.loads +=
            fill(lane_replacement, {{"name", name},
                                    {"words", divide_up(bytes, 4)},
                                    {"old", stride > 0 ? text("nd_old * ", 8 * stride * element.size)
                                                       : text("(", count, " - nd_old) * ", 8 * element.size)},
                                    {"is_kept", stride > 0 ? "nd_above" : "~nd_above"},
                                    {"filler", text("(", word_name(element.size), ")", strip.filler,
                                                    element.size == 1 ? " * 0x01010101u" : " * 0x00010001u")}});
    const std::string slot = text(first_lane, " + nd_lane * ", stride);
    if (!kernel.device.quirks.accepts_ptx || !same_type(element, type_of<std::uint8_t>))
        return text(name, "[nd_repeat].s[", slot, "]");
    kernel.types.require(picked_byte);
    return text("nd_byte(", name, "[nd_repeat].words, ", slot, ")");
}

/// `write_item` gives the statements of each item, once its own elements have their stand-ins.
inline strip_moves moves_of_strip(kernel_text& kernel, const strip_shape& strip,
                                  const std::function<std::string()>& write_item) {
    strip_moves moves;
    const auto already_there = kernel.stand_ins;
    for (std::size_t view = 0; strip.is_preloaded && view < kernel.all.size(); ++view) {
        const view_usage& usage = kernel.found.views[view];
        if (!can_move_in_bulk(kernel.all[view], usage) || !kernel.stand_ins[view].empty()) continue;
        // The lanes that a strip repeats are another's to write, also through an alias.
        if (strip.steps_back && (usage.is_written || kernel.form.has_aliases)) continue;
        const auto add_moves = repeats_along_x(kernel.all[view])         ? add_shared_move
                               : strip.is_unaligned && !usage.is_written ? add_unaligned_moves
                                                                         : add_aligned_moves;
        kernel.stand_ins[view] = add_moves(kernel, view, usage, strip, own_address(kernel, view), moves);
    }
    moves.body = write_item();
    kernel.stand_ins = already_there;
    return moves;
}

/// The statements for a strip whose every position is in range.
inline std::string whole_strip(kernel_text& kernel, const strip_shape& strip,
                               const std::function<std::string()>& write_item) {
    const strip_moves moves = moves_of_strip(kernel, strip, write_item);
    const auto for_repeats = [&](const std::string& lines) {
        return lines.empty() ? lines : over_strip(kernel, strip, 1, lines);
    };
    return moves.declarations + for_repeats(moves.loads) + over_strip(kernel, strip, strip.lanes, moves.body) +
           for_repeats(moves.stores);
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/codegen/access.hpp>
#include <ndsafe/codegen/schedule.hpp>
#include <ndsafe/codegen/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>

// A strip is the few items that one GPU work-item runs together. Their own elements are loaded first, as widely as
// alignment allows, so that many bytes are in flight at once.

namespace ndsafe::detail::codegen {

/// Whether a view's elements can be moved ahead of time and in bulk, with no change to what the kernel does.
inline bool is_stageable(const operand& view, const view_usage& usage) {
    return usage.is_used() && usage.is_only_at_item && usage.is_read == usage.is_always_read &&
           usage.is_written == usage.is_always_written && view.of->size <= tuning::cache_line;
}

/// The widest word, up to `limit`, that `bytes` is a multiple of.
inline index_t word_bytes(index_t bytes, index_t limit) {
    return std::min(bytes & -bytes, limit);
}

inline const char* word_name(index_t bytes) {
    constexpr const char* names[] = {"uchar", "ushort", "uint", "uint2", "uint4", "uint8", "uint16"};
    return names[std::countr_zero(static_cast<std::size_t>(bytes))];
}

/// The name of a union of `count` elements `s` and the same bytes as `words`.
inline std::string pack_type(builder& kernel, const type& element, index_t count, index_t word) {
    const std::string of = kernel.types.name(element);
    std::string name = text("nd_pack_of_", count, "_", of);
    kernel.types.require(text("typedef union { ", of, " s[", count, "]; ", word_name(word), " words[",
                              count * element.size / word, "]; } ", name, ";\n"));
    return name;
}

/// Whether each run of `lanes` elements from a multiple of `lanes` along x is aligned for its widest loads.
inline bool can_load_lanes(const operand& view, index_t lanes, index_t alignment, bool is_flat) {
    const index_t word = word_bytes(lanes * view.of->size, tuning::load_bytes);
    const auto is_aligned = [&](index_t elements) { return (elements * view.of->size & (word - 1)) == 0; };
    for (int axis = 1; axis < 3 && !is_flat; ++axis)
        if (view.shape.extent[axis] > 1 && !is_aligned(view.shape.stride[axis])) return false;
    return alignment >= word && has_unit_stride(view) && is_aligned(view.shape.offset);
}

/// The size of the largest element of any view in use before position `end`, and at least 1.
inline index_t widest_element(const situation& s, std::size_t end) {
    index_t widest = 1;
    for (std::size_t k = 0; k < end; ++k)
        if (s.found.views[k].is_used()) widest = std::max(widest, s.all[k].of->size);
    return widest;
}

/// How many neighbours along x a work-item should take. Each has to start at a multiple of that, as `multiple_of` does.
inline int choose_lanes(const situation& s, std::size_t end, bool is_flat, index_t multiple_of) {
    const auto suits_every_view = [&](index_t lanes) {
        for (std::size_t k = 0; k < end; ++k) {
            if (!s.found.views[k].is_used()) continue;
            if (!is_stageable(s.all[k], s.found.views[k]) || !can_load_lanes(s.all[k], lanes, s.alignment, is_flat))
                return false;
        }
        return multiple_of % lanes == 0;
    };
    auto lanes =
        static_cast<index_t>(std::bit_floor(static_cast<std::size_t>(tuning::load_bytes / widest_element(s, end))));
    while (lanes > 1 && !suits_every_view(lanes))
        lanes /= 2;
    return static_cast<int>(std::max<index_t>(lanes, 1));
}

/// Runs `body` at each position of the strip that starts at `nd_at_x` and so on, whose repeats are `step` apart.
inline std::string over_strip(builder& kernel, const variant& form, int lanes, const std::string& step,
                              const std::string& body, bool is_unrolled = true) {
    const std::string position = for_axes(form.axes(), "\n", [&](int axis) {
        return along(kernel, axis, "const long nd_$a = nd_at_$a$repeat$lane;",
                     {{"repeat", axis == form.axis && form.repeats > 1 ? " + nd_repeat * " + step : ""},
                      {"lane", axis == 0 && lanes > 1 ? " + nd_lane" : ""}});
    });
    return fill(R"(
$unroll
for (int nd_slot = 0; nd_slot < $count; ++nd_slot) {
    const int nd_repeat = nd_slot / $lanes, nd_lane = nd_slot % $lanes;
    $position
    $body
}
)",
                {{"unroll", is_unrolled ? "#pragma unroll" : "#pragma unroll 1"},
                 {"count", form.repeats * lanes},
                 {"lanes", lanes},
                 {"position", position},
                 {"body", body}});
}

/// The statements for a strip that is wholly in range. `write_item` writes what each of its items does.
template <class WriteItem>
std::string whole_strip(builder& kernel, const survey& known, const variant& form, const std::string& step,
                        WriteItem write_item) {
    std::string declarations, loads, stores;
    const value item = current_item(kernel, form);
    for (std::size_t view = 0; form.is_staged && view < kernel.all.size(); ++view) {
        if (!is_stageable(kernel.all[view], known.views[view])) continue;
        const type& element = *kernel.all[view].of;
        const index_t bytes = form.lanes * element.size;
        const index_t word = word_bytes(form.lanes > 1 ? bytes : element.alignment, tuning::load_bytes);
        const std::string name = kernel.fresh(known.views[view].name + "_strip");
        const std::string address =
            text(pointer_to(kernel, view), " + (", offset_in_view(kernel, view, own_position(kernel, item)), ")");
        declarations += text(pack_type(kernel, element, form.lanes, word), " ", name, "[", form.repeats, "];\n");
        for (index_t k = 0; k < bytes / word; ++k) {
            const std::string here = text(name, "[nd_repeat].words[", k, "]");
            const std::string there = text("((global ", word_name(word), "*)(", address, "))[", k, "]");
            if (known.views[view].is_read) loads += text(here, " = ", there, ";\n");
            if (known.views[view].is_written) stores += text(there, " = ", here, ";\n");
        }
        kernel.staged[view] = name + "[nd_repeat].s[nd_lane]";
    }
    const std::string body = kernel.capture([&] { write_item(item); });
    kernel.staged.assign(kernel.all.size(), {});
    const auto for_repeats = [&](const std::string& moves) {
        return moves.empty() ? moves : over_strip(kernel, form, 1, step, moves);
    };
    return declarations + for_repeats(loads) + over_strip(kernel, form, form.lanes, step, body) + for_repeats(stores);
}

} // namespace ndsafe::detail::codegen

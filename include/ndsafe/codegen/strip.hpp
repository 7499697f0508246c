#pragma once

#include <ndsafe/codegen/access.hpp>
#include <ndsafe/codegen/axes.hpp>
#include <ndsafe/codegen/sharing.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/core/cold.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>

// A strip is the few items that one GPU work-item runs together. Their own elements are loaded first, as widely as
// alignment allows, so that many bytes are in flight at once.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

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
        const std::string address = own_address(kernel, view, item);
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
NDSAFE_DETAIL_COLD_END

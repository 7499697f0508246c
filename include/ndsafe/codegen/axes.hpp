#pragma once

#include <ndsafe/codegen/access.hpp>
#include <ndsafe/codegen/builder.hpp>
#include <ndsafe/codegen/schedule.hpp>
#include <ndsafe/codegen/skeleton.hpp>
#include <ndsafe/core/cold.hpp>

#include <algorithm>
#include <string>
#include <string_view>

// The pieces of text, one for each axis, that every schedule writes.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline void adopt(builder& kernel, const variant& form) {
    kernel.rank = form.rank;
    kernel.is_flat = form.is_flat;
    kernel.is_narrow = form.is_narrow;
    if (!kernel.device.is_cpu) kernel.work_group = form.group;
}

/// Joins what `piece` gives for each axis of a kernel.
template <class Piece>
std::string for_axes(int axes, std::string_view separator, Piece piece) {
    std::string result;
    for (int axis = 0; axis < axes; ++axis)
        result += text(axis == 0 ? std::string_view{} : separator, piece(axis));
    return result;
}

/// Fills a piece of skeleton for one axis: `$a` is its letter, `$n` its number and `$int` the type of a position. Each
/// setting is a hole too.
inline std::string along(builder& kernel, int axis, std::string_view skeleton, std::initializer_list<hole> holes = {}) {
    return fill_with_lookup(skeleton, [&](std::string_view name) {
        if (name == "a") return std::string{axis_names[axis]};
        if (name == "n") return text(axis);
        // A CPU's groups have one work-item. PoCL 7.1 runs some of them twice if the kernel asks for the group's
        // number.
        if (name == "group_id") return std::string{kernel.device.is_cpu ? "get_global_id" : "get_group_id"};
        if (name == "int") return std::string{kernel.position_type()};
        for (std::size_t k = 0; k < std::size(setting_names); ++k)
            if (name == setting_names[k])
                return (kernel.is_narrow ? "(int)" : "") + kernel.input(static_cast<setting>(k), axis).code;
        return filling_of(name, holes);
    });
}

inline std::string each_axis(builder& kernel, const variant& form, std::string_view separator,
                             std::string_view skeleton, int first_axis = 0) {
    return for_axes(form.axes() - first_axis, separator,
                    [&](int k) { return along(kernel, first_axis + k, skeleton); });
}

/// Declares `nd_rank`, which numbers the work-items of a group.
inline std::string rank_in_group(const triple& group) {
    return text("const int nd_rank = (int)(get_local_id(0) + ", group[0], " * (get_local_id(1) + ", group[1],
                " * get_local_id(2)));\n");
}

/// The item at the position that the variables `nd_x`, `nd_y` and `nd_z` hold. It is blamed for faults from here on.
inline value current_item(builder& kernel, const variant& form, type_kind kind = type_kind::item) {
    kernel.start_body();
    kernel.item.clear();
    for (int axis = 0; axis < form.rank; ++axis)
        kernel.item.push_back(axis < form.axes()
                                  ? rvalue(type_of<index_t>, text("nd_", axis_names[axis]), true,
                                           kernel.bounds.position(axis, std::max<index_t>(kernel.group[axis], 1)))
                                  : kernel.number(0));
    return {.of = &position_type(kind, form.rank), .axes = kernel.item, .within = the_range};
}

/// Declares the chunk of this work-item: from `nd_from_x` up to `nd_to_x`, and so on.
inline std::string chunk_bounds(builder& kernel, const variant& form) {
    return each_axis(kernel, form, "", R"(
const long nd_from_$a = $first + (long)get_global_id($n) * $chunk;
const long nd_to_$a = min(nd_from_$a + $chunk, $end);
)");
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

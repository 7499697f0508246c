#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/opencl/kernel_text.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <algorithm>
#include <string>
#include <string_view>

// The pieces of text, one for each axis, that every schedule writes.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// What the printer has to know of a form. `work_group` is the only size that the kernel runs with, if there is one.
inline addressing addressing_of(const base_form& form, const triple& work_group = {0, 0, 0}) {
    return {.rank = form.rank,
            .is_flat = form.is_flat,
            .is_narrow = form.is_narrow,
            .has_aliases = form.has_aliases,
            .work_group = work_group};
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
inline std::string along(kernel_text& kernel, int axis, std::string_view skeleton,
                         std::initializer_list<hole> holes = {}) {
    return fill_with_lookup(skeleton, [&](std::string_view name) {
        if (name == "a") return std::string{axis_names[axis]};
        if (name == "n") return text(axis);
        // A CPU's groups have one work-item. PoCL 7.1 runs some of them twice if the kernel asks for the group's
        // number.
        if (name == "group_id") return std::string{kernel.device.is_cpu ? "get_global_id" : "get_group_id"};
        if (name == "int") return std::string{kernel.position_type()};
        for (std::size_t k = 0; k < std::size(setting_names); ++k)
            if (name == setting_names[k])
                return (kernel.form.is_narrow ? "(int)" : "") + kernel.input(static_cast<setting>(k), axis);
        return filling_of(name, holes);
    });
}

inline std::string each_axis(kernel_text& kernel, std::string_view separator, std::string_view skeleton,
                             int first_axis = 0) {
    return for_axes(kernel.form.axes() - first_axis, separator,
                    [&](int k) { return along(kernel, first_axis + k, skeleton); });
}

/// Declares `nd_rank`, which numbers the work-items of a group.
inline std::string rank_in_group(const triple& group) {
    return text("const int nd_rank = (int)(get_local_id(0) + ", group[0], " * (get_local_id(1) + ", group[1],
                " * get_local_id(2)));\n");
}

/// The address of a view's element at the position that `coordinate` gives for each axis, as a piece of skeleton.
template <class Coordinate>
std::string address_at(kernel_text& kernel, std::size_t view, Coordinate coordinate) {
    c_values position;
    for (int axis = 0; axis < kernel.form.axes(); ++axis)
        position.push_back({along(kernel, axis, coordinate(axis))});
    return text(kernel.pointer_to(view), " + (", kernel.offset_in(view, position), ")");
}

/// The address of the item's own element of a view.
inline std::string own_address(kernel_text& kernel, std::size_t view) {
    return address_at(kernel, view, [](int /*axis*/) { return "nd_$a"; });
}

/// Declares the chunk of this work-item: from `nd_from_x` up to `nd_to_x`, and so on.
inline std::string chunk_bounds(kernel_text& kernel) {
    return each_axis(kernel, "", R"(
const long nd_from_$a = $first + (long)get_global_id($n) * $chunk;
const long nd_to_$a = min(nd_from_$a + $chunk, $end);
)");
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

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
inline addressing addressing_of(const base_form& form, const shape_t& work_group = {}) {
    return {.rank = form.rank,
            .is_flat = form.is_flat,
            .is_narrow = form.is_narrow,
            .has_aliases = form.has_aliases,
            .work_group = to_grid(work_group)};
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
/// setting is a hole too, and so are `$get_global_id` and its kin, which take the place of those calls.
inline std::string along(kernel_text& kernel, int axis, std::string_view skeleton,
                         std::initializer_list<hole> holes = {}) {
    return fill_with_lookup(skeleton, [&](std::string_view name) {
        if (name == "a") return std::string{axis_names[axis]};
        if (name == "n") return text(axis);
        // A CPU's groups have one work-item. PoCL 7.1 runs some of them twice if the kernel asks for the group's
        // number.
        if (name == "group_id") return std::string{kernel.device.is_cpu ? "get_global_id" : "get_group_id"};
        if (name.starts_with("get_"))
            return kernel.form.axes() > grid_rank && axis >= 2 ? text("nd_", name.substr(4), "_", axis_names[axis])
                                                               : text(name, "(", axis, ")");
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

/// Takes `nd_<number>_rest` apart into `nd_<number>_z` and so on, by the setting `sizes`.
inline std::string unfolded(kernel_text& kernel, const char* number, setting sizes, setting reciprocals) {
    std::string lines;
    for (int axis = 2; axis < kernel.form.axes(); ++axis) {
        const std::string own = text("nd_", number, "_", axis_names[axis]), rest = text("nd_", number, "_rest");
        lines += text(kernel.position_type(), " ", own, " = ", rest, ";\n");
        if (axis + 1 == kernel.form.axes()) break;
        const std::string size = text("(", kernel.position_type(), ")", kernel.input(sizes, axis));
        const std::string quotient = kernel.form.is_narrow
                                         ? fill("mul_hi(2 * (uint)$rest, (uint)$by) >> (int)($by >> 32)",
                                                {{"rest", rest}, {"by", kernel.input(reciprocals, axis)}})
                                         : text(rest, " / ", size);
        lines += text(rest, " = ", quotient, ";\n", own, " -= ", rest, " * ", size, ";\n");
    }
    return lines;
}

inline constexpr const char* grid_unfolding = R"(
$int nd_group_id_rest = $first_group + ($int)$group(2), nd_local_id_rest = $local;
$groups
$work_items
$ids
)";

/// Declares what `$get_global_id` and its kin stand for, if the grid is folded. See `kernels/folded_grid.hpp`.
inline std::string unfolded_ids(kernel_text& kernel, bool has_groups = true) {
    if (kernel.form.axes() <= grid_rank) return {};
    return along(kernel, 0, grid_unfolding,
                 {{"group", has_groups ? "get_group_id" : "get_global_id"},
                  {"local", has_groups ? "get_local_id(2)" : "0"},
                  {"groups", unfolded(kernel, "group_id", setting::group_count, setting::count_reciprocal)},
                  {"work_items", unfolded(kernel, "local_id", setting::group_size, setting::size_reciprocal)},
                  {"ids", each_axis(kernel, "\n",
                                    "const $int nd_local_size_$a = $group_size, "
                                    "nd_global_id_$a = nd_group_id_$a * nd_local_size_$a + nd_local_id_$a;",
                                    2)}});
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
    const std::string ids = unfolded_ids(kernel, false);
    return ids + each_axis(kernel, "", R"(
const long nd_from_$a = $first + (long)$get_global_id * $chunk;
const long nd_to_$a = min(nd_from_$a + $chunk, $end);
)");
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

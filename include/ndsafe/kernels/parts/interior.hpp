#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <string>

// The *interior* of a launch is the box of positions where every access has been proved to be in range. A kernel runs a
// copy of its body without those checks there, and the checked copy at the *edge*.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The test that the positions from `first` to `last` along an axis lie in the interior. Both are pieces of skeleton.
inline std::string is_in_interior(kernel_text& kernel, int axis, const std::string& first = "nd_$a",
                                  const std::string& last = "nd_$a") {
    return along(kernel, axis, text(first, " >= $interior_first && ", last, " < $interior_end"));
}

/// The same along every axis from `first_axis` on.
inline std::string is_box_in_interior(kernel_text& kernel, int first_axis, const std::string& first = "nd_$a",
                                      const std::string& last = "nd_$a") {
    if (first_axis >= kernel.form.axes()) return "true";
    return for_axes(kernel.form.axes() - first_axis, " &&\n    ",
                    [&](int k) { return is_in_interior(kernel, first_axis + k, first, last); });
}

/// The same along x for a GPU work-item that takes `lanes` neighbours, from `nd_at_x` to `last`, of the positions
/// before `end`. It also looks at those of the other work-items of its warp, so that they all take one side.
inline std::string is_warp_in_interior(kernel_text& kernel, const std::string& last, int lanes, const char* end) {
    return along(
        kernel, 0,
        "nd_at_x - (int)(get_local_id(0) & $mask) * $lanes >= $interior_first &&\n"
        "    $last < $limit && min($last + (int)(~get_local_id(0) & $mask) * $lanes, $limit - 1) < $interior_end",
        {{"last", last}, {"mask", tuning::warp - 1}, {"lanes", lanes}, {"limit", along(kernel, 0, end)}});
}

/// On a CPU, sets `nd_fast_from` and `nd_fast_to` to the part of a row that is in the interior. The row runs along
/// `axis` from `nd_row_from` up to `nd_row_to`, and `is_inside` tests the other axes.
inline std::string narrow_to_interior(kernel_text& kernel, int axis, const std::string& is_inside) {
    return along(kernel, axis, R"(
nd_fast_from = clamp($interior_first, nd_row_from, nd_row_to);
nd_fast_to = clamp($interior_end, nd_fast_from, nd_row_to);
if (!($is_inside)) nd_fast_to = nd_fast_from;
)",
                 {{"is_inside", is_inside}});
}

inline std::string interior_or_edge(const std::string& is_interior, const std::string& fast,
                                    const std::string& checked) {
    return fill("if ($is_interior) {\n    $fast\n} else {\n    $checked\n}\n",
                {{"is_interior", is_interior}, {"fast", fast}, {"checked", checked}});
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

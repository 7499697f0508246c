#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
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

inline std::string interior_or_edge(const std::string& is_interior, const std::string& fast,
                                    const std::string& checked) {
    return fill("if ($is_interior) {\n    $fast\n} else {\n    $checked\n}\n",
                {{"is_interior", is_interior}, {"fast", fast}, {"checked", checked}});
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

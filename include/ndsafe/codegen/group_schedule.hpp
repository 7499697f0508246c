#pragma once

#include <ndsafe/codegen/emitter.hpp>
#include <ndsafe/codegen/schedule.hpp>

#include <algorithm>
#include <string>

// Group kernels. A group is a work-group on a GPU, and one work-item on a CPU. The variables `nd_x`, `nd_y` and `nd_z`
// hold its index, and the interior is a box of whole groups.

namespace ndsafe::detail::codegen {

inline placement place_groups(const situation& s) {
    const range_shape& range = s.shape.range;
    placement result{.form = {.rank = range.rank, .has_aliases = s.has_aliases, .group = range.group},
                     .work_items = range};
    for (int axis = 0; axis < 3; ++axis)
        result.provable.end[axis] = range.extent[axis] / range.group[axis];
    result.span = {0, 0, 0}; // `first` counts groups
    if (s.limits.is_cpu) result.work_items = {range.rank, count_groups(range.extent, range.group), {1, 1, 1}};
    return result;
}

inline std::string group_body(emitter& emit, const variant& form, values arguments) {
    builder& kernel = emit.kernel;
    return kernel.capture([&] {
        value& group = arguments[0] = current_item(kernel, form, type_kind::group);
        group.within = the_groups;
        values sizes;
        for (int axis = 0; axis < form.rank; ++axis) {
            const value size = kernel.number(form.group[axis]);
            const value origin =
                named(kernel, infix(kernel, operation::multiply, kernel.item[static_cast<std::size_t>(axis)], size),
                      text("origin_", axis_names[axis]));
            group.axes.push_back(origin);
            const value rest = infix(kernel, operation::subtract, kernel.input(setting::whole, axis), origin);
            sizes.push_back(kernel.is_interior ? size
                                               : pinned(kernel, extreme(kernel, operation::minimum, rest, size)));
            if (!kernel.is_interior) sizes.back().bound = kernel.bounds.between(kernel.bounds.constant(1), size.bound);
        }
        group.axes.insert(group.axes.end(), sizes.begin(), sizes.end());
        emit.call(emit.operand_value(0), arguments);
    });
}

inline generated_kernel generate_groups(const operands& all, const target& device, const survey& known,
                                        const variant& form) {
    builder kernel{all, device};
    adopt(kernel, form);
    kernel.group = form.group;
    kernel.is_group_level = kernel.blames_group = true;
    kernel.shares_halts = known.has_open_loops && !device.is_cpu;
    emitter emit{kernel};
    const values arguments = emit.bind_kernel();

    const auto each_axis = [&](std::string_view separator, std::string_view skeleton) {
        return for_axes(form.rank, separator, [&](int axis) { return along(kernel, axis, skeleton); });
    };
    std::string position = each_axis("", "const long nd_$a = $first + (long)get_group_id($n);\n");
    if (!device.is_cpu) {
        position += each_axis("", "const long nd_local_$a = (int)get_local_id($n);\n");
        position += text("const int nd_rank = (int)(get_local_id(0) + ", form.group[0], " * (get_local_id(1) + ",
                         form.group[1], " * get_local_id(2)));\n");
    }
    if (kernel.shares_halts) {
        kernel.declarations += "volatile local int nd_halt;\n";
        position += "if (nd_rank == 0) nd_halt = 0;\n" + kernel.capture([&] { kernel.barrier(); });
    }

    kernel.is_interior = true;
    const std::string fast = group_body(emit, form, arguments);
    kernel.is_interior = false;
    const std::string body =
        fill(R"(
$position
if ($is_interior) {
    $fast
} else {
    $checked
}
)",
             {{"position", position},
              {"is_interior", each_axis(" &&\n    ", "nd_$a >= $interior_first && nd_$a < $interior_end")},
              {"fast", fast},
              {"checked", group_body(emit, form, arguments)}});
    return finish_kernel(kernel, body, form.has_aliases);
}

inline constexpr schedule group_schedule{place_groups, generate_groups, true};

} // namespace ndsafe::detail::codegen

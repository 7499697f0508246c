#pragma once

#include <ndsafe/codegen/axes.hpp>
#include <ndsafe/codegen/emitter.hpp>
#include <ndsafe/codegen/schedule.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>

#include <algorithm>
#include <string>

// Group kernels. A group is a work-group on a GPU, and one work-item on a CPU. The variables `nd_x`, `nd_y` and `nd_z`
// hold its index, and the interior is a box of whole groups.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline placement place_groups(const situation& s) {
    const range_shape& range = s.shape.range;
    placement result{.form = {.rank = range.rank, .has_aliases = s.has_aliases, .group = range.group},
                     .work_items = range};
    for (int axis = 0; axis < 3; ++axis)
        result.provable.end[axis] = range.extent[axis] / range.group[axis];
    result.positions.end = count_groups(range.extent, range.group);
    result.form.is_narrow = can_narrow(s);
    result.span = {0, 0, 0}; // `first` counts groups
    if (s.limits.is_cpu) result.work_items = {range.rank, result.positions.end, {1, 1, 1}};
    return result;
}

/// The group of this work-item, with its origin and the extent of its items that are in range.
inline value current_group(builder& kernel, const variant& form) {
    value group = current_item(kernel, form, type_kind::group);
    group.within = the_groups;
    values sizes;
    for (int axis = 0; axis < form.rank; ++axis) {
        const value size = kernel.number(form.group[axis]);
        const value first = infix(kernel, operation::multiply, kernel.item[static_cast<std::size_t>(axis)], size);
        group.axes.push_back(named(kernel, first, text("origin_", axis_names[axis])));
        const value rest = infix(kernel, operation::subtract, kernel.input(setting::whole, axis), group.axes.back());
        sizes.push_back(
            named(kernel, extreme(kernel, operation::minimum, rest, size), text("size_", axis_names[axis])));
        sizes.back().bound = kernel.bounds.between(kernel.bounds.constant(1), size.bound);
    }
    group.axes.insert(group.axes.end(), sizes.begin(), sizes.end());
    return group;
}

inline void write_group_position(builder& kernel, const variant& form) {
    kernel.lines(each_axis(kernel, form, "", "const long nd_$a = $first + ($int)get_group_id($n);\n"));
    kernel.line("const bool nd_is_interior = ",
                each_axis(kernel, form, " &&\n    ", "nd_$a >= $interior_first && nd_$a < $interior_end"), ";");
    if (kernel.device.is_cpu) return;
    kernel.lines(each_axis(kernel, form, "", "const long nd_local_$a = (int)get_local_id($n);\n") +
                 rank_in_group(form.group));
    if (!kernel.shares_halts) return;
    kernel.declarations += "volatile local int nd_halt;\n";
    kernel.line("if (nd_rank == 0) nd_halt = 0;");
    kernel.barrier();
}

inline generated_kernel generate_groups(const operands& all, const target& device, const survey& known,
                                        const variant& form) {
    builder kernel{all, device};
    adopt(kernel, form);
    kernel.group = form.group;
    kernel.is_group_level = kernel.blames_group = true;
    kernel.shares_halts = known.has_open_loops && !device.is_cpu;
    emitter emit{kernel};
    values arguments = emit.bind_kernel();
    std::string body = kernel.capture([&] {
        write_group_position(kernel, form);
        arguments[0] = current_group(kernel, form);
        emit.call(emit.operand_value(0), arguments);
    });
    const std::string barrier = kernel.capture([&] { kernel.barrier(); });
    if (body.ends_with("\n" + barrier)) body.resize(body.size() - barrier.size());
    return finish_kernel(kernel, body, form.has_aliases);
}

NDSAFE_DETAIL_ENTRY_DATA schedule group_schedule{place_groups, generate_groups, true};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/kernels/bins/blocks.hpp>
#include <ndsafe/kernels/bins/strips.hpp>
#include <ndsafe/kernels/parts/lower_kernel.hpp>

#include <cstddef>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The body that calls the function at `position`. The skeleton gives its arguments, but for the target.
inline ir::body lower_bin_step(const operands& all, std::size_t position, bool has_doubles) {
    const type& signature = *all[position].of;
    ir::body code;
    ir::lowering walk{all, code, has_doubles};
    walk.where = all[position].code->where();
    walk.blamed = ir::current_position(walk, type_kind::item, all[bin_roles::bin].rank);
    ir::meanings arguments;
    for (int k = 0; k < signature.count; ++k) {
        const type& of = *signature.fields[k].of;
        arguments.push_back(of.is_accessor()
                                ? walk.bind_operand(bin_roles::target, {}, of)
                                : walk.value(walk.add({.code = ir::opcode::parameter, .of = &of, .number = k})));
    }
    const ir::meaning result = walk.call(walk.bind_operand(position, {}, type_of<void>), arguments);
    if (signature.element->is_data()) code.root.result = result.data;
    return code;
}

inline ir::program lower_bins(const operands& all, const launch_shape& shape, const target& device) {
    ir::program kernel = lower_kernel(all, shape, device);
    survey& found = kernel.found;
    const survey of_item = found;
    for (std::size_t step = bin_roles{all}.flush; step < all.size(); step = next_sibling(all, step))
        ir::add_body(kernel, lower_bin_step(all, step, device.has_doubles), kernel_text::purpose_on(device), all);
    // The items set the pace, in the skeleton's loops.
    found.operations = of_item.operations;
    found.has_long_loops = of_item.has_long_loops;
    found.has_loops = true;
    // The survey speaks of memory.
    found.views[bin_roles::bin] = found.views[bin_roles::value] = {};
    found.extent_rules.erase_if([&](const extent_rule& rule) { return all[rule.view].variable != 0; });
    return kernel;
}

NDSAFE_DETAIL_ENTRY_DATA schedule bin_schedule{lower_bins, place_bins, traits_of_all<bin_block_form, bin_strip_form>};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

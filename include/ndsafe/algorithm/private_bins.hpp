#pragma once

#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/kernels/bins/policy.hpp>
#include <ndsafe/kernels/bins/roles.hpp>
#include <ndsafe/kernels/schedules.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <cstdint>
#include <initializer_list>
#include <utility>

// Runs a kernel of bins. `kernels/bins/roles.hpp` says what its parts do.

namespace ndsafe::detail {

/// What the items leave their bins or their values in. They have the extent of `model`.
inline operand bin_variable(const type& of, const operand& model) {
    operand view = dense_view(of, model.rank, model.shape.extent);
    view.variable = 1;
    return view;
}

struct private_bins {
    index_t count;
    const type& word;
    codegen::bin_rule rule;

    /// The text `flush`, as a function. It may call the elements of `target` `T`.
    operands flushed_by(const builtin& flush, const operand& target, std::initializer_list<capture> captures) const {
        operands parts;
        append_builtin(parts, flush, {type_of<void>, type_of<int>, word, word, seen_as(target, type_kind::atomic)},
                       {captures.begin(), captures.size()}, {{"T", target.of}});
        return parts;
    }

    /// `kernel` has at least one item, and its arguments are on the device.
    void run(const queue& q, operands kernel, const operands& flush, const operands& settle = {}) const {
        launch_shape shape = items_of(kernel[codegen::bin_roles::bin]);
        if (has_nested_filters(kernel)) kernel = unnested(q, kernel, shape.range.extent.product());
        kernel.push_back(dense_view(word, 1, shape_t::sizes(count)));
        append_constant(kernel, static_cast<std::uint8_t>(rule));
        append_parts(kernel, flush);
        append_parts(kernel, settle);

        if (may_repay_arranging(kernel, shape)) {
            const pending_launch as_given{q, codegen::bin_schedule, shape, kernel};
            if (as_given.found().ignores_axes) arrange_axes(as_given.found(), kernel, shape);
        }
        // Only a size that is stated gets past a driver that understates its limit.
        shape.range.group = shape_t::sizes(codegen::largest_bin_group(q.limits()));
        pending_launch{q, codegen::bin_schedule, shape, kernel}.run();
    }
};

} // namespace ndsafe::detail

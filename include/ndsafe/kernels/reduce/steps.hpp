#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/forwarding.hpp>
#include <ndsafe/ir/passes/lower/lowering.hpp>
#include <ndsafe/ir/passes/repeats.hpp>
#include <ndsafe/ir/passes/survey.hpp>
#include <ndsafe/ir/program.hpp>
#include <ndsafe/kernels/launch_shape.hpp>
#include <ndsafe/kernels/reduce/roles.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <cstdint>
#include <string>
#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The bodies of a reduction's program, in order. Each gives a value, from the parameters that its comment names.
enum class reduction_step : std::uint8_t {
    lift,               // (the element's number): the item's element as it is kept in a batch
    merge,              // (two neighbours in a batch)
    merge_in_any_order, // (any two in a batch)
    accumulate,         // (an accumulator, what a batch has come to)
    combine,            // (two accumulators)
    finish,             // (an accumulator): its result
};

/// The reduction's operands begin at `first`.
inline ir::body lower_step(const operands& all, int rank, bool has_doubles, reduction_step which,
                           std::size_t first = 0) {
    const reduction_roles roles{all, first};
    const type &accumulator = *all[roles.identity].of, &lifted = roles.lifted(all);
    const type source{.kind = type_kind::in, .element = all[roles.source].of, .count = rank};
    ir::body code;
    ir::lowering walk{all, code, has_doubles};
    walk.where = "nd::reduce";
    walk.blamed = ir::current_position(walk, type_kind::item, rank);
    const auto parameter = [&](int k, const type& of) {
        return walk.value(walk.add({.code = ir::opcode::parameter, .of = &of, .number = k}));
    };
    // A value in place of a function means that the first argument stays as it is.
    const auto call = [&](std::size_t function, const ir::meanings& arguments, const type& result) {
        const bool has_function = all[function].kind == operand_kind::function;
        const ir::meaning made =
            has_function ? walk.call(walk.bind_operand(function, {}, accumulator), arguments) : arguments[0];
        code.root.result = has_function ? ir::convert(walk, made, result).data : made.data;
    };

    switch (which) {
    case reduction_step::lift: {
        const ir::meaning element =
            walk.load(ir::element_within(walk, walk.bind_operand(roles.source, "source", source), walk.blamed));
        const index_t weight = code.root.weight + 1;
        call(roles.lift, {element, parameter(0, type_of<index_t>)}, lifted);
        code.root.weight = weight; // the source's own work is what a launch is planned by
        break;
    }
    case reduction_step::merge: call(roles.merge, {parameter(0, lifted), parameter(1, lifted)}, lifted); break;
    case reduction_step::merge_in_any_order:
        call(roles.combine, {parameter(0, lifted), parameter(1, lifted)}, lifted);
        break;
    case reduction_step::accumulate:
        call(roles.combine, {parameter(0, accumulator), parameter(1, lifted)}, accumulator);
        break;
    case reduction_step::combine:
        call(roles.combine, {parameter(0, accumulator), parameter(1, accumulator)}, accumulator);
        break;
    case reduction_step::finish: call(roles.finish, {parameter(0, accumulator)}, *all[roles.results].of); break;
    }
    return ir::forward_elements(ir::share_repeats(std::move(code), all), all);
}

/// The program whose first step is `lift`.
inline ir::program reduction_program(const std::string& where, ir::body lift, const operands& all,
                                     const launch_shape& shape, const target& device) {
    ir::program kernel{where, {}, {}};
    ir::add_body(kernel, std::move(lift), kernel_text::purpose_on(device), all);
    const index_t operations = kernel.found.operations;
    for (int k = 1; k <= static_cast<int>(reduction_step::finish); ++k)
        ir::add_body(kernel, lower_step(all, shape.range.rank, device.has_doubles, static_cast<reduction_step>(k)),
                     kernel_text::purpose_on(device), all);
    kernel.found.operations = operations;
    const reduction_roles roles{all};
    kernel.found.views[roles.results] = {.name = "results", .is_written = true, .is_only_at_item = false};
    kernel.found.views[roles.partials] = {.name = "partials", .is_written = true, .is_only_at_item = false};
    return kernel;
}

inline ir::program lower_reduction(const operands& all, const launch_shape& shape, const target& device) {
    return reduction_program("nd::reduce", lower_step(all, shape.range.rank, device.has_doubles, reduction_step::lift),
                             all, shape, device);
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/codegen/access.hpp>
#include <ndsafe/codegen/arithmetic.hpp>
#include <ndsafe/codegen/skeleton.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/codegen/walker.hpp>
#include <ndsafe/core/cold.hpp>

#include <cstddef>
#include <string>
#include <utility>

// The phases of a group kernel. On a GPU every work-item runs the group-level code, takes a few of the items of a
// phase in turn, and then meets a barrier. On a CPU one work-item runs the whole group, and a phase is a loop.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The `which`-th set of numbers in an item or a group: see `value::axes`.
inline values axes_of(const value& v, std::ptrdiff_t which) {
    return {v.axes.begin() + which * v.of->count, v.axes.begin() + (which + 1) * v.of->count};
}

inline value product_of(builder& kernel, const values& sizes) {
    value product = sizes[0];
    for (std::size_t axis = 1; axis < sizes.size(); ++axis)
        product = infix(kernel, operation::multiply, product, sizes[axis]);
    return product;
}

/// Declares an array that the group's work-items share, and returns its name.
inline std::string shared_array(builder& kernel, const type& element, index_t count, std::string_view hint) {
    kernel.found.shared_bytes += element.size * count;
    std::string name = kernel.fresh(hint);
    kernel.declarations +=
        text(kernel.device.is_cpu ? "" : "local ", kernel.types.name(element), " ", name, "[", count, "];\n");
    return name;
}

inline const char* counter_type_for(const builder& kernel, const value& count) {
    return kernel.bounds.always(count.bound).magnitude() < 1 << 30 ? "uint" : "long";
}

/// Runs `body` for each `nd_k` below `count`, shared among the group's work-items.
inline void share_out(builder& kernel, const value& count, const std::string& body) {
    const index_t workers = kernel.workers();
    const interval known = kernel.bounds.always(count.bound);
    const bool is_even = !kernel.device.is_cpu && known.is_single() && known.low % workers == 0;
    if (is_even && known.low / workers <= tuning::unrolled_turns / 2) kernel.line("#pragma unroll");
    kernel.lines(fill(R"(
for ($type nd_round = 0, nd_k = $first; $tested < ($type)$count; nd_round += $workers, nd_k += $workers) {
    $body
}
)",
                      {{"type", counter_type_for(kernel, count)},
                       {"first", kernel.device.is_cpu ? "0" : "nd_rank"},
                       {"tested", is_even ? "nd_round" : "nd_k"}, // so that the compiler can count the rounds
                       {"count", count.code},
                       {"workers", workers},
                       {"body", body}}));
}

inline void end_phase(builder& kernel) {
    if (!kernel.device.is_cpu) kernel.barrier();
}

inline value declare_shared(builder& kernel, const node& declaration) {
    const type& of = *declaration.declared->of;
    const std::string name = shared_array(kernel, *of.element, of.shape.product(), declaration.declared->name);
    share_out(kernel, kernel.number(of.shape.product()), text(name, "[nd_k] = ", kernel.types.zero(*of.element), ";"));
    end_phase(kernel);
    return {.of = &of, .code = name, .storage = kernel.new_storage()};
}

inline value declare_per_item(walker& walk, const node& declaration) {
    builder& kernel = walk.kernel;
    const type& of = *declaration.declared->of;
    const value first = pinned(kernel, walk.read(*declaration.first));
    const index_t count = kernel.group.product() / kernel.workers();
    const std::string name = kernel.fresh(declaration.declared->name);
    kernel.found.carried_bytes += of.element->size;
    kernel.stack.add_variable(*of.element, count);
    kernel.declarations += text(kernel.types.name(*of.element), " ", name, "[", count, "];\n");
    if (!kernel.device.is_cpu) kernel.line("#pragma unroll");
    kernel.line("for (int nd_k = 0; nd_k < ", count, "; ++nd_k) ",
                assignment(kernel, rvalue(*of.element, name + "[nd_k]", false), first));
    return {.of = &of, .code = name, .storage = kernel.new_storage()};
}

/// Captures the statements of a phase.
template <class Write>
std::string capture_phase(builder& kernel, Write write) {
    kernel.is_group_level = false;
    std::string body = kernel.capture_conditional(write);
    kernel.is_group_level = true;
    return body;
}

/// Counters from 0 up to each of `sizes`, with bounds to match.
inline values counters_for(builder& kernel, const values& sizes, std::string_view prefix) {
    values counters;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const term_id last = kernel.bounds.plus(kernel.bound_of(sizes[axis]), -1);
        counters.push_back(rvalue(type_of<index_t>, text(prefix, axis_names[axis]), true,
                                  kernel.bounds.between(kernel.bounds.constant(0), last)));
    }
    return counters;
}

/// The statement that ends a long phase's loop after a fault in it, if there can be one.
inline std::string stop_after_fault(builder& kernel, const values& sizes) {
    const bool is_short = interval{0, few_turns}.contains(kernel.bounds.always(product_of(kernel, sizes).bound));
    return is_short || kernel.checks.empty() ? "" : "if (nd_fault.site != 0) break;\n";
}

/// A CPU's loops over what `write` writes. Compilers use only half of the widest vectors unless they are told, but a
/// body with checks has gathers, which are slower in vectors than singly.
template <class Write>
void nest_loops(builder& kernel, const values& counters, const values& sizes, Write write) {
    const std::size_t checks_before = kernel.checks.size();
    std::string body = kernel.capture(write);
    const interval width = kernel.bounds.always(kernel.bound_of(sizes[0]));
    const bool is_plain = kernel.is_interior && kernel.checks.size() == checks_before &&
                          !kernel.found.has_long_phases && !kernel.device.is_intel && width.is_single() &&
                          width.low % tuning::vector_items == 0;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const std::string& k = counters[axis].code;
        body.insert(0, stop_after_fault(kernel, sizes));
        body = kernel.capture(
            [&] { // Unrolling a whole group gains nothing, and has led Intel's compiler to emit an illegal instruction.
                if (axis == 0 && is_plain)
                    kernel.line("#pragma clang loop vectorize_width(", tuning::vector_items, ")");
                if (axis > 0 && kernel.device.is_intel) kernel.line("#pragma unroll 1");
                kernel.block(text("for (long ", k, " = 0; ", k, " < ", sizes[axis].code, "; ++", k, ")"), body);
            });
    }
    kernel.lines(body);
}

/// Runs `body` at each item of this GPU work-item. They lie a work-group apart, so that neighbours stay neighbours.
inline void take_turns(builder& kernel, const std::string& body) {
    std::string position;
    for (int axis = 0; axis < kernel.rank; ++axis)
        position += text(
            "const long nd_local_", axis_names[axis], " = (int)get_local_id(", axis, ")",
            kernel.work_group[axis] < kernel.group[axis] ? text(" + nd_turn * ", kernel.work_group[axis]) : "", ";\n");
    kernel.line("#pragma unroll");
    kernel.block(text("for (int nd_turn = 0; nd_turn < ", kernel.group.product() / kernel.workers(), "; ++nd_turn)"),
                 position + body);
}

/// Writes a phase twice: for groups in the interior, and for the rest. The barriers stay outside that choice.
template <class Write>
void write_both_ways(builder& kernel, Write write) {
    const std::size_t checks_before = kernel.checks.size();
    kernel.is_interior = true;
    kernel.block("if (nd_is_interior)", capture_phase(kernel, write));
    kernel.is_interior = false;
    kernel.block("else", capture_phase(kernel, write));
    // No branch here, as PoCL miscompiles one on the fault that stands before a barrier in a loop.
    if (kernel.shares_halts && kernel.checks.size() > checks_before) kernel.line("atomic_or(&nd_halt, nd_fault.site);");
}

/// Calls `work` with the item at `local` in the group.
template <class Work>
void run_item(builder& kernel, const value& group, const values& local, Work& work) {
    const values origin = axes_of(group, 1);
    value item{.of = &position_type(type_kind::item, group.of->count), .within = the_range};
    for (std::size_t axis = 0; axis < local.size(); ++axis)
        item.axes.push_back(named(kernel, infix(kernel, operation::add, origin[axis], local[axis]), axis_names[axis]));
    const values blamed = std::exchange(kernel.item, item.axes);
    kernel.blames_group = false;
    item.axes.insert(item.axes.end(), local.begin(), local.end());
    work(item);
    kernel.item = blamed;
    kernel.blames_group = true;
}

/// Runs `work` with each item of the group that is in range, as one of the two ways of a phase.
template <class Work>
void run_items(builder& kernel, const value& group, Work work) {
    values sizes = axes_of(group, 2);
    for (int axis = 0; kernel.is_interior && axis < group.of->count; ++axis)
        sizes[static_cast<std::size_t>(axis)] = kernel.number(kernel.group[axis]);
    const values local = counters_for(kernel, sizes, "nd_local_");
    const auto write_item = [&] { run_item(kernel, group, local, work); };
    if (kernel.device.is_cpu) return nest_loops(kernel, local, sizes, write_item);
    const std::string body = kernel.capture(write_item);
    if (kernel.is_interior) return take_turns(kernel, body);
    std::string in_range;
    for (std::size_t axis = 0; axis < local.size(); ++axis)
        in_range = both(in_range, infix(kernel, operation::less, local[axis], sizes[axis]).code);
    take_turns(kernel, kernel.capture([&] { kernel.block(text("if (", bare(in_range), ")"), body); }));
}

inline void for_each_item(walker& walk, const value& group, const value& phase) {
    builder& kernel = walk.kernel;
    write_both_ways(kernel, [&] { run_items(kernel, group, [&](const value& item) { walk.call(phase, {item}); }); });
    end_phase(kernel);
}

/// The sizes of a phase's loops, or zeros if data has made them long and there has been a fault.
inline values unless_halted(builder& kernel, values sizes) {
    const value count = product_of(kernel, sizes);
    if (!kernel.bounds.is_swayed(count.bound) ||
        interval{0, few_turns_over_data}.contains(kernel.bounds.always(count.bound)))
        return sizes;
    std::string turns = count.code; // which may have wrapped round, but not unless one of the sizes is large
    for (const value& size : sizes)
        turns += " | " + size.code;
    const value halted = named(kernel, rvalue(type_of<bool>, is_halted(kernel, turns), false), "halted");
    for (value& size : sizes)
        size = pinned(kernel, select(kernel, halted, kernel.number(0), size));
    return sizes;
}

inline void for_each_index(walker& walk, const value& extent, const value& phase) {
    builder& kernel = walk.kernel;
    values sizes = coordinates(kernel, extent);
    for (value& size : sizes)
        if (kernel.bounds.always(kernel.bound_of(size)).low < 0 || !size.is_stable)
            size = pinned(kernel, extreme(kernel, operation::maximum, size, kernel.number(0)));
    const values counters = counters_for(kernel, sizes, "nd_index_");
    const value index{.of = &position_type(type_kind::index, extent.of->count), .axes = counters};
    kernel.is_group_level = false;
    sizes = unless_halted(kernel, sizes);
    kernel.is_group_level = true;
    const auto write_index = [&] { walk.call(phase, {index}); };
    if (kernel.device.is_cpu) return write_both_ways(kernel, [&] { nest_loops(kernel, counters, sizes, write_index); });

    const value count = pinned(kernel, product_of(kernel, sizes));
    const char* counter_type = counter_type_for(kernel, count);
    std::string unflatten, rest = "nd_k";
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const std::string size = text("(", counter_type, ")", sizes[axis].code);
        unflatten +=
            text("const long ", counters[axis].code, " = ", rest, axis + 1 < sizes.size() ? " % " + size : "", ";\n");
        rest += " / " + size;
    }
    write_both_ways(kernel, [&] {
        const std::string body = kernel.capture(write_index);
        share_out(kernel, count, stop_after_fault(kernel, sizes) + unflatten + body);
    });
    end_phase(kernel);
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

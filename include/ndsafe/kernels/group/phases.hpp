#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/group/collectives.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/opencl/printer.hpp>

#include <string>

// The phases of a group kernel. On a GPU every work-item runs the group-level code, takes a few of the items of a
// phase in turn, and then meets a barrier. On a CPU one work-item runs the whole group, and a phase is a loop.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* shared_out = R"(
$unroll
for ($type nd_round = 0, nd_k = $first; $tested < ($type)$count; nd_round += $workers, nd_k += $workers) {
    $body
}
)";

inline constexpr const char* group_vote = R"(
if ($is_halted) nd_halt = 1;
$barrier
const int $name = nd_halt;
$barrier
)";

class phase_printer final : public body_printer {
public:
    using body_printer::body_printer;

private:
    void print_for_group(id which) override {
        const instruction& step = code_[which];
        const char* const axis = axis_names[step.is_value() ? step.axis() : 0];
        if (step.code == opcode::items_in_range) define(which, {text("nd_size_", axis)});
        if (step.code == opcode::in_interior) define(which, {"nd_is_interior"});
        if (step.code == opcode::counter) define(which, {text("nd_local_", axis)});
        if (step.code == opcode::slot) define(which, {slot(step)});
        if (step.code == opcode::shared) print_shared(which);
        if (step.code == opcode::per_item) print_per_item(which);
        if (step.code == opcode::barrier) line(group_barrier);
        // No branch here, as PoCL 3.1 miscompiles one on the fault that stands before a barrier in a loop.
        if (step.code == opcode::share_fault) line("atomic_or(&nd_halt, nd_fault.site);");
        if (step.code == opcode::group_halted) print_vote(which);
        if (!step.is_phase()) return;

        is_in_phase_ = true;
        const std::string phase = step.code == opcode::for_items     ? for_items(step)
                                  : step.code == opcode::for_indices ? for_indices(step)
                                  : step.code == opcode::join
                                      ? joined_totals(kernel_, totals_of(step, 0), operand(step, 0).text)
                                      : scanned(kernel_, totals_of(step, 0), operand(step, 0).text,
                                                code_[step.operands[0]].of->shape.product());
        lines_ += phase;
        is_in_phase_ = false;
    }

    bool is_cpu() const { return kernel_.device.is_cpu; }
    index_t workers() const { return workers_of(kernel_); }
    index_t turns() const { return code_.group.product() / workers(); }

    combiner totals_of(const instruction& phase, std::size_t region) {
        const ir::region& combine = phase.regions[region];
        const type& of = *code_[combine.result].of;
        return {of, [this, &combine, &of](const std::string& total, const std::string& other) {
                    const printed_region made = print_function(combine, {total, other});
                    return made.lines + assignment(kernel_, of, total, made.result.text);
                }};
    }

    std::string slot(const instruction& place) {
        const instruction& array = code_[place.operands[0]];
        if (array.code == opcode::per_item && !is_cpu()) return operand(place, 0).text + "[nd_turn]";
        const triple& shape = array.code == opcode::per_item ? code_.group : array.of->shape;
        const std::string offset = for_axes(static_cast<int>(place.operands.size()) - 1, " + ", [&](int axis) {
            const c_value& k = operand(place, to_size(axis) + 1);
            return text(is_cpu() ? k.operand() : k.as_int(),
                        axis == 0 ? "" : text(" * ", layout::dense(shape).stride[axis]));
        });
        return operand(place, 0).text + subscript(place, offset);
    }

    void print_shared(id which) {
        const type& of = *code_[which].of;
        const index_t count = of.shape.product();
        values_[which] = {shared_array(kernel_, *of.element, count, code_[which].name)};
        lines_ += share_out(text(count), count, true,
                            text(values_[which].text, "[nd_k] = ", kernel_.types.zero(*of.element), ";"));
    }

    void print_per_item(id which) {
        const type& of = *code_[which].of->element;
        const std::string name = (values_[which] = {kernel_.fresh(code_[which].name)}).text;
        kernel_.stack.add_variable(of, turns());
        kernel_.declare(text(kernel_.types.name(of), " ", name, "[", turns(), "];"));
        if (!is_cpu()) line("#pragma unroll");
        lines_ += text("for (int nd_k = 0; nd_k < ", turns(), "; ++nd_k) ",
                       assignment(kernel_, of, name + "[nd_k]", operand(code_[which], 0).text));
    }

    void print_vote(id which) {
        values_[which] = {kernel_.fresh("halted")};
        lines_ += fill(
            group_vote,
            {{"is_halted", is_halted(kernel_, "1", false)}, {"barrier", group_barrier}, {"name", values_[which].text}});
    }

    static const char* counter_type_for(ir::wide most) { return most < 1 << 30 ? "uint" : "long"; }

    /// Runs `body` for each `nd_k` below `count`, shared among the group's work-items.
    std::string share_out(const std::string& count, ir::wide most, bool is_constant, const std::string& body) const {
        const bool is_even = !is_cpu() && is_constant && most % workers() == 0;
        return fill(shared_out,
                    {{"unroll", is_even && most / workers() <= ir::unrolled_turns / 2 ? "#pragma unroll" : ""},
                     {"type", counter_type_for(most)},
                     {"first", is_cpu() ? "0" : "nd_rank"},
                     {"tested", is_even ? "nd_round" : "nd_k"}, // so that the compiler can count the rounds
                     {"count", count},
                     {"workers", workers()},
                     {"body", body}});
    }

    static std::string stop_for(const instruction& phase) {
        return phase.is(ir::mark::stops) ? text("if (", has_faulted, ") break;\n") : "";
    }

    /// Compilers use only half of the widest vectors unless they are told, but a body with checks has gathers, which
    /// are slower in vectors than singly.
    bool suits_vectors(const instruction& phase, ir::wide width) const {
        for (const id which : ir::everything_in(code_, phase.regions[0]))
            if (code_[which].code == opcode::check ||
                (code_[which].code == opcode::loop && !code_[which].is(ir::mark::unrolled)))
                return false;
        return phase.is(ir::mark::interior) && !kernel_.device.is_intel && width > 0 &&
               width % tuning::vector_items == 0;
    }

    /// A CPU's loops over `body`. `width` is the first of the sizes if that is a constant, and otherwise 0.
    std::string nested_loops(const instruction& phase, const c_values& sizes, ir::wide width, std::string body) {
        for (int axis = 0; axis < std::ssize(sizes); ++axis) {
            // Unrolling a whole group gains nothing, and has led Intel's compiler to emit an illegal instruction.
            const std::string pragma = axis == 0 && suits_vectors(phase, width)
                                           ? text("#pragma clang loop vectorize_width(", tuning::vector_items, ")\n")
                                       : axis > 0 && kernel_.device.is_intel ? "#pragma unroll 1\n"
                                                                             : "";
            body =
                pragma + braced(along(kernel_, axis, "for (long nd_local_$a = 0; nd_local_$a < $size; ++nd_local_$a)",
                                      {{"size", sizes[to_size(axis)].operand()}}),
                                stop_for(phase) + body);
        }
        return body;
    }

    /// Runs `body` with each item of the group that is in range. A GPU work-item's items lie a work-group apart, so
    /// that neighbours stay neighbours.
    std::string each_item(const instruction& phase, const std::string& body) {
        const bool is_interior = phase.is(ir::mark::interior);
        const triple &group = code_.group, &work_group = kernel_.form.work_group;
        c_values sizes;
        for (int axis = 0; axis < kernel_.form.rank; ++axis)
            sizes.push_back({is_interior ? text(group[axis], "L") : text("nd_size_", axis_names[axis])});
        if (is_cpu()) return nested_loops(phase, sizes, group[0], body);

        const std::string position = for_axes(kernel_.form.rank, "", [&](int axis) {
            return along(kernel_, axis, "const long nd_local_$a = (int)get_local_id($n)$turn;\n",
                         {{"turn", work_group[axis] < group[axis] ? text(" + nd_turn * ", work_group[axis]) : ""}});
        });
        const std::string in_range = each_axis(kernel_, " & ", "((int)nd_local_$a < (int)nd_size_$a)");
        return "#pragma unroll\n" + braced(text("for (int nd_turn = 0; nd_turn < ", turns(), "; ++nd_turn)"),
                                           position + (is_interior ? body : braced(text("if (", in_range, ")"), body)));
    }

    /// To make a total, each work-item of a GPU, or each column of a CPU's whole group, first totals its own items.
    std::string for_items(const instruction& phase) {
        const printed_region item = print(phase.regions[0]);
        if (phase.operands.empty()) return each_item(phase, item.lines);

        const combiner totals = totals_of(phase, 1);
        const auto add_items = [&](const std::string& total, const std::string& is_first) {
            return each_item(phase, item.lines + added_to_total(kernel_, totals, total, is_first, item.result.text));
        };
        const auto is_first_along = [&](int first_axis) {
            return "true" + each_axis(kernel_, "", " && nd_local_$a == 0", first_axis);
        };
        // Intel's compiler vectorises a loop only if it has a single total, and PoCL's loses the columns of a partial
        // group.
        const bool has_columns = is_cpu() && phase.is(ir::mark::interior) && !kernel_.device.is_intel &&
                                 code_.group[0] * totals.of.size <= tuning::column_bytes;
        if (!has_columns) return add_items(operand(phase, 0).text, is_cpu() ? is_first_along(0) : "nd_turn == 0");
        return joined_columns(kernel_, totals, code_.group[0], add_items("nd_columns[nd_local_x]", is_first_along(1)),
                              operand(phase, 0).text);
    }

    std::string for_indices(const instruction& phase) {
        c_values sizes = operands_of(phase);
        const std::string count = sizes.back().operand(), body = print(phase.regions[0]).lines;
        sizes.pop_back();
        const instruction& width = code_[phase.operands[0]];
        if (is_cpu()) return nested_loops(phase, sizes, width.code == opcode::integer ? width.number : 0, body);

        std::string unflatten, rest = "nd_k";
        for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
            const std::string size = text("(", counter_type_for(phase.number), ")", sizes[axis].operand());
            unflatten += text("const long nd_local_", axis_names[axis], " = ", rest,
                              axis + 1 < sizes.size() ? " % " + size : "", ";\n");
            rest += " / " + size;
        }
        return share_out(count, phase.number, code_[phase.operands.back()].code == opcode::integer,
                         stop_for(phase) + unflatten + body);
    }
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

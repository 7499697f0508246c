#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/group/collectives.hpp>
#include <ndsafe/kernels/group/scan.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/opencl/printer.hpp>

#include <cstddef>
#include <string>

// The code of a group kernel between its phases, which is the same whether a work-group or a loop runs them.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* group_vote = R"(
if ($is_halted) nd_halt = 1;
$barrier
const int $name = nd_halt;
$barrier
)";

class phase_printer : public body_printer {
public:
    using body_printer::body_printer;

protected:
    /// The place of an element of a shared array, or of an item's own value.
    virtual std::string slot(const instruction& place) = 0;
    virtual void print_shared(id which) = 0;
    virtual void print_per_item(id which) = 0;
    virtual std::string for_items(const instruction& phase) = 0;
    virtual std::string for_indices(const instruction& phase) = 0;
    /// Makes each work-item's total the whole group's.
    virtual std::string join(const instruction& phase) = 0;
    virtual std::string scan(const group_scan& wanted) = 0;

    combiner totals_of(const instruction& phase, std::size_t region) {
        const ir::region& combine = phase.regions[region];
        const type& of = *code_[combine.result].of;
        return {of, [this, &combine, &of](const std::string& total, const std::string& other) {
                    const printed_region made = print_function(combine, {total, other});
                    return made.lines + assignment(kernel_, of, total, made.result.text);
                }};
    }

    static std::string stop_for(const instruction& phase) {
        return phase.is(ir::mark::stops) ? text("if (", has_faulted, ") break;\n") : "";
    }

    /// The slot in a dense array of this shape. `spell` gives the text of each index.
    std::string dense_slot(const instruction& place, const shape_t& shape, std::string (c_value::*spell)() const) {
        const std::string offset = for_axes(static_cast<int>(place.operands.size()) - 1, " + ", [&](int axis) {
            return text((operand(place, to_size(axis) + 1).*spell)(),
                        axis == 0 ? "" : text(" * ", layout::dense(shape).stride[axis]));
        });
        return operand(place, 0).text + subscript(place, offset);
    }

    /// Declares a private array with a value for each of a work-item's `turns`, and returns the loop that fills it.
    std::string per_item_array(id which, index_t turns) {
        const type& of = *code_[which].of->element;
        const std::string name = (values_[which] = {kernel_.fresh(code_[which].name)}).text;
        kernel_.stack.add_variable(of, turns);
        kernel_.declare(text(kernel_.types.name(of), " ", name, "[", turns, "];"));
        return text("for (int nd_k = 0; nd_k < ", turns, "; ++nd_k) ",
                    assignment(kernel_, of, name + "[nd_k]", operand(code_[which], 0).text));
    }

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
        const std::string phase = text_of_phase(step);
        lines_ += phase;
        is_in_phase_ = false;
    }

    std::string text_of_phase(const instruction& phase) {
        if (phase.code == opcode::for_items) return for_items(phase);
        if (phase.code == opcode::for_indices) return for_indices(phase);
        if (phase.code == opcode::join) return join(phase);
        return scan({totals_of(phase, 0), operand(phase, 0).text, code_[phase.operands[0]].of->shape.product(),
                     phase.operands.size() > 1 ? operand(phase, 1).text : ""});
    }

    void print_vote(id which) {
        values_[which] = {kernel_.fresh("halted")};
        lines_ += fill(
            group_vote,
            {{"is_halted", is_halted(kernel_, "1", false)}, {"barrier", group_barrier}, {"name", values_[which].text}});
    }
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

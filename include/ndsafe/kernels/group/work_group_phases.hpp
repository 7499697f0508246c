#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/group/phases.hpp>

#include <cstddef>
#include <string>

// The phases of a group kernel on a GPU. Every work-item runs the group-level code, takes a few of the items of a phase
// in turn, and then meets a barrier.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* shared_out = R"(
$unroll
for ($type nd_round = 0, nd_k = nd_rank; $tested < ($type)$count; nd_round += $workers, nd_k += $workers) {
    $body
}
)";

class work_group_phase_printer final : public phase_printer {
public:
    using phase_printer::phase_printer;

private:
    index_t workers() const { return kernel_.form.work_group.product(); }
    index_t turns() const { return code_.group.product() / workers(); }

    std::string slot(const instruction& place) override {
        const instruction& array = code_[place.operands[0]];
        if (array.code == opcode::per_item) return operand(place, 0).text + "[nd_turn]";
        return dense_slot(place, to_shape(array.of->shape), &c_value::as_int);
    }

    void print_shared(id which) override {
        const type& of = *code_[which].of;
        const index_t count = of.shape.product();
        values_[which] = {shared_array(kernel_, *of.element, count, code_[which].name)};
        lines_ += share_out(text(count), count, true,
                            text(values_[which].text, "[nd_k] = ", kernel_.types.zero(*of.element), ";"));
    }

    void print_per_item(id which) override { lines_ += "#pragma unroll\n" + per_item_array(which, turns()); }

    /// To make a total, each work-item first totals its own items.
    std::string for_items(const instruction& phase) override {
        const printed_region item = print(phase.regions[0]);
        if (phase.operands.empty()) return each_item(phase, item.lines);
        return each_item(phase, item.lines + added_to_total(kernel_, totals_of(phase, 1), operand(phase, 0).text,
                                                            "nd_turn == 0", item.result.text));
    }

    std::string for_indices(const instruction& phase) override {
        c_values sizes = operands_of(phase);
        const std::string count = sizes.back().operand(), body = print(phase.regions[0]).lines;
        sizes.pop_back();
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

    std::string join(const instruction& phase) override {
        return joined_totals(kernel_, totals_of(phase, 0), operand(phase, 0).text);
    }

    std::string scan(const group_scan& wanted) override { return scanned_in_work_group(kernel_, wanted); }

    static const char* counter_type_for(ir::wide most) { return most < 1 << 30 ? "uint" : "long"; }

    /// Runs `body` for each `nd_k` below `count`, shared among the group's work-items.
    std::string share_out(const std::string& count, ir::wide most, bool is_constant, const std::string& body) const {
        const bool is_even = is_constant && most % workers() == 0;
        return fill(shared_out,
                    {{"unroll", is_even && most / workers() <= ir::unrolled_turns / 2 ? "#pragma unroll" : ""},
                     {"type", counter_type_for(most)},
                     {"tested", is_even ? "nd_round" : "nd_k"}, // so that the compiler can count the rounds
                     {"count", count},
                     {"workers", workers()},
                     {"body", body}});
    }

    /// Runs `body` with each item of the group that is in range. A work-item's items lie a work-group apart, so that
    /// neighbours stay neighbours.
    std::string each_item(const instruction& phase, const std::string& body) {
        const triple group = to_grid(code_.group), work_group = kernel_.form.work_group;
        const std::string position = for_axes(kernel_.form.rank, "", [&](int axis) {
            return along(kernel_, axis, "const long nd_local_$a = (int)get_local_id($n)$turn;\n",
                         {{"turn", work_group[axis] < group[axis] ? text(" + nd_turn * ", work_group[axis]) : ""}});
        });
        const std::string in_range = each_axis(kernel_, " & ", "((int)nd_local_$a < (int)nd_size_$a)");
        const std::string item = phase.is(ir::mark::interior) ? body : braced(text("if (", in_range, ")"), body);
        return "#pragma unroll\n" +
               braced(text("for (int nd_turn = 0; nd_turn < ", turns(), "; ++nd_turn)"), position + item);
    }
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

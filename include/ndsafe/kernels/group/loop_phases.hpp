#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/group/phases.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <string>

// The phases of a group kernel on a CPU. One work-item runs the whole group, and a phase is a loop.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

class loop_phase_printer final : public phase_printer {
public:
    using phase_printer::phase_printer;

private:
    std::string slot(const instruction& place) override {
        const instruction& array = code_[place.operands[0]];
        return dense_slot(place, array.code == opcode::per_item ? code_.group : to_shape(array.of->shape),
                          &c_value::operand);
    }

    void print_shared(id which) override {
        const type& element = *code_[which].of->element;
        const index_t count = code_[which].of->shape.product();
        const std::string name = (values_[which] = {kernel_.fresh(code_[which].name)}).text;
        kernel_.declare(text(kernel_.types.name(element), " ", name, "[", count, "];"), element.size * count);
        line(text("for (uint nd_k = 0; nd_k < ", count, "; ++nd_k) ", name, "[nd_k] = ", kernel_.types.zero(element),
                  ";"));
    }

    void print_per_item(id which) override { lines_ += per_item_array(which, code_.group.product()); }

    /// To make a total, each column of a whole group first totals its own items, so that the loop vectorises.
    std::string for_items(const instruction& phase) override {
        const printed_region item = print(phase.regions[0]);
        if (phase.operands.empty()) return each_item(phase, item.lines);

        const combiner totals = totals_of(phase, 1);
        const auto add_items = [&](const std::string& total, int first_axis) {
            const std::string is_first = "true" + each_axis(kernel_, "", " && nd_local_$a == 0", first_axis);
            return each_item(phase, item.lines + added_to_total(kernel_, totals, total, is_first, item.result.text));
        };
        // PoCL 3.1 loses the columns of a partial group.
        const bool has_columns = phase.is(ir::mark::interior) && !kernel_.device.quirks.vectorises_across_items &&
                                 code_.group[0] * totals.of.size <= tuning::column_bytes;
        if (!has_columns) return add_items(operand(phase, 0).text, 0);
        return joined_columns(kernel_, totals, code_.group[0], add_items("nd_columns[nd_local_x]", 1),
                              operand(phase, 0).text);
    }

    std::string for_indices(const instruction& phase) override {
        c_values sizes = operands_of(phase);
        sizes.pop_back(); // their product
        const instruction& width = code_[phase.operands[0]];
        return nested_loops(phase, sizes, width.code == opcode::integer ? width.number : 0,
                            print(phase.regions[0]).lines);
    }

    std::string join(const instruction& /*phase*/) override { return {}; }

    std::string scan(const group_scan& wanted) override { return scanned_in_loop(kernel_, wanted); }

    /// Compilers use only half of the widest vectors unless they are told, but a body with checks has gathers, which
    /// are slower in vectors than singly.
    bool suits_vectors(const instruction& phase, ir::wide width) const {
        for (const id which : ir::everything_in(code_, phase.regions[0]))
            if (code_[which].code == opcode::check ||
                (code_[which].code == opcode::loop && !code_[which].is(ir::mark::unrolled)))
                return false;
        return phase.is(ir::mark::interior) && !kernel_.device.quirks.vectorises_across_items && width > 0 &&
               width % tuning::vector_items == 0;
    }

    /// Loops over `body`. `width` is the first of the sizes if that is a constant, and otherwise 0.
    std::string nested_loops(const instruction& phase, const c_values& sizes, ir::wide width, std::string body) {
        for (int axis = 0; axis < std::ssize(sizes); ++axis) {
            const std::string pragma = axis == 0 && suits_vectors(phase, width)
                                           ? text("#pragma clang loop vectorize_width(", tuning::vector_items, ")\n")
                                       : axis > 0 && kernel_.device.quirks.breaks_unrolled_groups ? "#pragma unroll 1\n"
                                                                                                  : "";
            body =
                pragma + braced(along(kernel_, axis, "for (long nd_local_$a = 0; nd_local_$a < $size; ++nd_local_$a)",
                                      {{"size", sizes[to_size(axis)].operand()}}),
                                stop_for(phase) + body);
        }
        return body;
    }

    /// Runs `body` with each item of the group that is in range.
    std::string each_item(const instruction& phase, const std::string& body) {
        c_values sizes;
        for (int axis = 0; axis < kernel_.form.rank; ++axis)
            sizes.push_back(
                {phase.is(ir::mark::interior) ? text(code_.group[axis], "L") : text("nd_size_", axis_names[axis])});
        return nested_loops(phase, sizes, code_.group[0], body);
    }
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/opencl/arithmetic.hpp>
#include <ndsafe/opencl/atomics.hpp>
#include <ndsafe/opencl/faults.hpp>
#include <ndsafe/opencl/inlining.hpp>
#include <ndsafe/opencl/kernel_text.hpp>
#include <ndsafe/opencl/watching.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The half of the printer that names values, and reads and writes places. Every guard takes effect here: a bad read
/// gives zero and a bad write is dropped.
class access_printer {
public:
    access_printer(const access_printer&) = delete;
    access_printer& operator=(const access_printer&) = delete;

protected:
    using id = ir::id;
    using instruction = ir::instruction;
    using opcode = ir::opcode;

    access_printer(kernel_text& kernel, const ir::body& code)
        : kernel_{kernel}, code_{code}, is_inlined_{code}, values_{code}, item_{kernel.position()} {}
    ~access_printer() = default;

    template <class... Pieces>
    void line(const Pieces&... pieces) {
        lines_ += text(pieces..., "\n");
    }

    const c_value& operand(const instruction& step, std::size_t k) const { return values_[step.operands[k]]; }

    c_values operands_of(const instruction& step, std::size_t first = 0) const {
        c_values all;
        for (std::size_t k = first; k < step.operands.size(); ++k)
            all.push_back(operand(step, k));
        return all;
    }

    std::string guard_of(const instruction& step) const {
        return step.guard == id::none ? "" : values_[step.guard].operand();
    }

    /// Declares something for an instruction, and returns its name.
    const std::string& declare(id which, const char* qualifier, const char* fallback_name, const std::string& first) {
        const instruction& step = code_[which];
        const bool is_users = !step.name.empty() && (!step.of->is_scalar() || step.code == opcode::variable);
        is_users ? kernel_.stack.add_variable(*step.of) : kernel_.stack.add_temporary(*step.of);
        values_[which] = {kernel_.fresh(step.name.empty() ? fallback_name : step.name.c_str())};
        line(qualifier, kernel_.types.name(*step.of), " ", values_[which].text, " = ", first, ";");
        return values_[which].text;
    }

    const std::string& declare_zero(id which, const char* fallback_name) {
        return declare(which, "", fallback_name, code_[which].of->is_scalar() ? "0" : "{0}");
    }

    /// Says what an instruction's value is.
    void define(id which, c_value value) {
        if (is_inlined_(which))
            values_[which] = std::move(value);
        else if (is_inlined_.is_used(which))
            declare(which, "const ", "t", value.text);
    }

    /// A subscript that is harmless if its guard fails.
    std::string subscript(const instruction& place, const std::string& offset) const {
        return text("[", place.guard == id::none ? offset : text(guard_of(place), " ? ", offset, " : 0"), "]");
    }

    std::string element(const instruction& place) {
        const bool is_own = place.is(ir::mark::own);
        if (is_own && !kernel_.stand_ins[place.view].empty()) return kernel_.stand_ins[place.view];
        const std::string offset = kernel_.offset_in(place.view, is_own ? item_ : operands_of(place));
        return kernel_.pointer_to(place.view) +
               (is_readable(place) ? subscript(place, offset) : text("[", offset, "]"));
    }

    void print_load(id which, id place) {
        const std::string guard = guards_of(place);
        if (guard.empty()) return define(which, values_[place]);
        const type& of = *code_[place].of;
        const std::string read = is_readable(code_[code_.whole_of(place)])
                                     ? declare(which, "const ", "t", values_[place].text)
                                     : values_[place].text;
        kernel_.stack.add_temporary(of); // the zero
        define(which, {text(guard, " ? ", read, " : ", kernel_.types.zero(of)), true});
    }

    void print_store(const instruction& step) {
        const instruction& whole = code_[code_.whole_of(step.operands[0])];
        const bool is_private =
            whole.code == opcode::element ? !kernel_.stand_ins[whole.view].empty() : whole.code != opcode::shared;
        write(step, assignment(kernel_, *code_[step.operands[0]].of, operand(step, 0).text, operand(step, 1).text,
                               is_private));
    }

    void print_atomic_update(id which) {
        const instruction& step = code_[which];
        const std::string place = operand(step, 0).text, old = declare_zero(which, "old");
        if (is_uncontended(step))
            return write(step,
                         text("{ ", old, " = ", place, "; ", place, " = ",
                              atomic_combination(kernel_, step.op, *step.of, {old}, operands_of(step, 1)), "; }\n"));
        const std::string function = step.spelling.empty() ? atomic_function(kernel_, step.op, *step.of, space_of(step))
                                                           : watch_function(kernel_, step.spelling);
        write(step, text(old, " = ", function, "(&", place, ", ", operand(step, 1).text,
                         step.operands.size() > 2 ? ", " + operand(step, 2).text : "", ");\n"));
    }

    /// `is_quiet` says that no other work-item is writing local memory. A view that nobody updates is read plainly too.
    void print_atomic_load(id which, bool is_quiet) {
        const instruction& step = code_[which];
        const instruction& whole = code_[code_.whole_of(step.operands[0])];
        if (whole.code == opcode::shared ? is_quiet || is_uncontended(step)
                                         : !kernel_.found.views[whole.view].is_written)
            return print_load(which, step.operands[0]);
        const std::string read = atomic_read(kernel_, *step.of, space_of(step), operand(step, 0).text);
        const std::string guard = guards_of(step.operands[0]);
        define(which, {guard.empty() ? read : text(guard, " ? ", read, " : 0"), true});
    }

    void print_check(id which) {
        const instruction& step = code_[which];
        const fault_site& site = code_.sites[static_cast<std::size_t>(step.number)];
        const c_values shown = operands_of(step, 1);
        const c_value *const item = shown.begin() + site.rank, *const extent = item + site.item_rank;
        lines_ += noting_of(kernel_, declare(which, "const ", "ok", operand(step, 0).text), site, {shown.begin(), item},
                            {item, extent}, {extent, shown.end()});
    }

    /// Adds a statement that has an effect, so that it happens only where the guards hold, and once for a group.
    void write(const instruction& step, const std::string& statement) {
        std::string condition = step.accesses() ? guards_of(step.operands[0]) : "";
        if (step.is(ir::mark::for_leader))
            condition = condition.empty() ? "nd_rank == 0" : condition + " & (nd_rank == 0)";
        lines_ += text(condition.empty() ? "" : text("if (", condition, ") "), statement);
    }

    kernel_text& kernel_;
    const ir::body& code_;
    const inlining is_inlined_;
    ir::table<c_value> values_;
    c_values item_; // whose own elements are meant
    std::string lines_;

private:
    /// The runtime binds a buffer of this size for an empty view, so that its "first element" can be read.
    static constexpr index_t stand_in_buffer_bytes = 4096;

    /// Whether a place may be read although its guard fails. A GPU reads a view's first element in place of a bad one,
    /// rather than branch around the load.
    bool is_readable(const instruction& whole) const {
        return whole.code != opcode::element || whole.is(ir::mark::own) ||
               (!kernel_.device.is_cpu && whole.is(ir::mark::read_only) && !kernel_.all[whole.view].is_slab &&
                whole.of->size <= stand_in_buffer_bytes);
    }

    std::string guards_of(id place) const {
        const instruction& part = code_[place];
        if (!part.is_address()) return {};
        const std::string outer = part.code == opcode::element ? "" : guards_of(part.operands[0]), own = guard_of(part);
        return outer.empty() || own.empty() ? outer + own : text("(", outer, " & ", own, ")");
    }

    const char* space_of(const instruction& access) const {
        return code_[code_.whole_of(access.operands[0])].code == opcode::shared ? "local" : "global";
    }

    /// On a CPU, one work-item runs a whole group.
    bool is_uncontended(const instruction& access) const {
        return kernel_.device.is_cpu && code_[code_.whole_of(access.operands[0])].code == opcode::shared;
    }
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

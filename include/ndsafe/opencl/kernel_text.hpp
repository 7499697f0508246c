#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/ir/program.hpp>
#include <ndsafe/ir/specialise.hpp>
#include <ndsafe/opencl/argument_block.hpp>
#include <ndsafe/opencl/preamble.hpp>
#include <ndsafe/opencl/skeleton.hpp>
#include <ndsafe/opencl/stack_use.hpp>
#include <ndsafe/opencl/target.hpp>

#include <algorithm>
#include <string>
#include <string_view>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// An OpenCL C expression.
struct c_value {
    std::string text{};
    bool is_compound = false; // so it needs parentheses to be an operand
    std::string narrow{};     // of a `long` that was computed in 32 bits: the `int`, as an operand

    std::string operand() const { return is_compound ? "(" + text + ")" : text; }
    /// For an integer that is known to fit.
    std::string as_int() const { return narrow.empty() ? "(int)" + operand() : narrow; }
};

using c_values = lean_vector<c_value>;

inline std::string braced(const std::string& head, const std::string& body) {
    return fill("$head{\n    $body\n}\n", {{"head", head.empty() ? head : head + ' '}, {"body", body}});
}

/// How a variant of a kernel numbers its items and finds their elements.
struct addressing {
    int rank = 1;
    bool is_flat = false;       // the range and the views indexed by the item are treated as one row
    bool is_narrow = false;     // positions and offsets fit in 32 bits
    bool has_aliases = false;   // a written view is also another argument
    index_t packed_row = 0;     // the length of every view's rows, if it is fixed and they have no gaps between them
    triple work_group{0, 0, 0}; // the only size that the kernel is enqueued with, if there is one

    /// The number of axes that the kernel's loops have.
    int axes() const { return is_flat ? 1 : rank; }
};

/// A check that has been printed, and what its fault shows as the extent.
struct printed_check {
    fault_site site;
    lean_vector<std::string> extent;
};

/// All that the statements of one kernel need around them. The printer and the skeletons ask for names here, and
/// `finish_kernel` then declares whatever they have asked for.
class kernel_text {
public:
    kernel_text(const ir::program& lowered, const operands& given, const target& on, const addressing& how)
        : program{lowered}, all{given}, device{on}, form{how}, stand_ins(all.size()), pointers_(all.size()) {}

    const ir::program& program;
    const survey& found = program.found;
    const operands& all;
    const target device;
    const addressing form;

    preamble types;
    stack_use stack;
    lean_vector<std::string> labels;
    int fault_axes = 0; // the coordinates that a fault notes, once the kernel has a check
    /// For each view, what stands in for the item's own element, if a skeleton moves those by itself.
    lean_vector<std::string> stand_ins;

    /// A copy of one of the program's bodies for this kernel. The interior's may add obligations.
    ir::body specialise(std::size_t which, bool is_interior) {
        return ir::specialise(program.bodies[which], purpose_on(device, is_interior, form.is_narrow), bounds_);
    }

    static ir::purpose purpose_on(const target& device, bool is_interior = false, bool is_narrow = false) {
        return {is_interior, is_narrow, !device.is_cpu, device.is_cpu && device.has_doubles, device.doubted};
    }

    /// Whether some items may lie outside the interior, and so need the body with all its checks.
    bool has_edge() const { return bounds_.has_obligations(); }

    std::string fresh(std::string_view hint) { return types.names.fresh(hint); }

    /// The type for a skeleton's own positions and offsets.
    const char* position_type() const { return form.is_narrow ? "int" : "long"; }

    /// A member of the argument block. Scalars are copied out at the top of the kernel.
    std::string input(const argument& source, const type& of, std::string_view hint) {
        const argument_block::member* member = arguments_.find(source);
        if (member == nullptr) member = &arguments_.add(source, of, fresh(hint));
        return text(of.is_scalar() ? "" : "nd_arguments.", member->name);
    }

    std::string input(setting which, int axis) {
        return input(argument::of(which, axis), type_of<index_t>, setting_name(which, axis));
    }

    std::string stride_of(std::size_t view, int axis) {
        return input({argument::source::stride, view, axis}, type_of<index_t>,
                     text(found.views[view].name, "_stride_", axis_names[axis]));
    }

    /// This points to a view's first element, but in a narrow kernel to the start of its memory, which saves a 64-bit
    /// addition at each access.
    const std::string& pointer_to(std::size_t view) {
        if (pointers_[view].empty()) pointers_[view] = fresh(found.views[view].name);
        return pointers_[view];
    }

    /// How many elements lie between `pointer_to` a view and the one at `position`.
    std::string offset_in(std::size_t view, const c_values& position) {
        if (!form.is_narrow && position.size() == 1 && fixed_stride(all[view]) == 1) return position[0].text;
        const auto term = [&](const c_value& number) { return form.is_narrow ? number.as_int() : number.operand(); };
        std::string sum = form.is_narrow ? term({offset_of(view)}) : "";
        for (int axis = 0; axis < std::ssize(position); ++axis) {
            if (axis == 0 && repeats_along_x(all[view])) continue;
            sum += text(sum.empty() ? "" : " + ", term(position[to_size(axis)]));
            const index_t step = fixed_stride(all[view]);
            const index_t known = axis == 0 ? step : axis == 1 ? form.packed_row * std::abs(step) : 0;
            if (known != 0 && known != 1) sum += text(" * ", known);
            if (known == 0) sum += " * " + term({stride_of(view, axis)});
        }
        return sum.empty() ? "0" : sum;
    }

    /// Where skeletons keep the item, or the group: in the variables `nd_x`, `nd_y` and `nd_z`.
    c_values position() const {
        c_values names;
        for (int axis = 0; axis < form.axes(); ++axis)
            names.push_back({text("nd_", axis_names[axis])});
        return names;
    }

    /// Adds a line to the top of the kernel, where OpenCL wants local memory declared.
    void declare(const std::string& line, index_t local_bytes = 0) {
        declarations_ += line + '\n';
        local_bytes_ += local_bytes;
    }

    /// Returns the number by which the kernel reports it.
    std::size_t add_check(printed_check made) {
        checks_.push_back(std::move(made));
        return checks_.size();
    }

    /// Adds a sentence to the head of the source and to the trace of its build, unless it is there already.
    void remark(const std::string& sentence) {
        if (std::find(remarks_.begin(), remarks_.end(), sentence) == remarks_.end()) remarks_.push_back(sentence);
    }

    void require_fault_record() { takes_fault_record_ = true; }

    void require_long_atomics() {
        uses_long_atomics_ = true;
        types.require_extension("cl_khr_int64_base_atomics");
    }

private:
    friend class kernel_finisher;

    std::string offset_of(std::size_t view) {
        return input({argument::source::offset, view}, type_of<index_t>, text(found.views[view].name, "_offset"));
    }

    ir::proof bounds_;
    argument_block arguments_;
    lean_vector<std::string> pointers_; // empty for a view that is not in use
    lean_vector<printed_check> checks_;
    lean_vector<std::string> remarks_;
    std::string declarations_;
    index_t local_bytes_ = 0;
    bool takes_fault_record_ = false;
    bool uses_long_atomics_ = false;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

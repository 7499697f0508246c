#pragma once

#include <ndsafe/codegen/argument_block.hpp>
#include <ndsafe/codegen/names.hpp>
#include <ndsafe/codegen/operand.hpp>
#include <ndsafe/codegen/preamble.hpp>
#include <ndsafe/codegen/proof.hpp>
#include <ndsafe/codegen/stack_use.hpp>
#include <ndsafe/codegen/survey.hpp>
#include <ndsafe/codegen/target.hpp>
#include <ndsafe/codegen/value.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/language/fault.hpp>

#include <cstddef>
#include <string>
#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// Helpers are inlined, so a short text can ask for an enormous kernel. This is where that is refused.
inline constexpr index_t max_kernel_operations = 200'000;

struct check {
    fault_site site;
    lean_vector<std::string> extent; // what the fault's record shows as the extent
};

/// A kernel under construction: its statements so far, and all that they need around them.
class builder {
public:
    builder(const operands& operands, const target& target) : all{operands}, device{target} {
        found.views.resize(all.size());
        pointers.resize(all.size());
        staged.resize(all.size());
    }

    const operands& all;
    const target device;

    preamble types;
    argument_block arguments;
    proof bounds;
    survey found;
    lean_vector<check> checks;
    lean_vector<std::string> pointers; // for each view in use, the name of its first element's address
    std::string declarations;          // that OpenCL wants at the top of the kernel
    triple work_group{0, 0, 0};        // the only size that the kernel is enqueued with, if there is one
    stack_use stack;
    lean_vector<int> reads, writes; // the `value::storage` of each load and each store so far
    bool reads_atomics = false;     // so its data may come from items that are still running
    bool uses_long_atomics = false;

    // Where the statement being written stands.
    std::string where;           // for messages: whose text it is
    int rank = 1;                // of the range
    bool is_flat = false;        // the range and the views indexed by the item are treated as one row
    bool is_narrow = false;      // see `variant`
    index_t packed_row = 0;      // the length of every view's rows, if it is fixed and they have no gaps between them
    triple group{0, 0, 0};       // of a group kernel
    bool is_group_level = false; // in a group kernel, outside its phases
    bool is_interior = false;    // checks may become obligations instead
    bool is_in_step = false;     // of a counted loop
    bool shares_halts = false;   // the items of a group tell each other of their faults
    int conditions = 0;          // how many branches, loops and early returns could skip it
    index_t body_operations = 0; // in this copy of the body so far
    int call_depth = 0;          // how many inlined functions it is in
    std::size_t last_written = no_operand;
    bool blames_group = false;       // `item` is the group
    values item;                     // whom to blame for a fault
    lean_vector<std::string> staged; // for each view, what stands in for the item's element, if anything does

    /// Whether every work-item of a group runs the statement, although it is meant to happen once.
    bool is_replicated() const { return is_group_level && !device.is_cpu; }

    /// How many work-items run one group of a group kernel.
    index_t workers() const { return device.is_cpu ? 1 : work_group.product(); }

    template <class... Pieces>
    void line(const Pieces&... pieces) {
        text_ += text(pieces..., "\n");
    }

    /// Adds whole lines.
    void lines(const std::string& code) { text_ += code; }

    /// Runs `write`, and returns the lines that it wrote instead of keeping them.
    template <class Write>
    std::string capture(Write write) {
        std::string outer = std::exchange(text_, {});
        write();
        return std::exchange(text_, std::move(outer));
    }

    /// Like `capture`, for statements that may not run.
    template <class Write>
    std::string capture_conditional(Write write) {
        ++conditions;
        std::string result = capture(write);
        --conditions;
        return result;
    }

    void block(const std::string& head, const std::string& body) {
        lines(fill("$head{\n    $body\n}\n", {{"head", head.empty() ? head : head + ' '}, {"body", body}}));
    }

    void barrier() {
        found.may_skip_barriers |= conditions > 0;
        line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
    }

    /// Starts one of the copies of the kernel's body, which are measured separately.
    void start_body() {
        found.operations = std::max(found.operations, std::exchange(body_operations, 0));
        stack.start_body();
        last_written = no_operand;
    }

    void count_operation() {
        ++body_operations;
        if (++operations_ > max_kernel_operations)
            throw limit_error{text(where, " has more than ", max_kernel_operations,
                                   " operations once its helpers are inlined; split it into several kernels")};
    }

    int new_storage() { return ++last_storage_; }

    std::string fresh(std::string_view hint) { return types.names.fresh(hint); }

    term_id bound_of(const value& integer) {
        return integer.bound == term_id::none ? bounds.unknown(*integer.of) : integer.bound;
    }

    /// Whether a bool is known to be `outcome` wherever this statement runs.
    bool is_always(const value& condition, bool outcome) const {
        const wide number = outcome ? 1 : 0;
        return condition.bound != term_id::none && interval{number, number}.contains(bounds.always(condition.bound));
    }

    /// Whether these 64-bit integers are to be computed with in 32 bits.
    bool narrow(const value& a, const value& b) {
        return is_narrow && same_type(*a.of, type_of<index_t>) && bounds.narrow(bound_of(a)) &&
               bounds.narrow(bound_of(b));
    }

    /// The type for the schedule's own positions and offsets.
    const char* position_type() const { return is_narrow ? "int" : "long"; }

    /// A constant index_t.
    value number(index_t n) {
        return {.of = &type_of<index_t>, .code = text(n, "L"), .is_stable = true, .bound = bounds.constant(n)};
    }

    /// A member of the argument block.
    value input(const argument& source, const type& of, std::string_view hint) {
        const argument_block::member* member = arguments.find(source);
        if (member == nullptr) member = &arguments.add(source, of, fresh(hint));
        // Scalars are copied out at the top of the kernel.
        value result{.of = &of, .code = text(of.is_scalar() ? "" : "nd_arguments.", member->name), .is_stable = true};
        const bool is_whole =
            source.from == argument::source::setting && source.which == static_cast<std::size_t>(setting::whole);
        if (is_whole || source.from == argument::source::extent)
            result.bound = bounds.extent(member->at, !is_whole && all[source.which].shape.extent.empty() ? 0 : 1);
        else if (of.is_integer())
            result.bound = bounds.argument(of, member->at);
        if (of.kind == type_kind::array && of.element->is_integer())
            result.bound = bounds.argument(*of.element, member->at, of.count);
        return result;
    }

    value input(setting which, int axis) {
        const auto index = static_cast<std::size_t>(which);
        return input({argument::source::setting, index, axis}, type_of<index_t>,
                     text(setting_names[index], "_", axis_names[axis]));
    }

    /// One of the numbers that describe the view at `position`.
    value input(std::size_t position, argument::source what, std::string_view label, int axis = 0) {
        return input({what, position, axis}, type_of<index_t>, text(found.views[position].name, "_", label));
    }

private:
    std::string text_;
    index_t operations_ = 0;
    int last_storage_ = written_views;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

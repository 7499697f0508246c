#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/parts/team_scan.hpp>
#include <ndsafe/kernels/reduce/steps.hpp>
#include <ndsafe/kernels/scan/roles.hpp>
#include <ndsafe/opencl/finish_kernel.hpp>
#include <ndsafe/opencl/printer.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The bodies of a program that works along lines: the one that reads an element, any operation's steps, and in a scan
/// the one that writes a result.
inline constexpr std::size_t reading_body = 0, first_step_body = 1,
                             writing_body = first_step_body + 1 + static_cast<std::size_t>(reduction_step::finish);

/// Prints those bodies, for every writer of this family.
class step_writer {
protected:
    step_writer(const ir::program& lowered, const operands& all, const target& device, const addressing& how)
        : kernel_{lowered, all, device, how} {}

    std::string type_at(std::size_t position) { return kernel_.types.name(*kernel_.all[position].of); }
    std::string element_type() { return type_at(0); }
    std::string result_type() { return type_at(steps_of(kernel_.all).results); }

    /// Leaves the element at `nd_x` and so on in `place`.
    std::string read(const std::string& place) {
        kernel_.stand_ins[element_position(kernel_.all)] = place;
        return placed_body(reading_body);
    }

    /// Stores `value` at that position of a scan's destination.
    std::string write(const std::string& value) {
        kernel_.stand_ins[steps_of(kernel_.all).results] = value;
        return placed_body(writing_body);
    }

    /// Adds an element, which has a `number` in the source, to `nd_total`.
    std::string add(const std::string& element, const std::string& number = "0") {
        kernel_.stand_ins[element_position(kernel_.all)] = element;
        const std::string lift = apply(reduction_step::lift, "nd_lifted", {number});
        return braced("", text(kernel_.types.name(steps_of(kernel_.all).lifted(kernel_.all)), " nd_lifted;\n", lift,
                               apply(reduction_step::accumulate, "nd_total", {"nd_total", "nd_lifted"})));
    }

    std::string finish(const std::string& result, const std::string& total = "nd_total") {
        return apply(reduction_step::finish, result, {total});
    }

    /// One step of a scan, which leaves the prefix of `element` in `result`. The two may share their memory.
    std::string scan_step(const std::string& element, const std::string& result, const std::string& carry = "") {
        const std::string total = carry.empty() ? "nd_total" : "nd_prefix";
        const std::string prefix = (carry.empty() ? ""
                                                  : text(accumulators().type, " nd_prefix;\n",
                                                         accumulators().combine(total, carry, "nd_total"))) +
                                   finish(result, total);
        const bool is_exclusive = value_at<bool>(kernel_.all, scan_roles{kernel_.all}.is_exclusive);
        return text("const ", element_type(), " nd_element = ", element, ";\n",
                    is_exclusive ? prefix + add("nd_element") : add("nd_element") + prefix);
    }

    combination accumulators() {
        const std::size_t identity = steps_of(kernel_.all).identity;
        const type& of = *kernel_.all[identity].of;
        return {kernel_.types.name(of), of.size, kernel_.input({argument::source::bytes, identity}, of, "identity"),
                [this](const std::string& into, const std::string& earlier, const std::string& later) {
                    return apply(reduction_step::combine, into, {earlier, later});
                }};
    }

    /// An element of a view of rank 1.
    std::string element_of(std::size_t view, const std::string& position) {
        return text(kernel_.pointer_to(view), "[", kernel_.offset_in(view, {c_value{position, true}}), "]");
    }

    std::string size_of(std::size_t view) {
        return kernel_.input({argument::source::extent, view, 0}, type_of<index_t>,
                             kernel_.found.views[view].name + "_size");
    }

    kernel_text kernel_;

private:
    std::string placed_body(std::size_t which) {
        const ir::body code = kernel_.specialise(which, false);
        return body_printer{kernel_, code}.print_body().lines;
    }

    std::string apply(reduction_step which, const std::string& place, std::initializer_list<std::string> parameters) {
        const ir::body step = kernel_.specialise(first_step_body + static_cast<std::size_t>(which), false);
        const printed_region made = body_printer{kernel_, step, false}.print_body(parameters);
        return made.lines + assignment(kernel_, *step[step.root.result].of, place, made.result.text);
    }
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

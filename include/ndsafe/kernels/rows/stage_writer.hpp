#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/reduce/steps.hpp>
#include <ndsafe/kernels/rows/stages.hpp>
#include <ndsafe/opencl/finish_kernel.hpp>
#include <ndsafe/opencl/printer.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The bodies that each stage has in the program: its element's, and then the steps of its reduction.
inline constexpr std::size_t bodies_of_stage = 2 + static_cast<std::size_t>(reduction_step::finish);

inline constexpr const char* reducing_stage = R"(
$element $elements[$slots];
$result $its_result;
{
    $total nd_total = $identity;
    $lifted nd_lifted;
    $reduce
    $finish
}
)";

/// What the writers of a kernel of rows have in common. A work-item keeps each of its elements at some `nd_slot`.
class stage_writer {
protected:
    stage_writer(const ir::program& lowered, const operands& all, const target& device, const addressing& how)
        : kernel_{lowered, all, device, how}, stages_{stages_of(all)} {}

    /// The statements for all stages but the last. `reduce` gives those that compute the elements of the one at hand,
    /// of which there are so many `slots`, and leave the row's total in `nd_total`.
    template <class Reduce>
    std::string reducing_stages(index_t slots, const Reduce& reduce) {
        std::string lines;
        for (enter(0); stage_ + 1 < stages_.size(); enter(stage_ + 1)) {
            const std::string result = name_of(result_of_stage(stage_));
            lines += fill(reducing_stage, {{"element", kernel_.types.name(*kernel_.all[roles().source].of)},
                                           {"elements", name_of(elements_of_stage(stage_))},
                                           {"slots", slots},
                                           {"result", kernel_.types.name(*kernel_.all[roles().results].of)},
                                           {"its_result", result},
                                           {"total", kernel_.types.name(accumulator())},
                                           {"identity", identity()},
                                           {"lifted", lifted_type()},
                                           {"reduce", reduce()},
                                           {"finish", apply(reduction_step::finish, result, {"nd_total"})}});
        }
        return lines;
    }

    const type& accumulator() const { return *kernel_.all[roles().identity].of; }
    std::string lifted_type() { return kernel_.types.name(roles().lifted(kernel_.all)); }
    std::string identity() {
        return kernel_.input({argument::source::bytes, roles().identity}, accumulator(), "identity");
    }

    /// The statements that compute the stage's element, and store it.
    std::string element() {
        const ir::body code = kernel_.specialise(stage_ * bodies_of_stage, false);
        return body_printer{kernel_, code}.print_body().lines;
    }

    /// Leaves that element in `nd_lifted`.
    std::string lift() { return apply(reduction_step::lift, "nd_lifted", {"0"}); }

    /// Adds `other` to `total` by one of the steps that take two.
    std::string add(reduction_step how, const std::string& total, const std::string& other) {
        return apply(how, total, {total, other});
    }

    kernel_text kernel_;

private:
    static std::string name_of(std::size_t variable) {
        return text(variable % 2 == 1 ? "nd_elements" : "nd_result", (variable - 1) / 2);
    }

    reduction_roles roles() const { return reduction_roles{kernel_.all, stages_[stage_].target}; }

    /// The views of other stages get a stand-in too, so that no strip loads them.
    void enter(std::size_t stage) {
        const auto [source, target] = stages_[stage_ = stage];
        for (std::size_t k = 0; k < kernel_.all.size(); ++k) {
            const std::size_t variable = kernel_.all[k].variable;
            kernel_.stand_ins[k] = variable != 0 ? name_of(variable) + (variable % 2 == 1 ? "[nd_slot]" : "")
                                   : k < source || k > target ? "(of another stage)"
                                                              : "";
        }
    }

    std::string apply(reduction_step which, const std::string& target, std::initializer_list<std::string> parameters) {
        const ir::body step = kernel_.specialise(stage_ * bodies_of_stage + 1 + static_cast<std::size_t>(which), false);
        const printed_region made = body_printer{kernel_, step, false}.print_body(parameters);
        return made.lines + assignment(kernel_, *step[step.root.result].of, target, made.result.text);
    }

    const lean_vector<row_stage> stages_;
    std::size_t stage_ = 0;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/parts/strip.hpp>
#include <ndsafe/kernels/parts/team_total.hpp>
#include <ndsafe/kernels/reduce/steps.hpp>
#include <ndsafe/kernels/rows/placement.hpp>
#include <ndsafe/opencl/finish_kernel.hpp>
#include <ndsafe/opencl/printer.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The bodies that each stage has in the program: its element's, and then the steps of its reduction.
inline constexpr std::size_t bodies_of_stage = 2 + static_cast<std::size_t>(reduction_step::finish);

// Only the last repeat of a strip can lie past the end of the row.
inline constexpr const char* row_kernel = R"(
$ids
$position
const bool nd_has_row = $has_row;
const bool nd_has_last = nd_at_$a + $last < $end;
$stages
)";

inline constexpr const char* reducing_stage = R"(
$element $elements[$slots];
$result $its_result;
{
    $total nd_total = $identity;
    $lifted nd_batch, nd_lifted;
    $strip
    $team
    $finish
}
)";

inline constexpr const char* adding_element = R"(
$lift
if (nd_lane == 0) {
    nd_batch = nd_lifted;
} else {
    $merge
}
if (nd_lane == $lanes - 1) {
    $accumulate
}
)";

class row_stage_writer {
public:
    row_stage_writer(const ir::program& lowered, const operands& all, const target& device, const row_form& form)
        : kernel_{lowered, all, device, addressing_of(form, form.group)},
          strip_{form.strip, text(form.team() * form.strip.lanes)}, stages_{stages_of(all)} {}

    generated_kernel write() {
        std::string stages;
        for (std::size_t stage = 0; stage + 1 < stages_.size(); ++stage)
            stages += reduce(stage);
        stages += run_strip(stages_.size() - 1, [] { return std::string{}; });
        const std::string position = for_axes(kernel_.form.axes(), "\n", [&](int axis) {
            return along(kernel_, axis,
                         axis == strip_.axis ? "const $int nd_at_$a = (int)$get_local_id * $lanes;"
                                             : "const $int nd_at_$a = $first + ($int)$get_global_id;",
                         {{"lanes", strip_.lanes}});
        });
        return finish_kernel(kernel_, along(kernel_, strip_.axis, row_kernel,
                                            {{"ids", rank_in_group(kernel_.form.work_group) + unfolded_ids(kernel_)},
                                             {"position", position},
                                             {"has_row", each_axis(kernel_, " && ", "nd_at_$a < $end")},
                                             {"last", text(strip_.repeats - 1, " * ", strip_.step)},
                                             {"stages", stages}}));
    }

private:
    static std::string name_of(std::size_t variable) {
        return text(variable % 2 == 1 ? "nd_elements" : "nd_result", (variable - 1) / 2);
    }

    /// The lines that leave what a step of a stage's reduction makes of its parameters in `target`.
    std::string apply(std::size_t stage, reduction_step which, const std::string& target,
                      std::initializer_list<std::string> parameters) {
        const ir::body step = kernel_.specialise(stage * bodies_of_stage + 1 + static_cast<std::size_t>(which), false);
        const printed_region made = body_printer{kernel_, step}.print_body(parameters);
        return made.lines + assignment(kernel_, *step[step.root.result].of, target, made.result.text);
    }

    /// Computes a stage's elements for the work-item's strip, each followed by the lines that `then` gives.
    template <class Then>
    std::string run_strip(std::size_t stage, const Then& then) {
        const auto [source, target] = stages_[stage];
        for (std::size_t k = 0; k < kernel_.all.size(); ++k) {
            const std::size_t variable = kernel_.all[k].variable;
            kernel_.stand_ins[k] = variable != 0 ? name_of(variable) + (variable % 2 == 1 ? "[nd_slot]" : "")
                                   : k < source || k > target ? "(of another stage)"
                                                              : "";
        }
        const strip_moves moves = moves_of_strip(kernel_, strip_, [&] {
            const ir::body element = kernel_.specialise(stage * bodies_of_stage, false);
            const std::string lines = body_printer{kernel_, element}.print_body().lines;
            return lines + then();
        });
        const auto within_row = [&](int lanes, const std::string& lines) {
            const std::string test = text("if (nd_repeat < ", strip_.repeats - 1, " || nd_has_last)");
            return lines.empty() ? lines : over_strip(kernel_, strip_, lanes, braced(test, lines));
        };
        return braced("if (nd_has_row)", moves.declarations + within_row(1, moves.loads) +
                                             within_row(strip_.lanes, moves.body) + within_row(1, moves.stores));
    }

    std::string reduce(std::size_t stage) {
        const operands& all = kernel_.all;
        const reduction_roles roles{all, stages_[stage].target};
        const type& total = *all[roles.identity].of;
        const std::string strip = run_strip(stage, [&] {
            return fill(
                adding_element,
                {{"lift", apply(stage, reduction_step::lift, "nd_lifted", {"0"})},
                 {"merge", apply(stage, reduction_step::merge, "nd_batch", {"nd_batch", "nd_lifted"})},
                 {"lanes", strip_.lanes},
                 {"accumulate", apply(stage, reduction_step::accumulate, "nd_total", {"nd_total", "nd_batch"})}});
        });
        const std::string combine = apply(stage, reduction_step::combine, "nd_total", {"nd_total", "nd_other"});
        const std::string result = name_of(result_of_stage(stage));
        return fill(reducing_stage,
                    {{"element", kernel_.types.name(*all[roles.source].of)},
                     {"elements", name_of(elements_of_stage(stage))},
                     {"slots", strip_.repeats * strip_.lanes},
                     {"result", kernel_.types.name(*all[roles.results].of)},
                     {"its_result", result},
                     {"total", kernel_.types.name(total)},
                     {"identity", kernel_.input({argument::source::bytes, roles.identity}, total, "identity")},
                     {"lifted", kernel_.types.name(roles.lifted(all))},
                     {"strip", strip},
                     {"team", team_total(kernel_, total, strip_.axis, combine)},
                     {"finish", apply(stage, reduction_step::finish, result, {"nd_total"})}});
    }

    kernel_text kernel_;
    const strip_shape strip_;
    const lean_vector<row_stage> stages_;
};

inline generated_kernel write_kernel(const row_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return row_stage_writer{lowered, all, device, form}.write();
}

inline traits traits_of(const row_form& form) {
    return {{"rows", true},
            {"rows across memory", form.strip.axis > 0},
            {"rows in lanes", form.strip.lanes > 1},
            {"rows in place", form.has_aliases},
            {"rows of one work-item", form.team() == 1},
            {"rows of several warps", form.strip.axis == 0 && form.team() > tuning::warp},
            {"rows of several repeats", form.strip.repeats > 1}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

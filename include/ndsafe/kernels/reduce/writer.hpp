#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/reduce/roles.hpp>
#include <ndsafe/kernels/reduce/steps.hpp>
#include <ndsafe/opencl/finish_kernel.hpp>
#include <ndsafe/opencl/printer.hpp>

#include <cstddef>
#include <string>

// What the kernels for one pass of a reduction have in common. Elements are lifted to accumulators, merged in small
// batches, and combined into running totals, in the same way for every operation.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* channel_stores = R"(
#pragma unroll
for (int nd_channel = 0; nd_channel < $channels; nd_channel += $width) {
    $type nd_total = nd_totals[nd_channel];
    #pragma unroll
    for (int nd_k = 1; nd_k < $width; ++nd_k) {
        if (nd_channel + nd_k >= $channels) break;
        $combine
    }
    $store
}
)";

class reduction_writer {
protected:
    reduction_writer(const ir::program& lowered, const operands& all, const target& device, const reduction_form& form,
                     const shape_t& work_group)
        : kernel_{lowered, all, device, addressing_of(form, work_group)}, pass_{form}, roles_{all},
          accumulator_{*all[roles_.identity].of}, lifted_{roles_.lifted(all)} {
        // Only the first step reads the source. Unless its interior has an edge, that copy serves every element.
        interior_lift_ = kernel_.specialise(0, true);
        for (std::size_t k = 0; k < lowered.bodies.size(); ++k)
            steps_.push_back(k == 0 && !kernel_.has_edge() ? interior_lift_ : kernel_.specialise(k, false));
    }

    bool has_narrow_sums() const { return roles_.has_narrow_sums(kernel_.all); }

    /// What goes before a position that is counted from the first element. Only a kernel's items may start beyond 0.
    std::string origin(int axis) {
        return kernel_.all[roles_.source].kind == operand_kind::function ? along(kernel_, axis, "$first_item + ") : "";
    }

    std::string identity() {
        return kernel_.input({argument::source::bytes, roles_.identity}, accumulator_, "identity");
    }

    /// The lines that leave what a step makes of its parameters in `target`.
    std::string apply(reduction_step which, const std::string& target, std::initializer_list<std::string> parameters,
                      bool is_interior = false) {
        const ir::body& step = is_interior ? interior_lift_ : steps_[static_cast<std::size_t>(which)];
        const printed_region made = body_printer{kernel_, step, which == reduction_step::lift}.print_body(parameters);
        return made.lines + assignment(kernel_, *step[step.root.result].of, target, made.result.text);
    }

    std::string combine_into(const std::string& total, const std::string& other) {
        return apply(reduction_step::combine, total, {total, other});
    }

    /// Adds a lifted value to a total, which is either of the same type or an accumulator.
    std::string add_to_total(const std::string& total, const std::string& lifted, bool is_total_lifted) {
        return apply(is_total_lifted ? reduction_step::merge : reduction_step::accumulate, total, {total, lifted});
    }

    /// Lifts the item's element into its slot of the batch. Batches are alike in the interior and at the edge, so the
    /// result does not depend on where the one ends.
    std::string lift(const std::string& slot, bool is_interior = false) {
        std::string number;
        if (kernel_.all[roles_.lift].kind == operand_kind::function) {
            number = text("nd_", axis_names[pass_.axes() - 1]);
            for (int axis = pass_.axes() - 2; axis >= 0; --axis)
                number = along(kernel_, axis, "nd_$a + $elements * ($rest)", {{"rest", number}});
            if (pass_.is_shuffled) number = each_axis(kernel_, " + ", "nd_$a * $number_step");
            number = text(kernel_.input(setting::base, 0), " + ", number);
        }
        return apply(reduction_step::lift, text("nd_batch[", slot, "]"), {number}, is_interior);
    }

    struct batch_shape {
        int rows;
        int columns = 1; // each has a total of its own
        const char* total = "nd_total";
        bool may_start_empty = false; // with identities
        bool is_total_lifted = false; // of that type, and not an accumulator
    };

    /// The slot of a batch for the element `nd_slot`. Pairs are merged from the front and go to the back, so they keep
    /// their order if the last rows, which a power of two has no room for, go first.
    static std::string slot_in(const batch_shape& shape) {
        const index_t surplus = shape.rows - power_of_two_below(shape.rows);
        return surplus == 0 ? "nd_slot"
                            : text("(nd_slot + ", 2 * surplus * shape.columns, ") % ", shape.rows * shape.columns);
    }

    /// Runs `loads`, which fill a batch, merges its rows pairwise in order, and adds them to the totals.
    std::string batch(const batch_shape& shape, const std::string& loads) {
        // A struct may hold a position, and on a tie `merge` would keep the identity's.
        const bool is_ordered =
            !pass_.is_shuffled && (!shape.may_start_empty || accumulator_.kind != type_kind::structure);
        const auto row = [&](const std::string& k) {
            return text("nd_batch[", shape.columns == 1 ? k : text("(", k, ") * ", shape.columns, " + nd_total_number"),
                        "]");
        };
        const std::string merge =
            shape.rows == 1 ? ""
                            : apply(is_ordered ? reduction_step::merge : reduction_step::merge_in_any_order,
                                    row(text(shape.rows, " + nd_pair")), {row("2 * nd_pair"), row("2 * nd_pair + 1")});
        const std::string to_total = add_to_total(shape.total, row(text(2 * shape.rows - 2)), shape.is_total_lifted);
        kernel_.stack.add_temporary(lifted_, (2 * shape.rows + 2) * shape.columns); // the batch, and the totals
        const std::string add =
            fill("#pragma unroll\nfor (int nd_pair = 0; nd_pair < $pairs; ++nd_pair) {\n    $merge\n}\n$add",
                 {{"pairs", shape.rows - 1}, {"merge", merge}, {"add", to_total}});
        return text(kernel_.types.name(lifted_), " nd_batch[", (2 * shape.rows - 1) * shape.columns, "];\n", loads,
                    each_total(shape.columns, add), "\n");
    }

    /// Repeats `body` for each `nd_total_number`, if there are several.
    static std::string each_total(int count, const std::string& body) {
        if (count == 1) return body;
        return fill("#pragma unroll\nfor (int nd_total_number = 0; nd_total_number < $count; ++nd_total_number) {\n    "
                    "$body\n}\n",
                    {{"count", count}, {"body", body}});
    }

    /// Writes `nd_total` to the results or the partial results, at the position that `coordinate` gives for each axis.
    template <class Coordinate>
    std::string store_total(Coordinate coordinate) {
        const std::size_t view = pass_.is_last_pass ? roles_.results : roles_.partials;
        const std::string place = text("*(", address_at(kernel_, view, coordinate), ")");
        return pass_.is_last_pass ? apply(reduction_step::finish, place, {"nd_total"}) : place + " = nd_total;\n";
    }

    /// The same for `nd_totals`, which has one for each channel.
    template <class Coordinate>
    std::string store_channels(Coordinate coordinate) {
        const std::string type = kernel_.types.name(accumulator_);
        if (pass_.channels == 1) return text(type, " nd_total = nd_totals[0];\n", store_total(coordinate));
        const std::string store = store_total([&](int axis) {
            return axis == 0 ? text("(nd_channel / ", pass_.tile_channels, ")") : coordinate(axis == 1 ? 0 : axis);
        });
        return fill(channel_stores, {{"channels", pass_.channels},
                                     {"width", pass_.tile_channels},
                                     {"type", type},
                                     {"combine", combine_into("nd_total", "nd_totals[nd_channel + nd_k]")},
                                     {"store", store}});
    }

    std::string loop_along(int axis, const std::string& step, const std::string& inner) {
        return along(kernel_, axis,
                     "for ($int nd_at_$a = nd_begin_$a; nd_at_$a < nd_stop_$a; nd_at_$a += $step) {\n    $inner\n}",
                     {{"step", step}, {"inner", inner}});
    }

    /// A loop along the axis of repeats that runs `body` while `reach` past its position is within the tile.
    std::string inner_loop(int axis, const std::string& reach, const std::string& step, const std::string& body) {
        return along(kernel_, axis, "for (; nd_at_$a + $reach < nd_stop_$a; nd_at_$a += $step) {\n    $body\n}\n",
                     {{"reach", reach}, {"step", step}, {"body", body}});
    }

    kernel_text kernel_;
    const survey& found_ = kernel_.found;
    const reduction_form& pass_;
    const reduction_roles roles_;
    const type& accumulator_;
    const type& lifted_; // what a batch holds

private:
    lean_vector<ir::body> steps_;
    ir::body interior_lift_;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/codegen/axes.hpp>
#include <ndsafe/codegen/emitter.hpp>
#include <ndsafe/codegen/reduce/placement.hpp>
#include <ndsafe/core/cold.hpp>

#include <cstddef>
#include <string>

// What the kernels for one pass of a reduction have in common. Elements are lifted to accumulators, merged in small
// batches, and combined into running totals, in the same way for every operation.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

class reduction_writer {
public:
    reduction_writer(const operands& all, const target& device, const survey& known, const variant& form)
        : kernel_{all, device}, known_{known}, form_{form}, roles_{all}, accumulator_{*all[roles_.identity].of},
          source_type_{.kind = type_kind::in, .element = all[0].of, .count = form.rank} {
        adopt(kernel_, form);
        kernel_.where = "nd::reduce";
        emit_.bind_operand(roles_.source, "source", source_type_);
        emit_.bind_operand(roles_.results, "results", source_type_);
        emit_.bind_operand(roles_.partials, "partials", source_type_);
        emit_.bind_operand(roles_.identity, "identity", accumulator_);
        for (const std::size_t function : {roles_.lift, roles_.merge, roles_.combine, roles_.finish})
            if (has(function)) emit_.bind_operand(function, {}, accumulator_);
    }

protected:
    generated_kernel finish(const std::string& body) {
        kernel_.found.operations = operations_;
        return finish_kernel(kernel_, body, false);
    }

    bool has(std::size_t function) const { return kernel_.all[function].kind == operand_kind::function; }
    value accumulator(const std::string& code) const { return rvalue(accumulator_, code, false); }
    value apply(std::size_t function, const values& arguments) {
        return emit_.call(emit_.operand_value(function), arguments);
    }

    /// The lines for `total = combine(total, other)`.
    std::string combine_into(const std::string& total, const std::string& other, std::size_t function) {
        return kernel_.capture([&] {
            store(kernel_, accumulator(total), apply(function, {accumulator(total), accumulator(other)}));
        });
    }

    /// Lifts the item's element into its slot of the batch.
    void lift(const value& item, const char* slot) {
        value lifted = load(kernel_, element_within(emit_, emit_.operand_value(roles_.source), item));
        operations_ = kernel_.found.operations + 1;
        if (has(roles_.lift)) {
            std::string number = text("nd_", axis_names[form_.axes() - 1]);
            for (int axis = form_.axes() - 2; axis >= 0; --axis)
                number = along(kernel_, axis, "nd_$a + $elements * ($rest)", {{"rest", number}});
            lifted = apply(roles_.lift,
                           {lifted, rvalue(type_of<index_t>,
                                           text("(", kernel_.input(setting::base, 0).code, " + ", number, ")"), true)});
        }
        store(kernel_, accumulator(text("nd_batch[", slot, "]")), lifted);
    }

    /// Runs `loads`, which fill a batch of `count`, merges that pairwise in order, and adds it to `nd_total`.
    std::string batch(int count, const std::string& loads) {
        const std::string merge = count == 1 ? "" : kernel_.capture([&] {
            store(
                kernel_, accumulator(text("nd_batch[", count, " + nd_pair]")),
                apply(roles_.merge, {accumulator("nd_batch[2 * nd_pair]"), accumulator("nd_batch[2 * nd_pair + 1]")}));
        });
        return fill(R"(
$type nd_batch[$size];
$loads
#pragma unroll
for (int nd_pair = 0; nd_pair < $pairs; ++nd_pair) {
    $merge
}
$add
)",
                    {{"type", kernel_.types.name(accumulator_)},
                     {"size", 2 * count - 1},
                     {"loads", loads},
                     {"pairs", count - 1},
                     {"merge", merge},
                     {"add", combine_into("nd_total", text("nd_batch[", 2 * count - 2, "]"), roles_.combine)}});
    }

    /// Writes `nd_total` to the results or the partial results, at the position that `coordinate` gives for each axis.
    template <class Coordinate>
    std::string store_total(Coordinate coordinate) {
        return kernel_.capture([&] {
            const bool finishes = form_.is_last_pass && has(roles_.finish);
            const std::size_t view = form_.is_last_pass ? roles_.results : roles_.partials;
            values position;
            for (int axis = 0; axis < form_.axes(); ++axis)
                position.push_back(rvalue(type_of<index_t>, coordinate(axis), true));
            kernel_.item = position;
            const value total = finishes ? apply(roles_.finish, {accumulator("nd_total")}) : accumulator("nd_total");
            store(kernel_, element_at(emit_, emit_.operand_value(view), {.of = kernel_.all[view].of}, position), total);
        });
    }

    /// Wraps `inner` in a loop over each axis, but for the innermost and those before `first_axis`.
    template <class Step>
    std::string outer_loops(std::string inner, int first_axis, Step step) {
        for (int axis = first_axis; axis < form_.axes(); ++axis)
            if (axis != form_.axis)
                inner = along(
                    kernel_, axis,
                    "for ($int nd_at_$a = nd_begin_$a; nd_at_$a < nd_stop_$a; nd_at_$a += $step) {\n    $inner\n}",
                    {{"step", step(axis)}, {"inner", inner}});
        return inner;
    }

    /// A loop along the innermost axis that runs `body` while `reach` past its position is within the tile.
    std::string inner_loop(const std::string& reach, const std::string& step, const std::string& body) {
        return along(kernel_, form_.axis, "for (; nd_at_$a + $reach < nd_stop_$a; nd_at_$a += $step) {\n    $body\n}\n",
                     {{"reach", reach}, {"step", step}, {"body", body}});
    }

    builder kernel_;
    emitter emit_{kernel_};
    const survey& known_;
    const variant& form_;
    const reduction_roles roles_;
    const type& accumulator_;
    const type source_type_;
    index_t operations_ = 0; // for one element
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

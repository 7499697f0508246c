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
public:
    reduction_writer(const operands& all, const target& device, const survey& known, const variant& form)
        : kernel_{all, device}, known_{known}, form_{form}, roles_{all}, accumulator_{*all[roles_.identity].of},
          lifted_{roles_.lifted(all)}, source_type_{.kind = type_kind::in, .element = all[0].of, .count = form.rank} {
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
        generated_kernel result = finish_kernel(kernel_, body, false);
        result.found.operations = operations_;
        return result;
    }

    bool has(std::size_t function) const { return kernel_.all[function].kind == operand_kind::function; }
    value accumulator(const std::string& code) const { return rvalue(accumulator_, code, false); }
    value apply(std::size_t function, const values& arguments) {
        return emit_.call(emit_.operand_value(function), arguments);
    }

    bool has_narrow_sums() const { return roles_.has_narrow_sums(kernel_.all); }

    /// The lines for `total = combine(total, other)`.
    std::string combine_into(const std::string& total, const std::string& other) {
        return kernel_.capture([&] {
            store(kernel_, accumulator(total), apply(roles_.combine, {accumulator(total), accumulator(other)}));
        });
    }

    /// Lifts the item's element into its slot of the batch.
    void lift(const value& item, const std::string& slot) {
        value lifted = load(kernel_, element_within(emit_, emit_.operand_value(roles_.source), item));
        operations_ = kernel_.body_operations + 1;
        if (has(roles_.lift)) {
            std::string number = text("nd_", axis_names[form_.axes() - 1]);
            for (int axis = form_.axes() - 2; axis >= 0; --axis)
                number = along(kernel_, axis, "nd_$a + $elements * ($rest)", {{"rest", number}});
            if (form_.is_shuffled) number = each_axis(kernel_, form_, " + ", "nd_$a * $number_step");
            lifted = apply(roles_.lift,
                           {lifted, rvalue(type_of<index_t>,
                                           text("(", kernel_.input(setting::base, 0).code, " + ", number, ")"), true)});
        }
        store(kernel_, rvalue(lifted_, text("nd_batch[", slot, "]"), false), lifted);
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
        kernel_.item.clear(); // a fault in combining belongs to no one element
        // A struct may hold a position, and on a tie `merge` would keep the identity's.
        const bool is_ordered =
            !form_.is_shuffled && (!shape.may_start_empty || accumulator_.kind != type_kind::structure);
        const auto row = [&](const std::string& k) {
            return rvalue(lifted_,
                          text("nd_batch[",
                               shape.columns == 1 ? k : text("(", k, ") * ", shape.columns, " + nd_total_number"), "]"),
                          false);
        };
        const std::string merge = shape.rows == 1 ? "" : kernel_.capture([&] {
            store(kernel_, row(text(shape.rows, " + nd_pair")),
                  apply(is_ordered ? roles_.merge : roles_.combine, {row("2 * nd_pair"), row("2 * nd_pair + 1")}));
        });
        const value last = row(text(2 * shape.rows - 2)),
                    total = rvalue(shape.is_total_lifted ? lifted_ : accumulator_, shape.total, false);
        const std::string to_total = kernel_.capture([&] {
            store(kernel_, total,
                  apply(shape.is_total_lifted ? roles_.merge : roles_.combine,
                        {total, convert(kernel_, last, *total.of)}));
        });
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

    /// The same for `nd_totals`, which has one for each channel.
    template <class Coordinate>
    std::string store_channels(Coordinate coordinate) {
        const std::string type = kernel_.types.name(accumulator_);
        if (form_.channels == 1) return text(type, " nd_total = nd_totals[0];\n", store_total(coordinate));
        const std::string store = store_total([&](int axis) {
            return axis == 0 ? text("(nd_channel / ", form_.tile_channels, ")") : coordinate(axis == 1 ? 0 : axis);
        });
        return fill(channel_stores, {{"channels", form_.channels},
                                     {"width", form_.tile_channels},
                                     {"type", type},
                                     {"combine", combine_into("nd_total", "nd_totals[nd_channel + nd_k]")},
                                     {"store", store}});
    }

    std::string loop_along(int axis, const std::string& step, const std::string& inner) {
        if (form_.is_one_turn[axis] != 0)
            return along(kernel_, axis,
                         "if (nd_begin_$a < nd_stop_$a) {\n    const $int nd_at_$a = nd_begin_$a;\n    $inner\n}",
                         {{"inner", inner}});
        return along(
            kernel_, axis,
            "$unroll\nfor ($int nd_at_$a = nd_begin_$a; nd_at_$a < nd_stop_$a; nd_at_$a += $step) {\n    $inner\n}",
            {{"unroll", kernel_.device.is_cpu ? "" : "#pragma unroll 1"}, {"step", step}, {"inner", inner}});
    }

    /// A loop along the axis of repeats that runs `body` while `reach` past its position is within the tile.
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
    const type& lifted_; // what a batch holds
    const type source_type_;
    index_t operations_ = 0; // for one element
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

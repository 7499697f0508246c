#pragma once

#include <ndsafe/algorithm/broadcast.hpp>
#include <ndsafe/algorithm/deferred_reduction.hpp>
#include <ndsafe/algorithm/on_device.hpp>
#include <ndsafe/algorithm/repeats.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/rows/policy.hpp>
#include <ndsafe/kernels/rows/stages.hpp>
#include <ndsafe/kernels/schedules.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

// Where each element of an expression reads reductions of its own row, as in a softmax, one kernel can hold the row on
// the chip through all of them. This finds those reductions, and makes each a stage of a kernel of rows.

namespace ndsafe::detail {

/// The tile of the reduction that `part` stands for, if that gives each element of `extent` the result of its own row.
/// Otherwise it is empty. A row is all of some axes.
inline shape_t row_of(const operand& part, const shape_t& extent) {
    const deferred_reduction* const reduction = reduction_of(part);
    if (reduction == nullptr || reduction->source[0].shape.extent != extent || part.shape.extent != extent ||
        reduction->source[0].rank != part.rank || reduction->work.steps.is_fold() ||
        reduction->work.steps.traits.numbers_elements)
        return {};
    const layout results = reduction->results().shape;
    shape_t row = shape_t::all(1);
    for (int axis = 0; axis < part.rank; ++axis) {
        if (results.extent[axis] == 1)
            row[axis] = extent[axis];
        else if (results.extent[axis] != extent[axis] || part.shape.stride[axis] != results.stride[axis])
            return {};
    }
    return row;
}

/// The same tree, but that what is computed from reductions and then broadcast is broadcast first, if that is cheap.
inline operands with_reductions_stretched(const operands& tree) {
    constexpr int most_operations = 64;
    operands result;
    result.reserve(tree.size());
    for (std::size_t k = 0; k < tree.size();) {
        const operands input = is_costly_broadcast(tree[k]) ? shortcut_input(tree, k) : operands{};
        int operations = 0;
        for (const operand& part : input)
            if (part.kind == operand_kind::computed)
                operations += part.element_wise_cost < 0 ? most_operations : part.element_wise_cost;
        if (first_deferred(input) == nullptr || operations >= most_operations || input[0].rank != tree[k].rank) {
            result.push_back(tree[k++]);
            continue;
        }
        operands stretched;
        append_stretched(stretched, input, 0, {tree[k].rank, tree[k].shape.extent});
        append_in_place_of(result, tree[k], stretched);
        k = next_sibling(tree, k);
    }
    return result;
}

/// Which parts of a tree give each of its elements just their own at that index.
inline lean_vector<bool> parts_at_own_index(const operands& tree) {
    lean_vector<bool> is_own(tree.size(), false);
    is_own[0] = true;
    for (std::size_t k = 0; k < tree.size(); ++k) {
        if (!is_own[k] || tree[k].element_wise_cost == not_element_wise) continue;
        for (std::size_t input = input_position(k); input < next_sibling(tree, k); input = next_sibling(tree, input))
            is_own[input] = tree[input].has_shape() && tree[input].shape.extent == tree[k].shape.extent;
    }
    return is_own;
}

/// The operands of a kernel of rows.
class row_program {
public:
    row_program(const queue& q, const operands& source, const operand& destination)
        : queue_{q}, destination_{destination} {
        all_.reserve(source.size() + 32); // enough for two stages
        add_source(source);
        all_.push_back(destination);
    }

    /// Enqueues it, unless the expression does not suit.
    bool run() {
        const auto has_memory = [](const operand& part) { return part.memory != nullptr; };
        if (!is_possible_ || stages_.empty() || std::count_if(all_.begin(), all_.end(), has_memory) > max_joined_views)
            return false;
        launch_shape shape = items_of(destination_);
        if (!arrange(shape)) return false;
        all_ = on_device(queue_, std::move(all_));
        if (has_nested_filters(all_)) all_ = unnested(queue_, all_, destination_.shape.size());
        pending_launch{queue_, codegen::row_schedule, shape, all_}.run();
        return true;
    }

private:
    static constexpr std::size_t most_stages = 8; // more would not have the registers

    struct stage {
        const deferred_reduction* reduction;
        operands source;
    };

    operand variable(const type& of, std::uint8_t which) const {
        operand view = dense_view(of, destination_.rank, destination_.shape.extent);
        view.variable = which;
        return view;
    }

    /// Appends the stages that a source needs, and then the source. Returns it as later ones will contain it.
    operands add_source(const operands& given) {
        operands tree = with_reductions_stretched(given);
        if (may_materialise(tree, queue_.limits())) is_possible_ = false;
        const lean_vector<bool> is_own = parts_at_own_index(tree);
        for (std::size_t k = 0; k < tree.size() && is_possible_; ++k) {
            if (is_own[k]) add_stage(tree[k]);
            if (views_overlap(tree[k], destination_)) is_possible_ &= is_own[k] && is_same_view(tree[k], destination_);
        }

        operands reading;
        reading.reserve(tree.size());
        for (std::size_t k = 0; k < tree.size();) {
            const std::uint8_t known = is_own[k] ? variable_for(tree, k) : std::uint8_t{0};
            if (known == 0) {
                reading.push_back(tree[k++]);
                continue;
            }
            append_in_place_of(reading, tree[k], variable(*tree[k].of, known));
            k = next_sibling(tree, k);
        }
        if (has_repeats(reading)) reading = with_repeats_marked(reading);
        append_parts(all_, reading);
        return tree;
    }

    /// The variable in which an earlier stage has left the operand at `position`, or 0.
    std::uint8_t variable_for(const operands& tree, std::size_t position) const {
        const operand& part = tree[position];
        for (std::size_t k = stages_.size(); k-- > 0;) {
            const operands& source = stages_[k].source;
            if (reduction_of(part) == stages_[k].reduction && row_of(part, destination_.shape.extent) == row_)
                return codegen::result_of_stage(k);
            if (std::equal(source.begin(), source.end(), &part, &part + 1 + part.descendants, is_same_operand))
                return codegen::elements_of_stage(k);
        }
        return 0;
    }

    /// Adds a stage if `part` is a reduction of the rows that has none yet. The first one decides what a row is.
    void add_stage(const operand& part) {
        const shape_t row = row_of(part, destination_.shape.extent);
        if (row.product() < 2 || (!row_.empty() && row != row_)) return;
        row_ = row;
        const deferred_reduction* const reduction = reduction_of(part);
        if (std::any_of(stages_.begin(), stages_.end(), [&](const stage& each) { return each.reduction == reduction; }))
            return;
        if (++begun_ > most_stages || !codegen::can_hold_rows(shape_t::sizes(row.product()), 0, 1, queue_.limits()))
            is_possible_ = false;
        if (!is_possible_) return;
        operands source = add_source(reduction->source);
        const reduction_job job{{variable(*source[0].of, codegen::elements_of_stage(stages_.size()))},
                                row,
                                variable(*part.of, codegen::result_of_stage(stages_.size()))};
        append_parts(all_, pass_operands(job, reduction->work.steps, true));
        widest_ = std::max({widest_, source[0].of->size, reduction->work.steps.accumulator().size / 2});
        stages_.push_back({reduction, std::move(source)});
    }

    /// Restates the work on axes of which one holds the rows. Returns false if that fails, or if they are too long.
    bool arrange(launch_shape& shape) {
        const pending_launch as_given{queue_, codegen::row_schedule, shape, all_};
        if (const survey& found = as_given.found(); found.ignores_axes) {
            joint_axes axes;
            axes.tile = row_;
            axes.add(all_.back().shape);
            // The results keep a row from being joined to the next.
            layout results = stretched_view(stages_[0].reduction->results(), 0, destination_.shape.extent).shape;
            axes.add(results);
            for (std::size_t k = 0; k + 1 < all_.size(); ++k)
                if (all_[k].memory && found.is_at_item(k)) axes.add(all_[k].shape);
            axes.order();
            axes.merge(destination_.rank);
            for (std::size_t k = 0; k < all_.size(); ++k)
                if (!all_[k].memory && found.is_at_item(k)) all_[k].shape = layout::dense(axes.extent());
            row_ = axes.tile;
            shape = items_of(all_.back());
        }
        shape.tile = row_;
        const int axis = codegen::longest_axis(shape.tile);
        return shape.tile[axis] == row_.product() &&
               codegen::can_hold_rows(shape.range.extent, axis, widest_, queue_.limits());
    }

    const queue& queue_;
    const operand& destination_;
    operands all_;
    lean_vector<stage> stages_;
    std::size_t begun_ = 0;
    shape_t row_{};
    index_t widest_ = 1; // of the elements that a strip holds
    bool is_possible_ = true;
};

/// Writes an expression and the reductions of its rows in one kernel. Returns false, having done nothing, if it cannot.
inline bool write_by_rows(const queue& q, const operands& source, const operand& destination) {
    return destination.shape.size() > 0 && !has_slabs(source) && row_program{q, source, destination}.run();
}

} // namespace ndsafe::detail

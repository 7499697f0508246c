#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/ir/function_operand.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/kernels/folded_grid.hpp>
#include <ndsafe/kernels/reduce/roles.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/range/plan.hpp>
#include <ndsafe/runtime/launch/arrangement.hpp>
#include <ndsafe/runtime/launch/kernel_cache.hpp>
#include <ndsafe/runtime/launch/launch_checks.hpp>
#include <ndsafe/runtime/launch/nested_filters.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>
#include <ndsafe/runtime/queue/submission.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace ndsafe::detail {

/// One launch on its way from operands to the driver. Making it does every check that needs no build.
class pending_launch {
public:
    pending_launch(const queue& q, const codegen::schedule& plan, const launch_shape& shape, const operands& all)
        : queue_{q}, shape_{shape}, all_{&all}, work_{q}, family_{&checked_family(plan)},
          has_aliases_{check_views(family_->lowered, shape, all)} {}

    submission& work() { return work_; }
    const survey& found() const { return family_->lowered.found; }

    kernel_family& family() const { return *family_; }

    /// Whether running it twice would leave what running it once does.
    bool is_repeatable() const { return !has_aliases_ && !found().reads_what_it_writes(); }

    /// Goes on with other operands, which give the same result.
    void restate(operands all) {
        restated_ = std::move(all);
        all_ = &restated_;
        family_ = &checked_family(family_->plan);
    }

    /// Goes on with a kernel that was made from this one. `all` must last until that is enqueued.
    void continue_as(kernel_family& derived, const launch_shape& shape, const operands& all) {
        family_ = &derived;
        shape_ = shape;
        all_ = &all;
    }

    std::string source() {
        if (shape_.range.extent.empty())
            return family_->variant_for(*all_, family_->plan.plainest(shape_, family_->device())).code.source;
        arrange();
        return place(queue_.limits(), *family_).kernel->code.source;
    }

    /// Builds the kernel, and places the launch. The result lasts until the next launch on the queue.
    const codegen::placement& prepare() {
        arrange();
        const codegen::situation now = current_situation(queue_.limits(), *family_);
        remembered_launch* launch = family_->recent.find(now);
        if (launch == nullptr || (!launch->has_integers(*all_) && !prove_again(*launch))) {
            const prepared_launch fresh = prepare_afresh();
            if (launch == nullptr) launch = &family_->recent.oldest();
            launch->assign(now, fresh);
        }
        prepared_ = &launch->prepared;
        return prepared_->placed;
    }

    /// Enqueues what has been prepared. A reduction may have given its partial results memory since.
    void enqueue() { enqueue(*all_); }

    /// A kernel with reducers gets scratch memory for its accumulators, once it is known how many it leaves.
    void run() {
        const codegen::placement& placed = prepare();
        if (!family_->plan.leaves_totals) return enqueue();
        operands all = *all_;
        const codegen::reduction_roles roles{all};
        operand& totals = all[roles.partials];
        totals.shape = layout::dense(placed.partials);
        totals.memory = allocate_scratch(queue_, bytes_of(totals.shape.size(), totals.of->size));
        totals_ = sole_part(all[roles.results] = totals);
        enqueue(all);
    }

    /// Those accumulators.
    const operand& totals() const { return totals_[0]; }

private:
    void enqueue(const operands& all) {
        // A reduction that ignores its axes may have had them rearranged before it got here.
        bool has_users_items = !found().ignores_axes || family_->plan.leaves_totals ||
                               (&family_->plan == &codegen::item_schedule && !is_rearranged_);
        for (std::size_t k = 0; k < all.size(); ++k) {
            if (all[k].memory) work_.use(*all[k].memory, family_->lowered.found.views[k].is_written);
            has_users_items &= !all[k].is_shifted;
        }
        if (prepared_ != nullptr)
            prepared_->kernel->run(work_, queue_, all, prepared_->placed, prepared_->plan, prepared_->interior,
                                   has_users_items);
    }

    /// Restates a large launch of an item kernel that ignores its axes along the axes that suit its memory.
    void arrange() {
        if (&family_->plan != &codegen::item_schedule || !found().ignores_axes || !may_repay_arranging(*all_, shape_))
            return;
        operands arranged = *all_;
        if (!arrange_axes(found(), arranged, shape_)) return;
        is_rearranged_ = true;
        restate(std::move(arranged));
    }

    codegen::situation current_situation(const device_limits& limits, const kernel_family& family) const {
        index_t alignment = tuning::cache_line;
        bool has_whole_words = true;
        for (const operand& part : *all_) {
            if (!part.memory) continue;
            alignment = std::min(alignment, part.memory->alignment());
            has_whole_words &= part.memory->home || part.memory->bytes % 4 == 0 || work_.features().quirks.pads_buffers;
        }
        return {*all_,
                family.lowered.found,
                shape_,
                limits,
                family.device(),
                has_aliases_,
                alignment,
                has_whole_words && alignment >= 4,
                true};
    }

    /// Picks the variant of the kernel, and how it runs.
    prepared_launch place(const device_limits& limits, kernel_family& family) {
        for (codegen::situation now = current_situation(limits, family);; now.may_narrow = false) {
            prepared_launch launch{.placed = family.plan.place(now), .has_overflowed = !now.may_narrow};
            launch.placed.numbers[setting::whole] = shape_.full_extent();
            launch.kernel = &family.variant_for(*all_, launch.placed.form);
            if (const ir::site_set doubted = launch.kernel->doubts(*all_, launch.placed); doubted != 0) {
                launch = place(limits, family.fallback(doubted, shape_, *all_));
                launch.has_overflowed = true;
                return launch;
            }
            if (launch.kernel->prove(*all_, launch.placed, launch.interior) || !now.may_narrow) return launch;
        }
    }

    /// Keeps within the kernel's own limit on groups, which is known only once it is built.
    prepared_launch prepare_afresh() {
        device_limits limits = queue_.limits();
        std::string_view blamed = queue_.stream().quoted_name;
        std::string kernel_name;
        for (;;) {
            prepared_launch launch = place(limits, *family_);
            launch.plan = make_plan(codegen::fold_onto_grid(launch.placed), limits, blamed);
            const index_t kernel_limit = launch.kernel->max_group_size(work_, queue_);
            // A driver that understates the limit is left to judge a size that the user has stated.
            if (launch.plan.group.product() <= kernel_limit ||
                (work_.features().quirks.understates_group_limit && shape_.range.has_group_size()))
                return launch;
            limits.max_group_size = kernel_limit;
            blamed = kernel_name = text(launch.kernel->code.where, " on ", queue_.stream().quoted_name);
        }
    }

    /// Adapts a launch to new integer arguments. Returns false if they may call for another variant.
    bool prove_again(remembered_launch& launch) {
        prepared_launch& known = launch.prepared;
        if (known.has_overflowed || known.kernel->doubts(*all_, known.placed) != 0 ||
            !known.kernel->prove(*all_, known.placed, known.interior))
            return false;
        launch.note_integers(*all_);
        return true;
    }

    kernel_family& checked_family(const codegen::schedule& plan) {
        if (shape_.range.has_group_size())
            check_group_fits(to_grid(shape_.range), group_bounds_of(queue_.limits()), queue_.stream().quoted_name);
        return kernel_cache::of(work_, queue_).family_for(plan, shape_, *all_);
    }

    const queue& queue_;
    launch_shape shape_;
    const operands* all_;
    operands restated_, totals_;
    submission work_;
    kernel_family* family_;
    bool has_aliases_;
    bool is_rearranged_ = false;
    const prepared_launch* prepared_ = nullptr;
};

/// `dispatch` as one kernel, whatever the operands hold.
inline event dispatch_fused(const queue& q, const launch_shape& shape, const operands& all) {
    pending_launch launch{q, schedule_for(shape, all), shape, all};
    if (!shape.range.extent.empty()) launch.prepare();
    launch.enqueue();
    return launch.work().finish_event();
}

/// Runs the kernel at position 0 of `all`, with the operands that follow it as its arguments.
NDSAFE_DETAIL_ENTRY event dispatch(const queue& q, const launch_shape& shape, const operands& all) {
    if (has_nested_filters(all)) return dispatch_fused(q, shape, unnested(q, all, shape.range.extent.product()));
    return dispatch_fused(q, shape, all);
}

/// How the kernel at position 0 of `all` uses its operands.
NDSAFE_DETAIL_ENTRY survey survey_of(const queue& q, const launch_shape& shape, const operands& all) {
    const submission work{q};
    return kernel_cache::of(work, q).family_for(schedule_for(shape, all), shape, all).lowered.found;
}

/// Whether `dispatch` would refuse these operands because a written view overlaps another.
NDSAFE_DETAIL_ENTRY bool overlaps_hazardously(const queue& q, const launch_shape& shape, const operands& all) {
    const submission work{q};
    const kernel_family& family = kernel_cache::of(work, q).family_for(schedule_for(shape, all), shape, all);
    return find_overlap(family.lowered.found, all).written != no_operand;
}

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/codegen/function_operand.hpp>
#include <ndsafe/codegen/operand.hpp>
#include <ndsafe/codegen/schedule.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/range/plan.hpp>
#include <ndsafe/runtime/kernel_cache.hpp>
#include <ndsafe/runtime/launch_checks.hpp>
#include <ndsafe/runtime/submission.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace ndsafe::detail {

/// One launch on its way from operands to the driver. Making it does every check that needs no build.
class pending_launch {
public:
    pending_launch(const queue& q, const codegen::schedule& plan, const launch_shape& shape, const operands& all)
        : queue_{q}, shape_{shape}, all_{all}, work_{q}, cache_{kernel_cache::of(work_, q)}, limits_{q.limits()},
          family_{checked_family(plan)}, has_aliases_{check_views(family_.surveyed, shape, all)} {}

    submission& work() { return work_; }
    const codegen::survey& found() const { return family_.surveyed.found; }

    std::string source() {
        if (shape_.range.extent.empty()) return family_.surveyed.source;
        place();
        return kernel_->code.source;
    }

    /// Builds the kernel, and places the launch within that kernel's own limit on groups.
    const codegen::placement& prepare() {
        std::string_view blamed = queue_.stream().quoted_name;
        std::string kernel_name;
        for (;;) {
            place();
            plan_ = make_plan(placed_.work_items, limits_, blamed);
            const index_t kernel_limit = kernel_->max_group_size(work_, queue_);
            // NVIDIA's driver understates the limit, so it is left to judge a size that the user has stated.
            if (plan_.group.product() <= kernel_limit || (work_.features().nvidia && shape_.range.has_group_size()))
                return placed_;
            limits_.max_group_size = kernel_limit;
            blamed = kernel_name = text(kernel_->code.where, " on ", queue_.stream().quoted_name);
        }
    }

    /// Enqueues what has been prepared, with operands of the same structure.
    void enqueue(const operands& all) {
        for (std::size_t k = 0; k < all.size(); ++k)
            if (all[k].memory) work_.use(*all[k].memory, family_.surveyed.found.views[k].is_written);
        if (kernel_ != nullptr) kernel_->run(work_, queue_, all, placed_, plan_);
    }

private:
    /// Picks the variant of the kernel, and how it runs.
    void place() {
        index_t alignment = tuning::cache_line;
        for (const operand& part : all_)
            if (part.memory) alignment = std::min(alignment, part.memory->alignment());
        for (const bool may_narrow : {true, false}) {
            placed_ = family_.plan->place({all_, found(), shape_, limits_, has_aliases_, alignment, may_narrow});
            placed_.numbers[codegen::setting::whole] = shape_.full_extent();
            kernel_ = &family_.variant_for(all_, placed_.form);
            if (kernel_->prove(all_, placed_)) return;
        }
    }

    kernel_family& checked_family(const codegen::schedule& plan) {
        if (shape_.range.has_group_size())
            check_group_fits(shape_.range, group_bounds_of(limits_), queue_.stream().quoted_name);
        return cache_.family_for(plan, shape_, all_);
    }

    const queue& queue_;
    const launch_shape& shape_;
    const operands& all_;
    submission work_;
    kernel_cache& cache_;
    device_limits limits_;
    kernel_family& family_;
    bool has_aliases_;

    codegen::placement placed_;
    device_kernel* kernel_ = nullptr;
    range_plan plan_;
};

/// Runs the kernel at position 0 of `all`, with the operands that follow it as its arguments.
NDSAFE_DETAIL_ENTRY event dispatch(const queue& q, const launch_shape& shape, const operands& all) {
    pending_launch launch{q, schedule_for(shape, all), shape, all};
    if (!shape.range.extent.empty()) launch.prepare();
    launch.enqueue(all);
    return launch.work().finish_event();
}

/// How the kernel at position 0 of `all` uses its operands.
NDSAFE_DETAIL_ENTRY codegen::survey survey_of(const queue& q, const launch_shape& shape, const operands& all) {
    const submission work{q};
    return kernel_cache::of(work, q).family_for(schedule_for(shape, all), shape, all).surveyed.found;
}

/// Whether `dispatch` would refuse these operands because a written view overlaps another.
NDSAFE_DETAIL_ENTRY bool overlaps_hazardously(const queue& q, const launch_shape& shape, const operands& all) {
    const submission work{q};
    const kernel_family& family = kernel_cache::of(work, q).family_for(schedule_for(shape, all), shape, all);
    return find_overlap(family.surveyed.found, all).written != codegen::no_operand;
}

} // namespace ndsafe::detail

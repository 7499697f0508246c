#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/range/nd_range.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/launch/kernel_operands.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>
#include <ndsafe/runtime/races/guarded_dispatch.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>

namespace ndsafe {

namespace detail {

/// The legal group sizes that are worth timing: powers of two of at least a warp, with rows that can coalesce.
inline lean_vector<shape_t> group_candidates(const range_shape& range, const device_limits& limits) {
    const group_bounds bounds = group_bounds_of(limits);
    const auto fits = [&](int axis, index_t size) {
        return size <= bounds.per_axis[axis] && size / 2 < range.extent[axis] &&
               (!range.exact || range.extent[axis] % size == 0);
    };
    lean_vector<shape_t> all;
    for (index_t z = 1; fits(2, z); z *= 4)
        for (index_t y = 1; fits(1, y); y *= 2)
            for (index_t x = 1; fits(0, x) && x * y * z <= std::min<index_t>(bounds.total, 1024); x *= 2)
                all.push_back(shape_t::sizes(x, y, z));
    index_t most_items = 1, widest = 1;
    for (const shape_t& group : all) {
        most_items = std::max(most_items, group.product());
        widest = std::max(widest, group[0]);
    }
    all.erase_if([&](const shape_t& group) {
        return group.product() < std::min(tuning::warp, most_items) || group[0] < std::min(tuning::warp / 2, widest);
    });
    return all;
}

/// A launch on copies of the views that it writes.
class rehearsal {
public:
    rehearsal(const queue& q, const range_shape& range, const operands& all) : queue_{q}, originals_{all}, all_{all} {
        const launch_shape shape{range};
        static_cast<void>(
            pending_launch{q, codegen::item_schedule, shape, all}); // refuses what the launch itself would
        const survey found = survey_of(q, shape, all);
        for (std::size_t k = 0; k < all.size(); ++k) {
            if (!found.views[k].is_written || all[k].shape.size() == 0) continue;
            layout& place = all_[k].shape;
            place.offset -= place.lowest();
            all_[k].memory = allocate(q, bytes_of(place.highest() + 1, all[k].of->size));
            written_.push_back(k);
        }
    }

    /// The least of a few timings, each of which starts from the original contents.
    std::chrono::steady_clock::duration time(const range_shape& range) const {
        constexpr int timings = 4; // the first may include a build
        auto least = std::chrono::steady_clock::duration::max();
        for (int k = 0; k < timings; ++k) {
            for (const std::size_t view : written_)
                copy_device(queue_, {originals_[view]}, all_[view]);
            queue_.finish();
            const auto start = std::chrono::steady_clock::now();
            guarded_dispatch(queue_, {range}, all_).wait();
            least = std::min(least, std::chrono::steady_clock::now() - start);
        }
        return least;
    }

private:
    const queue& queue_;
    const operands& originals_;
    operands all_;
    lean_vector<std::size_t> written_;
};

NDSAFE_DETAIL_ENTRY shape_t fastest_group(const queue& q, range_shape range, const operands& all) {
    const lean_vector<shape_t> candidates = group_candidates(range, q.limits());
    range.group = {};
    const rehearsal trial{q, range, all};
    shape_t fastest = shape_t::all(1);
    auto least = std::chrono::steady_clock::duration::max();
    for (const shape_t& group : candidates) {
        range.group = group;
        try {
            const auto time = trial.time(range);
            if (time < least) fastest = group;
            least = std::min(least, time);
        } catch (const limit_error&) {
            // Too large for this kernel. If even the smallest is refused, the cause is something else.
            if (group == candidates.front()) throw;
        }
    }
    return fastest;
}

template <class Signature>
inline constexpr bool takes_items = false;
template <class First, class... Parameters>
inline constexpr bool takes_items<void(First, Parameters...)> =
    type_of<std::remove_cvref_t<First>>.kind == type_kind::item;

} // namespace detail

/// A kernel whose first parameter is an `nd::item`, so that its result does not depend on the group size.
template <class Kernel>
concept item_kernel = device_function<Kernel> && detail::takes_items<typename Kernel::signature>;

/// Times the legal group sizes of `kernel` and returns `range` with the fastest. It waits, and it runs the kernel on
/// copies of the views that it writes, so the arguments do not change.
template <launch_range Range, item_kernel Kernel, class... Arguments>
nd_range<Range::rank> tune(const queue& q, const Range& range, const Kernel& kernel, Arguments&&... arguments) {
    static_assert(Range::rank <= detail::grid_rank, "nd::tune picks a group size, and those have ranks 1 to 3");
    auto group = detail::shape_t::all(1);
    if constexpr (detail::launch_check<detail::runs_on::device, Range::rank, Kernel, Arguments...>::value)
        group = detail::fastest_group(q, range.shape(), detail::kernel_operands(kernel, arguments...));
    if constexpr (Range::rank <= detail::grid_rank)
        return {range.extent(), extent<Range::rank>::from_axes(group)};
    else
        return range;
}

} // namespace ndsafe

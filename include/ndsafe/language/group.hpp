#pragma once

#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/combine.hpp>
#include <ndsafe/language/exact_sum.hpp>
#include <ndsafe/language/group_prefix.hpp>
#include <ndsafe/language/host_fault.hpp>
#include <ndsafe/language/item.hpp>
#include <ndsafe/language/shared.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace ndsafe {

/// The work of one item of a group between two barriers.
template <class Phase, int Rank>
concept phase = std::invocable<Phase&, item<Rank>>;

/// One group of a launch's range. As an `index`, it is the group's position among the groups.
template <int Rank>
class group : public index<Rank> {
    template <class Phase>
    using result_of = std::remove_cvref_t<std::invoke_result_t<Phase&, item<Rank>>>;

public:
    /// Launches make groups; kernels only receive them.
    constexpr group(const index<Rank>& position, const ndsafe::extent<Rank>& size, const ndsafe::extent<Rank>& range)
        : index<Rank>{position}, range_{range} {
        for (int axis = 0; axis < Rank; ++axis) {
            origin_[axis] = position[axis] * size[axis];
            const index_t remaining = range[axis] - origin_[axis];
            in_range_[axis] = remaining < size[axis] ? remaining : size[axis];
        }
    }

    /// The position of the group's first item.
    constexpr index<Rank> origin() const { return index<Rank>::from_axes(origin_); }

    /// Counts the group's items that are in range: the group size, or less at the far edges of the range.
    constexpr ndsafe::extent<Rank> extent() const { return ndsafe::extent<Rank>::from_axes(in_range_); }
    constexpr index_t extent(integer auto axis) const { return extent()[axis]; }

    /// Runs `work` for each item that is in range.
    template <phase<Rank> Phase>
    void for_each(Phase work) const {
        detail::for_each_position(in_range_, [&](const detail::shape_t& local) { run(work, local); });
    }

    /// Runs `work` for each index of any extent. The group's items share the work.
    template <int WorkRank, std::invocable<index<WorkRank>> Work>
    void for_each(const ndsafe::extent<WorkRank>& indices, Work work) const {
        detail::for_each_position(indices.axes(),
                                  [&](const detail::shape_t& position) { work(index<WorkRank>::from_axes(position)); });
    }

    /// The sum of `value` over the items that are in range, in the type that `value` returns. A signed sum that does
    /// not fit that type is a `bounds_error`.
    template <phase<Rank> Phase>
    result_of<Phase> sum(Phase value) const {
        constexpr detail::shape_t first = detail::shape_t::all(0);
        detail::exact_sum<result_of<Phase>> total{run(value, first)};
        detail::for_each_position(in_range_, [&](const detail::shape_t& local) {
            if (local != first) total.add(run(value, local));
        });
        return total.value("the total of g.sum");
    }

    /// The least `value` of the items that are in range. NaN propagates.
    template <phase<Rank> Phase>
    result_of<Phase> min(Phase value) const {
        return fold(detail::minimum_of<result_of<Phase>>, value);
    }

    /// The greatest `value` of the items that are in range. NaN propagates.
    template <phase<Rank> Phase>
    result_of<Phase> max(Phase value) const {
        return fold(detail::maximum_of<result_of<Phase>>, value);
    }

    /// Combines the `value` of the items that are in range. `combine` must be associative and commutative.
    template <phase<Rank> Phase, std::invocable<result_of<Phase>, result_of<Phase>> Combine>
    result_of<Phase> reduce(result_of<Phase> identity, Combine combine, Phase value) const {
        return static_cast<result_of<Phase>>(combine(identity, fold(combine, value)));
    }

    /// Replaces each element of `tile` with the combination of all before it in memory order and itself. `combine` is
    /// an associative function, which gets the earlier part first, or `nd::sum`, `nd::product`, `nd::minimum` or
    /// `nd::maximum`. It is the sum if left out. A signed sum that does not fit is a `bounds_error`.
    template <class T, index_t... Sizes, detail::group_operation<T> Combine = detail::default_group_sum>
    void scan(shared<T, Sizes...>& tile, Combine combine = {}) const {
        constexpr auto first = index<sizeof...(Sizes)>::from_axes({});
        detail::group_prefix<T, Combine> running{tile[first], std::move(combine)};
        for_each(tile.extent(), [&](const auto& k) {
            if (k != first) running.add(tile[k]);
            tile[k] = running.value();
        });
    }

    /// Replaces each element with the combination of `first` and all before it. The last element goes into none.
    template <class T, index_t... Sizes, detail::group_operation<T> Combine = detail::default_group_sum>
    void exclusive_scan(shared<T, Sizes...>& tile, std::type_identity_t<T> first = {}, Combine combine = {}) const {
        for_each(tile.extent(), [&](const auto& k) { first = std::exchange(tile[k], first); });
        scan(tile, std::move(combine));
    }

private:
    template <class Phase>
    auto run(Phase& work, const detail::shape_t& local) const {
        const auto position =
            detail::shape_t::position(origin_[0] + local[0], origin_[1] + local[1], origin_[2] + local[2]);
        return detail::run_item(work,
                                item<Rank>{index<Rank>::from_axes(position), index<Rank>::from_axes(local), range_});
    }

    // No identity is needed, because a group's first item is always in range.
    template <class Combine, class Phase>
    result_of<Phase> fold(Combine& combine, Phase& value) const {
        constexpr detail::shape_t first{};
        result_of<Phase> result = run(value, first);
        detail::for_each_position(in_range_, [&](const detail::shape_t& local) {
            if (local != first) result = static_cast<result_of<Phase>>(combine(result, run(value, local)));
        });
        return result;
    }

    detail::shape_t origin_{};
    detail::shape_t in_range_ = detail::shape_t::all(1);
    ndsafe::extent<Rank> range_;
};

template <int Rank>
struct detail::description<group<Rank>> {
    static constexpr type value{.kind = type_kind::group, .count = Rank};
};

} // namespace ndsafe

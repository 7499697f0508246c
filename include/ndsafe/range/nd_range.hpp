#pragma once

#include <ndsafe/core/error.hpp>
#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/range/group_size.hpp>
#include <ndsafe/range/options.hpp>
#include <ndsafe/range/static_checks.hpp>

#include <concepts>
#include <ostream>
#include <type_traits>

namespace ndsafe {

/// The items that a kernel runs for, and optionally the size of their groups. The group size need not divide the
/// extent: the range is padded, and the padding does nothing.
///
/// `Local` is the type of the range's `nd::local`, and is deduced. Every range converts to `nd_range<Rank>`.
template <int Rank, class Local = void>
    requires detail::rank_check<Rank>::is_valid
class nd_range {
    template <class... Options>
    static constexpr bool accepts = std::is_void_v<Local> || std::same_as<Local, detail::local_size_among<Options...>>;

public:
    static constexpr int rank = Rank;

    /// With no `nd::local` among the options, the library picks a group size for each device.
    template <range_option... Options>
        requires accepts<Options...>
    constexpr explicit nd_range(const ndsafe::extent<Rank>& items, Options...)
        : shape_{.rank = Rank, .extent = items.axes(), .exact = detail::demands_exact<Options...>} {
        using stated = detail::local_size_among<Options...>;
        if constexpr (!std::is_void_v<stated>) {
            detail::check_local_size<Rank, Options...>(stated{});
            if constexpr (std::convertible_to<stated, ndsafe::extent<Rank>>) state_group_size(stated{});
        } else if constexpr (sizeof...(Options) > 0) {
            refused::range_option_needs_a_group_size<Options...>{};
        }
    }

    /// With `nd::global`, `nd::exact` is proved at compile time.
    template <index_t... Sizes, range_option... Options>
        requires(sizeof...(Sizes) == Rank && accepts<Options...>)
    constexpr explicit nd_range(global_size<Sizes...> items, Options... options)
        : nd_range(detail::checked_extent<Options...>(items), options...) {}

    /// A group size that is known at run time. Options are checked here, and the device's limits at launch.
    template <range_option... Options>
        requires(std::is_void_v<Local> && !(detail::is_local_size<Options> || ...))
    constexpr nd_range(const ndsafe::extent<Rank>& items, const ndsafe::extent<Rank>& group, Options... options)
        : shape_{.rank = Rank, .extent = items.axes(), .exact = detail::demands_exact<Options...>} {
        static_assert(Rank <= detail::grid_rank,
                      "a group size has rank 1 to 3; leave it out, and the library picks one");
        state_group_size(group);
        (obey(options), ...);
    }

    template <class Other>
        requires(std::is_void_v<Local> && !std::is_void_v<Other>)
    constexpr nd_range(const nd_range<Rank, Other>& other) : shape_{other.shape()} {}

    constexpr ndsafe::extent<Rank> extent() const { return ndsafe::extent<Rank>::from_axes(shape_.extent); }

    /// The number of items.
    constexpr index_t size() const { return shape_.extent.product(); }

    constexpr bool has_group_size() const { return shape_.has_group_size(); }

    /// The stated group size. It is an `argument_error` if there is none; `nd::plan` gives the one that is picked.
    constexpr ndsafe::extent<Rank> group_size() const {
        if (!has_group_size())
            throw argument_error{detail::text("the range ", detail::join(shape_.extent, Rank, "x"),
                                              " has no group size; state one, as with nd::local, or ask nd::plan")};
        return ndsafe::extent<Rank>::from_axes(shape_.group);
    }

    /// The number of groups along each axis, partial ones included. It needs a stated group size.
    constexpr ndsafe::extent<Rank> groups() const {
        return ndsafe::extent<Rank>::from_axes(detail::count_groups(extent().axes(), group_size().axes()));
    }

    constexpr const detail::range_shape& shape() const { return shape_; }

    friend constexpr bool operator==(const nd_range&, const nd_range&) = default;
    friend std::ostream& operator<<(std::ostream& out, const nd_range& range) {
        out << range.extent();
        return range.has_group_size() ? out << " in groups of " << range.group_size() : out;
    }

private:
    constexpr void state_group_size(const ndsafe::extent<Rank>& group) {
        shape_.group = group.axes();
        detail::check_group_shape(detail::to_grid(shape_));
    }

    template <class Option>
    constexpr void obey(Option) const {
        if constexpr (detail::is_profile<Option>) {
            constexpr detail::group_bounds profile{Option::total, Option::per_axis};
            if (!detail::is_within(detail::to_grid(shape_.group), profile))
                detail::refuse_profile(detail::to_grid(shape_), profile);
        }
    }

    detail::range_shape shape_;
};

template <int Rank, class... Options>
nd_range(extent<Rank>, Options...) -> nd_range<Rank, detail::local_size_among<Options...>>;

template <index_t... Sizes, class... Options>
nd_range(global_size<Sizes...>, Options...) -> nd_range<sizeof...(Sizes), detail::local_size_among<Options...>>;

namespace detail {

template <class T>
inline constexpr bool is_nd_range = false;
template <int Rank, class Local>
inline constexpr bool is_nd_range<nd_range<Rank, Local>> = true;

} // namespace detail

/// Any `nd_range`.
template <class T>
concept launch_range = detail::is_nd_range<std::remove_cvref_t<T>>;

} // namespace ndsafe

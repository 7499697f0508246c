#pragma once

#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/index.hpp>

#include <concepts>

// What an nd_range is made from, beside run-time extents.

namespace ndsafe {

/// The type of `nd::global<Sizes...>`.
template <index_t... Sizes>
    requires detail::rank_check<sizeof...(Sizes)>::is_valid
struct global_size {
    constexpr operator extent<sizeof...(Sizes)>() const { return {Sizes...}; }
};

/// The type of `nd::local<Sizes...>`.
template <index_t... Sizes>
    requires detail::rank_check<sizeof...(Sizes)>::is_valid
struct local_size {
    constexpr operator extent<sizeof...(Sizes)>() const { return {Sizes...}; }
};

/// The type of `nd::exact`.
struct exact_fit {};

/// A profile that a range's group size must obey: at most `Total` items, and `X`, `Y` and `Z` along the axes.
template <index_t Total, index_t X = Total, index_t Y = Total, index_t Z = Total>
    requires(Total > 0 && X > 0 && Y > 0 && Z > 0)
struct group_limits {
    static constexpr index_t total = Total;
    static constexpr detail::triple per_axis{X, Y, Z};
};

/// An extent that is known at compile time.
template <index_t... Sizes>
inline constexpr global_size<Sizes...> global{};

/// A group size that is known at compile time.
template <index_t... Sizes>
inline constexpr local_size<Sizes...> local{};

/// Demands that the group size divide the extent, so that there is no padding.
inline constexpr exact_fit exact{};

namespace limits {

/// What `nd::local` must obey unless a range names another profile.
inline constexpr group_limits<1024> gpu{};
inline constexpr group_limits<1024, 1024, 1024, 64> nvidia{};
inline constexpr group_limits<256> amd{};
inline constexpr group_limits<4096> cpu{};

} // namespace limits

namespace detail {

template <class T>
inline constexpr bool is_local_size = false;
template <index_t... Sizes>
inline constexpr bool is_local_size<local_size<Sizes...>> = true;

template <class T>
inline constexpr bool is_profile = false;
template <index_t Total, index_t X, index_t Y, index_t Z>
inline constexpr bool is_profile<group_limits<Total, X, Y, Z>> = true;

template <class... Options>
struct find_local_size {
    using type = void;
};
template <class First, class... Rest>
struct find_local_size<First, Rest...> : find_local_size<Rest...> {};
template <index_t... Sizes, class... Rest>
struct find_local_size<local_size<Sizes...>, Rest...> {
    using type = local_size<Sizes...>;
};

/// The first `local_size` among the options, or void.
template <class... Options>
using local_size_among = typename find_local_size<Options...>::type;

template <class... Options>
inline constexpr bool demands_exact = (std::same_as<Options, exact_fit> || ...);

} // namespace detail

/// What may follow a range's extent, in any order: an `nd::local`, `nd::exact` and profiles.
template <class T>
concept range_option = detail::is_local_size<T> || std::same_as<T, exact_fit> || detail::is_profile<T>;

} // namespace ndsafe

#pragma once

#include <ndsafe/algorithm/operations/extremum.hpp>
#include <ndsafe/algorithm/operations/steps.hpp>
#include <ndsafe/core/struct.hpp>

#include <array>
#include <cstddef>
#include <limits>
#include <type_traits>

namespace ndsafe {

/// What `arg_min` and `arg_max` give. A kernel that reads one from an array sees `index` as an array: `index[0]` is x.
template <detail::number T, int Rank>
struct extremum {
    T value;
    ndsafe::index<Rank> index;

    friend constexpr bool operator==(const extremum&, const extremum&) = default;
};

namespace detail {

template <class T>
struct numbered {
    T value;
    index_t number;
};

/// An `extremum` as a device writes it.
template <class T>
struct stored_extremum {
    T value;
    std::array<index_t, 3> index;
};

/// The same for a rank above 3.
template <class T>
struct stored_long_extremum {
    T value;
    std::array<index_t, max_rank> index;
};

template <class T>
NDSAFE_STRUCT(stored_long_extremum<T>, value, index)
template <class T>
NDSAFE_STRUCT(numbered<T>, value, number)
template <class T>
NDSAFE_STRUCT(stored_extremum<T>, value, index)

template <class T, int Rank>
struct description<extremum<T, Rank>>
    : description<std::conditional_t<(Rank > grid_rank), stored_long_extremum<T>, stored_extremum<T>>> {};

/// The step that turns the best element's number into its position.
template <class T, bool IsLong>
auto position_finder(const shape_t& extent) {
    using Best = numbered<widened<T>>;
    if constexpr (IsLong) {
        using Found = stored_long_extremum<T>;
        const auto sizes = std::to_array(extent.values);
        return NDSAFE_CLOSURE((sizes), (Best best)->Found {
            Found found{best.value, {}};
            for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
                found.index[axis] = best.number % sizes[axis];
                best.number /= sizes[axis];
            }
            return found;
        });
    } else {
        using Found = stored_extremum<T>;
        const index_t width = extent[0], height = extent[1];
        return NDSAFE_CLOSURE((width, height), (Best best)->Found {
            return Found{best.value, {best.number % width, best.number / width % height, best.number / width / height}};
        });
    }
}

template <direction Toward>
struct arg_extremum_operation {
    static constexpr reduce_traits traits{Toward == direction::least ? "nd::arg_min" : "nd::arg_max", true, true};

    template <class T, int Rank>
    using result = extremum<T, Rank>;

    template <number T, int Rank>
    static auto steps(const extent<Rank>& elements) {
        using Best = numbered<widened<T>>;
        const auto wins = beats<widened<T>, Toward>();

        return reduce_steps{Best{least_extreme<widened<T>, Toward>(), std::numeric_limits<index_t>::max()},
                            NDSAFE_LAMBDA([](T x, ndsafe::index_t number) -> Best {
                                return Best{x, number};
                            }),
                            NDSAFE_CLOSURE((wins),
                                           (Best a, Best b)->Best {
                                               const bool takes_b = wins(b.value, a.value);
                                               return Best{takes_b ? b.value : a.value, takes_b ? b.number : a.number};
                                           }),
                            NDSAFE_CLOSURE((wins),
                                           (Best a, Best b)->Best {
                                               const bool takes_b = a.number > b.number ? !wins(a.value, b.value)
                                                                                        : wins(b.value, a.value);
                                               return Best{takes_b ? b.value : a.value, takes_b ? b.number : a.number};
                                           }),
                            position_finder<T, (Rank > grid_rank)>(elements.axes())};
    }
};

} // namespace detail

using arg_min_t = detail::arg_extremum_operation<detail::direction::least>;
using arg_max_t = detail::arg_extremum_operation<detail::direction::greatest>;

/// The extreme value and its position in the input: the first, x fastest, if several tie, or the first NaN.
inline constexpr arg_min_t arg_min{};
inline constexpr arg_max_t arg_max{};

} // namespace ndsafe

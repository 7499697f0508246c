#pragma once

#include <ndsafe/algorithm/numbers.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/runtime/launch/arguments.hpp>

#include <concepts>

// The arguments that may follow the method of `nd::interpolate` and `nd::sample`.

namespace ndsafe {

struct align_corners_t {
    explicit align_corners_t() = default;
};

/// Makes `nd::linear` or `nd::cubic` map the first and last elements onto each other, as PyTorch's option does.
inline constexpr align_corners_t align_corners{};

struct alpha_weighted_t {
    explicit alpha_weighted_t() = default;
};

/// Weights each pixel by its alpha, which is its last lane or member, as Pillow resizes RGBA. The colour of a
/// transparent pixel then does not show in its neighbours. A blend whose alpha is zero or less has zero for the rest.
inline constexpr alpha_weighted_t alpha_weighted{};

namespace refused {

template <class Given>
struct alpha_weighted_needs_a_vector_or_struct_whose_last_part_is_alpha;

} // namespace refused

namespace detail {

template <class Option, class... Options>
inline constexpr int times_given = (0 + ... + (std::same_as<Option, Options> ? 1 : 0));

template <class... Options>
concept sample_options = sizeof...(Options) <= 1 && times_given<alpha_weighted_t, Options...> == sizeof...(Options);

/// Each at most once, in any order.
template <class... Options>
concept interpolate_options =
    times_given<align_corners_t, Options...> <= 1 && times_given<alpha_weighted_t, Options...> <= 1 &&
    times_given<align_corners_t, Options...> + times_given<alpha_weighted_t, Options...> == sizeof...(Options);

struct blend_options {
    bool aligns_corners = false;
    bool weighs_alpha = false;
};

/// Whether the last scalar of an element is an imaginary part.
constexpr bool ends_in_complex(const type& of) {
    if (of.kind == type_kind::array) return ends_in_complex(*of.element);
    return is_complex(of) || (of.kind == type_kind::structure && ends_in_complex(*of.fields[of.count - 1].of));
}

template <class T, class... Options>
constexpr auto options_problem() {
    if constexpr ((number<T> || ends_in_complex(type_of<T>)) && times_given<alpha_weighted_t, Options...> > 0)
        return problem<refused::alpha_weighted_needs_a_vector_or_struct_whose_last_part_is_alpha<T>>;
    else
        return problem<>;
}

/// Checks the options for elements of type `T`, and erases their types.
template <class T, class... Options>
constexpr blend_options checked_options() {
    static_cast<void>(check<decltype(options_problem<T, Options...>())>::value);
    return {times_given<align_corners_t, Options...> > 0, times_given<alpha_weighted_t, Options...> > 0};
}

} // namespace detail

} // namespace ndsafe

#pragma once

#include <ndsafe/core/error.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/text.hpp>

#include <ostream>

namespace ndsafe {

namespace detail {

constexpr void check_sizes(const shape_t& sizes, int rank) {
    for (int axis = 0; axis < rank; ++axis)
        if (sizes[axis] < 0)
            throw argument_error{text("extent ", join(sizes, rank, "x"), " has a negative size; sizes start at 0")};
    // Zero counts as one, so that the strides of an empty extent cannot overflow either.
    index_t product = 1;
    for (int axis = 0; axis < rank; ++axis)
        if (__builtin_mul_overflow(product, sizes[axis] == 0 ? 1 : sizes[axis], &product))
            throw limit_error{text("extent ", join(sizes, rank, "x"), " has more than 2^63 - 1 elements")};
}

} // namespace detail

/// The size of each axis, x first. No size is negative, and their product fits in `index_t`.
template <int Rank>
class extent : public detail::per_axis<Rank> {
public:
    constexpr extent() : detail::per_axis<Rank>(detail::shape_t{}, 1) {}

    template <integer... Integers>
        requires(sizeof...(Integers) == Rank)
    constexpr extent(Integers... sizes) : detail::per_axis<Rank>(index_t{1}, sizes...) {
        detail::check_sizes(this->axes(), Rank);
    }

    /// The first `Rank` of these sizes.
    static constexpr extent from_axes(const detail::shape_t& axes) {
        detail::check_sizes(axes, Rank);
        return extent{axes, nullptr};
    }

    /// All axes, whatever the rank.
    constexpr detail::shape_t axes() const { return this->padded_with(1); }

    /// The number of elements.
    constexpr index_t size() const { return this->axes().product(); }

    friend constexpr bool operator==(const extent& a, const extent& b) { return a.axes() == b.axes(); }
    friend std::ostream& operator<<(std::ostream& out, const extent& sizes) {
        return out << detail::join(sizes.axes(), Rank, "x");
    }

private:
    constexpr extent(const detail::shape_t& axes, std::nullptr_t) : detail::per_axis<Rank>(axes, 1) {}
};

template <integer... Integers>
extent(Integers...) -> extent<static_cast<int>(sizeof...(Integers))>;

} // namespace ndsafe

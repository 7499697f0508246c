#include <ndsafe/core/layout.hpp>

#include <doctest/doctest.h>

#include <type_traits>

namespace layout_tests {

using ndsafe::detail::layout;
using ndsafe::detail::shape_t;

TEST_CASE("a dense layout has x fastest") {
    const layout volume = layout::dense(shape_t::sizes(4, 5, 6));
    CHECK(volume.offset_of(shape_t::position(1, 2, 3)) == 69);
    CHECK(volume.highest() == 119);
    CHECK(volume.is_dense());
}

TEST_CASE("the stride of an axis of one element does not make a layout sparse") {
    CHECK(layout{7, shape_t::sizes(4, 1, 3), shape_t::sizes(1, 99, 4)}.is_dense());
    CHECK(layout{0, shape_t::sizes(4, 0, 3), shape_t::sizes(2, 8, 8)}.is_dense());
    CHECK_FALSE(layout{0, shape_t::sizes(4, 2), shape_t::sizes(1, 5, 10)}.is_dense());
}

TEST_CASE("the axes of a layout are ordered by their pitch, with those of length 1 last") {
    const layout turned{0, {2, 1, 3, 4, 5, 6}, {360, 7, -1, 18, 72, 3}};
    CHECK(turned.order() == ndsafe::detail::axis_order{2, 5, 3, 4, 0, 1});
}

static_assert(!std::is_constructible_v<shape_t, int, int, int>, "the other axes would need 0 or 1");

TEST_CASE("a flipped layout reaches below its offset") {
    const layout flipped{13, shape_t::sizes(4, 3), shape_t::sizes(-1, 10, 0)};
    CHECK(flipped.lowest() == 10);
    CHECK(flipped.highest() == 33);
    CHECK_FALSE(flipped.is_dense());
}

} // namespace layout_tests

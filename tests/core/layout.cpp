#include <ndsafe/core/layout.hpp>

#include <doctest/doctest.h>

namespace layout_tests {

using ndsafe::detail::layout;

TEST_CASE("a dense layout has x fastest") {
    const layout volume = layout::dense({4, 5, 6});
    CHECK(volume.offset_of({1, 2, 3}) == 69);
    CHECK(volume.highest() == 119);
    CHECK(volume.is_dense());
}

TEST_CASE("the stride of an axis of one element does not make a layout sparse") {
    CHECK(layout{7, {4, 1, 3}, {1, 99, 4}}.is_dense());
    CHECK(layout{0, {4, 0, 3}, {2, 8, 8}}.is_dense());
    CHECK_FALSE(layout{0, {4, 2, 1}, {1, 5, 10}}.is_dense());
}

TEST_CASE("a flipped layout reaches below its offset") {
    const layout flipped{13, {4, 3, 1}, {-1, 10, 0}};
    CHECK(flipped.lowest() == 10);
    CHECK(flipped.highest() == 33);
    CHECK_FALSE(flipped.is_dense());
}

} // namespace layout_tests

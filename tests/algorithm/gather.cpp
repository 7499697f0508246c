#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

namespace gather_tests {

namespace nd = ndsafe;
using ints = std::vector<int>;

TEST_CASE("gather has the extent of its indices" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    const nd::array<int> source(q, ints{10, 11, 12});
    const nd::array<std::uint8_t, 2> indices(q, {2, 2}, std::vector<std::uint8_t>{2, 0, 0, 1});
    nd::array<int, 2> result(q, {2, 2});
    nd::gather(q, source, indices, result);
    CHECK(result.to_vector() == ints{12, 10, 10, 11});
}

TEST_CASE("a bad index is a bounds_error with its numbers" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    const nd::array<int> whole(q, ints{1, 2, 3, 4, 5});
    const auto message = [&](std::int64_t index) {
        const auto picked = nd::gather(whole.slice({1}, {3}), std::vector<std::int64_t>{0, index});
        return support::message_of<nd::bounds_error>([&] { nd::evaluate(q, picked).to_vector(); });
    };
    CHECK(message(3) == "out-of-bounds read in nd::gather: source[3] with extent 3, at item 1");
    CHECK(message(-1) == "out-of-bounds read in nd::gather: source[-1] with extent 3, at item 1");
    CHECK(message(std::int64_t{1} << 32) != "nothing was thrown");
    CHECK(message(2) == "nothing was thrown");
}

TEST_CASE("coordinates are checked on each axis") {
    const nd::queue& q = support::queue();
    const nd::array<int, 3> volume(q, {2, 2, 2}, ints{0, 1, 2, 3, 4, 5, 6, 7});
    const std::vector<nd::short3> at{{1, 0, 1}, {2, 0, 0}, {0, 1, 0}, {1, -1, 1}};
    CHECK(nd::evaluate(q, nd::gather(volume * 2, at, nd::fill_with(-7))).to_vector() == ints{10, -7, 4, -7});
    CHECK_THROWS_AS(nd::evaluate(q, nd::gather(volume, at)).to_vector(), nd::bounds_error);
}

TEST_CASE("fill_with stands in for any bad index, and must fit the elements") {
    const nd::queue& q = support::queue();
    const nd::array<nd::uchar3> pixels(q, std::vector<nd::uchar3>{{1, 2, 3}}), none(q, {0});
    const std::vector<std::uint64_t> at{0, UINT64_MAX};
    std::vector<nd::uchar3> result(2);
    nd::gather(q, pixels, at, result, nd::fill_with(9));
    CHECK(result == std::vector<nd::uchar3>{{1, 2, 3}, {9, 9, 9}});
    nd::gather(q, none, at, result, nd::fill_with(nd::uchar3{4, 5, 6}));
    CHECK(result == std::vector<nd::uchar3>{{4, 5, 6}, {4, 5, 6}});
    nd::gather(q, none, at, result, nd::fill_with(nd::uchar3{4, 5, 6} * 2));
    CHECK(result == std::vector<nd::uchar3>{{8, 10, 12}, {8, 10, 12}});
    CHECK_THROWS_AS(nd::gather(pixels, at, nd::fill_with(-1)), nd::argument_error);
    CHECK_THROWS_AS(nd::gather(pixels, at, nd::fill_with(nd::uchar3{4, 5, 6} * 50)), nd::argument_error);
    CHECK_THROWS_AS(nd::gather(std::vector{1.0F}, at, nd::fill_with(1e300)), nd::argument_error);
}

TEST_CASE("a gather may permute in place, or have no indices") {
    const nd::queue& q = support::queue();
    nd::array<int> values(q, ints{1, 2, 0}), none(q, {0});
    nd::gather(q, values, values, values);
    CHECK(values.to_vector() == ints{2, 0, 1});
    CHECK(nd::evaluate(q, nd::gather(none, none)).size() == 0);
}

} // namespace gather_tests

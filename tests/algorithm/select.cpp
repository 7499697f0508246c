#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/errors.hpp>
#include <support/random.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <vector>

namespace select_tests {

namespace nd = ndsafe;
using nd::index_t;
using support::queue;

std::vector<int> digits(index_t count) {
    support::random_source random;
    std::vector<int> numbers(static_cast<std::size_t>(count));
    for (int& number : numbers)
        number = static_cast<int>(random.between(0, 9));
    return numbers;
}

std::vector<int> above(const std::vector<int>& numbers, int least) {
    std::vector<int> kept;
    std::copy_if(numbers.begin(), numbers.end(), std::back_inserter(kept), [&](int x) { return x > least; });
    return kept;
}

TEST_CASE("copy_if keeps none, some or all of any number of elements" * doctest::test_suite("small")) {
    const nd::queue q = support::device_with([](nd::device_limits& limits) { limits.max_group_size = 4; });
    for (const index_t size : {0, 1, 6, 1'027, 9'001}) {
        const std::vector<int> numbers = digits(size);
        const nd::array<int> a(q, numbers);
        for (const int least : {-1, 4, 9})
            CHECK(nd::copy_if(q, a, a > least).to_vector() == above(numbers, least));
    }
}

TEST_CASE("copy_if writes the front of a destination, or else nothing") {
    const std::vector<int> numbers = digits(100'003), kept = above(numbers, 6);
    const index_t count = std::ssize(kept);
    nd::array<int> a(queue(), numbers), roomy(queue(), a.extent());
    const support::activity seen{queue()};
    CHECK(nd::copy_if(queue(), a, a > 6, roomy) == count);
    CHECK(seen.launches() == 1);
    std::vector<int> expected = kept;
    expected.resize(numbers.size());
    CHECK(roomy.to_vector() == expected);

    CHECK(support::message_of<nd::argument_error>([&] { nd::copy_if(queue(), a, a > -1, roomy.slice({0}, {9})); }) ==
          "nd::copy_if keeps 100003 elements, but the destination holds only 9; give it more room, or leave it out to "
          "get a new array");
    CHECK(roomy.to_vector() == expected);

    std::vector<int> exact(kept.size());
    CHECK(nd::copy_if(queue(), a, a > 6, exact) == count);
    CHECK(exact == kept);

    CHECK(nd::copy_if(queue(), a, a > 6, a) == count);
    std::copy(numbers.begin() + count, numbers.end(), expected.begin() + count);
    CHECK(a.to_vector() == expected);
}

TEST_CASE("an element that is not kept cannot fault, and a mask is broadcast") {
    nd::array<int, 2> a(queue(), {3, 2});
    nd::copy(queue(), std::vector{1, 0, 2, 3, 0, 4}, a);
    const auto columns = a.slice({0, 0}, {3, 1});
    CHECK(nd::copy_if(queue(), 12 / a, columns).to_vector() == std::vector{12, 6, 4, 3});
    CHECK_THROWS_AS(nd::copy_if(queue(), 12 / a, columns + 1).to_vector(), nd::bounds_error);
    CHECK_THROWS_AS(nd::copy_if(queue(), a, std::vector{1, 1}), nd::argument_error);
    CHECK_THROWS_AS(nd::copy_if(queue(), columns, a), nd::argument_error);
}

TEST_CASE("unique and runs find where elements change, as == sees it") {
    std::vector<float> numbers;
    for (const int digit : digits(20'000))
        numbers.insert(numbers.end(), static_cast<std::size_t>(digit), static_cast<float>(digit % 3));
    std::vector<index_t> offsets{0};
    for (index_t k = 1; k <= std::ssize(numbers); ++k)
        if (k == std::ssize(numbers) || numbers.data()[k] != numbers.data()[k - 1]) offsets.push_back(k);
    CHECK(nd::runs(queue(), numbers).to_vector() == offsets);
    const std::vector<float> firsts = nd::unique(queue(), numbers).to_vector();
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
    CHECK(firsts == numbers);

    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    const std::vector<float> odd = nd::unique(queue(), std::vector{-0.0F, 0.0F, nan, nan}).to_vector();
    REQUIRE(odd.size() == 3);
    CHECK(std::signbit(odd[0]));
    CHECK(nd::runs(queue(), std::vector<float>{}).to_vector() == std::vector<index_t>{0});
    CHECK(nd::unique(queue(), std::vector<float>{}).size() == 0);
}

TEST_CASE("a selection among more than 2^32 elements" * doctest::test_suite("large")) {
    const auto positions =
        nd::generate(nd::extent{(index_t{1} << 32) + 100'003}, NDSAFE_LAMBDA([](nd::index<1> i) { return i.x(); }));
    const std::vector<index_t> kept = nd::copy_if(queue(), positions, (positions & ((1 << 28) - 1)) == 7).to_vector();
    REQUIRE(kept.size() == 17);
    for (index_t k = 0; k < 17; ++k)
        CHECK(kept.data()[k] == (k << 28) + 7);
}

} // namespace select_tests

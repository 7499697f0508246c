#include <ndsafe/core/struct.hpp>
#include <ndsafe/runtime/memory/array.hpp>

#include "../support/device.hpp"
#include "../support/sequence.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <list>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace array_tests {

namespace nd = ndsafe;
using doctest::Contains;
using support::sequence;

struct padded {
    int id;
    nd::float2 position;

    bool operator==(const padded&) const = default;
};
NDSAFE_STRUCT(padded, id, position)

static_assert(!std::is_copy_constructible_v<nd::array<int>>);
static_assert(std::is_nothrow_move_constructible_v<nd::array<int>>);
static_assert(std::is_constructible_v<nd::array<int>, nd::queue, std::span<const int>>);
static_assert(!std::is_constructible_v<nd::array<int>, nd::queue, std::vector<float>>);
static_assert(!std::is_constructible_v<nd::array<int>, nd::queue, std::list<int>>);
static_assert(!std::is_constructible_v<nd::array<int, 2>, nd::queue, std::vector<int>>);
static_assert(!std::is_constructible_v<nd::array<int>, nd::queue, nd::array<int>>);

TEST_CASE("a new array is zero, even where an old one has been" * doctest::test_suite("small")) {
    for (const int size : {1, 127, 128, 129, 1000}) {
        CHECK(nd::array{support::queue(), sequence<std::uint8_t>(size, 1)}.size() == size);
        const nd::array<std::uint8_t> fresh{support::queue(), size};
        CHECK(fresh.to_vector() == std::vector<std::uint8_t>(static_cast<std::size_t>(size)));
    }
}

TEST_CASE("an array holds a copy of any contiguous range" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    const int plain[] = {0, 1, 2, 3, 4, 5};
    const nd::array<int, 2> table(q, {3, 2}, plain);
    CHECK(table.extent() == nd::extent{3, 2});
    CHECK(table.extent(1) == 2);
    CHECK(table.to_vector() == sequence(6));
    CHECK(nd::array{q, std::array{true, false, true}}.to_vector() == std::vector{true, false, true});

    const std::vector<padded> structs{{1, {2.0f, 3.0f}}, {4, {5.0f, 6.0f}}};
    CHECK(nd::array{q, structs}.to_vector() == structs);
}

TEST_CASE("the host may change a vector right after uploading it") {
    for (const int size : {100, 3'000'000}) {
        std::vector<int> numbers = sequence(size);
        const nd::array<int> uploaded{support::queue(), numbers};
        numbers.assign(numbers.size(), -1);
        CHECK(uploaded.to_vector() == sequence(size));
    }
}

TEST_CASE("an array without elements works" * doctest::test_suite("small")) {
    const nd::array<float, 3> hollow(support::queue(), {4, 0, 4});
    CHECK(hollow.extent() == nd::extent{4, 0, 4});
    CHECK(hollow.to_vector().empty());
    CHECK(hollow.flip(0).slice({1, 0, 1}, {2, 0, 2}).to_vector().empty());
    CHECK(hollow.buffer().get() == nullptr);
    CHECK(nd::array{support::queue(), std::vector<int>{}}.to_vector().empty());
}

TEST_CASE("moving leaves an empty array, and views keep the memory") {
    nd::array<int> from{support::queue(), sequence(5)};
    const nd::view<int> all = from;
    nd::array<int> to = std::move(from);
    CHECK(from.to_vector().empty()); // NOLINT(bugprone-use-after-move)
    CHECK(to.to_vector() == sequence(5));
    to = {};
    const nd::array<int> next{support::queue(), 5};
    CHECK(all.to_vector() == sequence(5));
}

TEST_CASE("data of another size than the extent is refused") {
    CHECK_THROWS_WITH_AS((nd::array<int, 2>(support::queue(), {3, 2}, sequence(7))),
                         Contains("extent 3x2 has 6 elements, but the data has 7"), nd::argument_error);
}

TEST_CASE("an array above the allocation limit is refused with both numbers") {
    const nd::queue& q = support::queue();
    const nd::index_t limit = q.limits().max_allocation;
    const std::string numbers = nd::detail::text(limit + 1, " bytes exceeds the limit of ", limit);
    CHECK_THROWS_WITH_AS((nd::array<char>(q, limit + 1)), Contains(numbers.c_str()), nd::limit_error);
    CHECK_THROWS_AS((nd::array<nd::double16>(q, nd::index_t{1} << 60)), nd::limit_error);
}

TEST_CASE("arrays that together exceed the device's memory are refused, until one is freed") {
    const nd::queue own = support::queue_in_another_context();
    nd::device_limits limits = own.limits();
    limits.global_memory = 1000;
    const nd::queue q = own.restricted_to(limits);
    nd::array<char> first{q, 600};
    CHECK_THROWS_WITH_AS((nd::array<char>(q, 401)), Contains("401 bytes does not fit beside the 600"), nd::limit_error);
    first = {};
    CHECK(nd::array<char>(q, 1000).size() == 1000);
}

TEST_CASE("a small array's buffer is reused, unless the user has had it") {
    const nd::queue q;
    cl_mem first = nd::array<int>{q, 100}.memory()->buffer.get();
    boost::compute::buffer kept;
    {
        const nd::array<int> second{q, sequence(100)};
        kept = second.buffer();
    }
    CHECK(kept.get() == first);
    const nd::array<int> third{q, 100};
    CHECK(nd::view_of<int>(kept, nd::extent{100}).to_vector() == sequence(100));
}

} // namespace array_tests

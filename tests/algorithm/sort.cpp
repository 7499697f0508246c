#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/errors.hpp>
#include <support/random.hpp>
#include <support/small_device.hpp>
#include <support/sorting.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

namespace sort_tests {

namespace nd = ndsafe;
using nd::index_t;
using nd::detail::to_size;
using support::message_of;
using namespace support::sorting;

struct particle {
    nd::float3 position;
    int cell;
};
NDSAFE_STRUCT(particle, position, cell)

enum class suit : std::int8_t { none = -1, clubs, hearts };

/// A device that takes passes for lines that are longer than a few thousand elements, with either schedule.
const nd::queue& with_little_local_memory() {
    static const auto* const small =
        support::for_good(support::device_with([](nd::device_limits& limits) { limits.local_memory = 12 << 10; }));
    return *small;
}

/// Longer than any line that one kernel sorts.
constexpr index_t long_line = 33'000;

TEST_CASE("short lines of floats, with zeros of both signs and NaN" * doctest::test_suite("small")) {
    support::random_source random;
    for (const index_t length : {1, 2, 9, 10, 48, 49, 300}) {
        check_sort<int>(support::queue(), random_keys<float>(random, 3 * length), length);
        if (length % 2 == 0)
            check_sort<int>(support::queue(), random_keys<float>(random, length), length, nd::descending);
    }
}

TEST_CASE("a line that takes passes, of which one only copies" * doctest::test_suite("small")) {
    support::random_source random;
    const index_t length = support::queue().limits().is_cpu ? 16'400 : 2000;
    check_sort<int>(with_little_local_memory(), random_keys<int>(random, length, 0xff00), length);
}

TEST_CASE("integers of any number, whichever of their bytes differ") {
    support::random_source random;
    for (const index_t size : {3, 700, 1152, 4096, 8704, 8705, 32'768, 32'769, 70'001})
        check_sort(support::small_device(), random_keys<int>(random, size), size);
    for (const std::uint64_t varying : {0x0U, 0x3U, 0xff00U, 0x80000001U, 0x1010100U, 0xffffU}) {
        check_sort(support::small_device(), random_keys<unsigned>(random, long_line, varying), long_line,
                   nd::descending);
        check_sort(support::queue(), random_keys<int>(random, 500, varying), 500, nd::descending);
    }
}

TEST_CASE("lines of a few blocks keep equal keys in order") {
    support::random_source random;
    check_sort<int>(support::queue(), random_keys<float>(random, 3 * 9217, 0x80000300), 9217);
}

TEST_CASE("long lines keep equal keys in order, and each skips its own passes") {
    support::random_source random;
    std::vector<int> keys;
    for (const std::uint64_t varying : {0x0U, 0x8000000fU, 0x300U, 0x11111111U, 0xff0101U}) {
        const std::vector<int> line = random_keys<int>(random, 17'000, varying);
        keys.insert(keys.end(), line.begin(), line.end());
    }
    check_sort<int>(with_little_local_memory(), keys, 17'000);
    check_sort<int>(with_little_local_memory(), keys, 85'000, nd::descending);
    check_sort<int>(support::small_device(), random_keys<float>(random, long_line), long_line, nd::descending);
}

TEST_CASE("keys of one, two and eight bytes") {
    support::random_source random;
    const nd::queue& q = support::small_device();
    check_sort<std::int64_t>(q, random_keys<std::int8_t>(random, long_line), long_line);
    check_sort(q, random_keys<nd::half>(random, 900), 300, nd::descending);
    const nd::queue without_doubles = support::device_with([](nd::device_limits& limits) { limits.fp64 = false; });
    check_sort(without_doubles, random_keys<double>(random, 900), 300);
    check_sort(q, random_keys<std::int64_t>(random, long_line, 0x8000'0100'0000'0003), long_line);

    std::vector suits{suit::hearts, suit::none, suit::clubs};
    nd::sort(q, suits);
    CHECK((suits == std::vector{suit::none, suit::clubs, suit::hearts}));
    std::array flags{false, true, false};
    nd::sort(q, flags, nd::descending);
    CHECK((flags == std::array{true, false, false}));
}

TEST_CASE("a view is one sequence, or lines along any axis") {
    const nd::queue& q = support::queue();
    const std::vector numbers{6, 1, 5, 0, 9, 2, 8, 3, 7, 11, 4, 10};
    const auto after = [&](const auto& sort) {
        nd::array<int, 3> a(q, {3, 2, 2}, numbers);
        sort(a);
        return a.to_vector();
    };
    using ints = std::vector<int>;
    CHECK(after([&](auto& a) { nd::sort(q, a); }) == ints{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    CHECK(after([&](auto& a) { nd::sort(q, a, nd::axis<1>); }) == ints{0, 1, 2, 6, 9, 5, 8, 3, 7, 11, 4, 10});
    CHECK(after([&](auto& a) { nd::sort(q, a, nd::descending, nd::axis<2>); }) ==
          ints{8, 3, 7, 11, 9, 10, 6, 1, 5, 0, 4, 2});
    CHECK(after([&](auto& a) { nd::sort(q, a.reshape(nd::extent{12}).slice({1}, {4})); }) ==
          ints{6, 0, 1, 5, 9, 2, 8, 3, 7, 11, 4, 10});
    CHECK(after([&](auto& a) { nd::sort(q, a.reshape(nd::extent{12}).step({3})); }) ==
          ints{0, 1, 5, 6, 9, 2, 8, 3, 7, 11, 4, 10});

    // Keys and values may take turns in one array.
    nd::array<nd::int2> pairs(q, std::vector<nd::int2>{{3, 0}, {1, 1}, {3, 2}, {2, 3}});
    nd::sort_by_key(q, pairs.lane(0), pairs.lane(1));
    CHECK((pairs.to_vector() == std::vector<nd::int2>{{1, 1}, {2, 3}, {3, 0}, {3, 2}}));
}

TEST_CASE("elements of any type go by their keys, or by a function") {
    const nd::queue& q = support::queue();
    support::random_source random;
    std::vector<int> cells = random_keys<int>(random, 500, 0x80000007);
    std::vector<particle> particles;
    for (const int cell : cells)
        particles.push_back({{static_cast<float>(particles.size()), 0, 1}, cell});
    const std::vector<index_t> rising = stable_order(cells, 500, false), falling = stable_order(cells, 500, true);
    constexpr auto cell_of = NDSAFE_LAMBDA([](const particle& p) { return p.cell; });

    nd::array<particle> on_device(q, particles);
    CHECK(nd::arg_sort(q, on_device, nd::by(cell_of)).to_vector() == rising);
    nd::sort(q, on_device, nd::descending, nd::by(cell_of));
    CHECK(have_same_bits(on_device.to_vector(), in_order(particles, falling)));

    std::vector<particle> keys = particles;
    std::vector<int> values = cells;
    nd::sort_by_key(q, keys, values, nd::by(cell_of));
    CHECK(have_same_bits(keys, in_order(particles, rising)));
    CHECK(values == in_order(cells, rising));

    nd::copy(q, particles, on_device);
    nd::sort_by_key(q, cells, on_device);
    CHECK(have_same_bits(on_device.to_vector(), keys));
    CHECK(cells == values);
}

TEST_CASE("arg_sort gives positions in the sequence, or coordinates along the axis") {
    const nd::queue& q = support::queue();
    using places = std::vector<index_t>;
    const nd::array<int, 2> a(q, {3, 2}, std::vector{5, 7, 5, 1, 9, 5});
    const nd::array<index_t> whole = nd::arg_sort(q, -a);
    CHECK(whole.to_vector() == places{4, 1, 0, 2, 5, 3});
    const nd::array<index_t, 2> in_rows = nd::arg_sort(q, a, nd::axis<0>);
    CHECK(in_rows.to_vector() == places{0, 2, 1, 0, 2, 1});
    CHECK(nd::arg_sort(q, a, nd::axis<1>).to_vector() == places{1, 0, 0, 0, 1, 1});
    CHECK(nd::arg_sort(q, a.reshape(nd::extent{1, 6}), nd::axis<0>).to_vector() == places(6, 0));
    CHECK(a.to_vector() == std::vector{5, 7, 5, 1, 9, 5});
}

TEST_CASE("a search agrees with the order of a sort") {
    const nd::queue& q = support::queue();
    support::random_source random;
    nd::array<float> keys(q, random_keys<float>(random, 300));
    nd::sort(q, keys, nd::descending);
    const auto own = nd::generate(keys.extent(), NDSAFE_LAMBDA([](nd::index<1> i) { return i.x(); }));
    CHECK(nd::reduce(q, nd::lower_bound(keys, keys, nd::descending) <= own &&
                            own < nd::upper_bound(keys, keys, nd::descending)) == 300);
}

TEST_CASE("nothing is launched for no elements" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    nd::array<float, 2> keys(q, {0, 5}), values(q, {0, 5});
    std::vector<int> none;
    const support::activity since{q};
    nd::sort(q, none);
    nd::sort(q, keys, nd::axis<1>);
    nd::sort_by_key(q, keys, values, nd::axis<0>);
    CHECK(nd::arg_sort(q, keys, nd::axis<1>).extent() == keys.extent());
    CHECK(since.launches() == 0);
}

TEST_CASE("a sort obeys any limits") {
    support::random_source random;
    const std::vector<int> keys = random_keys<int>(random, 40'000, 0x80000303);
    const auto check_with = [&](const auto& change) {
        const nd::queue q = support::device_with(change);
        check_sort<int>(q, keys, 40'000);
        check_sort<int>(q, keys, 100);
    };
    check_with([](nd::device_limits& limits) { limits.max_group_size = limits.local_memory = 1; });
    check_with([](nd::device_limits& limits) { limits.max_local_size[0] = 12, limits.max_groups[0] = 2; });
    const nd::queue q = support::device_with([](nd::device_limits& limits) {
        limits.max_group_size = 1;
        limits.max_allocation = 2000;
    });
    check_sort<int>(q, random_keys<int>(random, 500), 500);
}

TEST_CASE("a sort that is refused changes nothing") {
    const nd::queue& q = support::queue();
    const std::vector numbers{3, 1, 2, 0};
    nd::array<int> keys(q, numbers), values(q, {3});
    CHECK(message_of<nd::argument_error>([&] { nd::sort_by_key(q, keys, values); }) ==
          "nd::sort_by_key needs a value for each key, but the keys have extent 4 and the values 3; slice or reshape "
          "one of them");
    CHECK(message_of<nd::argument_error>([&] {
              nd::sort_by_key(q, keys.slice({0}, {3}), keys.slice({1}, {3}));
          }).starts_with("nd::sort_by_key is given keys that overlap its values"));
    nd::array<particle> elsewhere(support::queue_in_another_context(), {4});
    CHECK(message_of<nd::argument_error>([&] {
              nd::sort_by_key(q, keys, elsewhere);
          }).starts_with("the memory belongs to another OpenCL context"));

    nd::array<particle> large(q, {4});
    const nd::queue cramped = support::device_with([](nd::device_limits& limits) { limits.max_allocation = 32; });
    CHECK_THROWS_AS(nd::sort_by_key(cramped, keys, large), nd::limit_error);
    CHECK(keys.to_vector() == numbers);

    std::vector on_host = numbers;
    CHECK_THROWS_AS(nd::sort(q, on_host, nd::by(NDSAFE_LAMBDA([](int x) { return 6 / x; }))), nd::bounds_error);
    CHECK(on_host == numbers);
}

TEST_CASE("a queue keeps the scratch of a large sort until its room is needed") {
    const nd::queue q;
    const auto allocate_leaving = [&](index_t room) {
        nd::device_limits limits = q.limits();
        limits.global_memory += room + 1000 - nd::detail::room_on(q);
        return nd::array<char>(q.restricted_to(limits), {1000}).size();
    };
    allocate_leaving(0); // takes away what other tests' queues keep

    constexpr index_t bytes = 4 << 20;
    const auto kept = [&] { return q.stream().spare_workspace.bytes(); };
    const void* const first = nd::detail::allocate_workspace(q, bytes - 100)->root;
    CHECK(kept() == bytes);
    CHECK(nd::detail::allocate_workspace(q, bytes)->root == first);
    allocate_leaving(bytes);
    CHECK(kept() == bytes);
    allocate_leaving(bytes - 1);
    CHECK(kept() == 0);
}

template <class T, class Value>
void check_every_length(support::random_source& random) {
    for (const index_t length : {2, 5, 31, 64, 100, 1024, 3000, 6000, 9000, 100'000, 1'000'003}) {
        const std::vector<T> keys = random_keys<T>(random, std::max<index_t>(300'000 / length, 1) * length);
        if (random.one_in(2))
            check_sort<Value>(support::queue(), keys, length);
        else
            check_sort<Value>(support::queue(), keys, length, nd::descending);
    }
}

TEST_CASE("many lines of many lengths and types" * doctest::test_suite("large")) {
    support::random_source random;
    check_every_length<std::uint8_t, void>(random);
    check_every_length<nd::half, std::uint8_t>(random);
    check_every_length<float, void>(random);
    check_every_length<int, std::uint16_t>(random);
    check_every_length<double, std::int64_t>(random);
}

TEST_CASE("more than 2^32 keys" * doctest::test_suite("large")) {
    const nd::queue& q = support::queue();
    constexpr index_t size = (index_t{1} << 32) + 256 * 1001;
    if (q.limits().max_allocation < size || q.limits().global_memory < 2 * size + (1 << 28)) return;
    constexpr auto mixed = NDSAFE_LAMBDA([](nd::index<1> i) { return static_cast<std::uint8_t>(i.x() * 37); });
    nd::array<std::uint8_t> keys = nd::evaluate(q, nd::generate(nd::extent{size}, mixed));
    nd::sort(q, keys);
    const index_t each = size / 256;
    const auto sorted = NDSAFE_CLOSURE((each), (nd::index<1> i) { return static_cast<std::uint8_t>(i.x() / each); });
    CHECK(nd::reduce(q, keys != nd::generate(nd::extent{size}, sorted)) == 0);
}

} // namespace sort_tests

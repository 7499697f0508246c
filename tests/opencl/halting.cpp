// A fault cannot hang the device. Each loop here would take years on what the fault leaves it.

#include <ndsafe.hpp>

#include <support/errors.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <vector>

namespace halting_tests {

namespace nd = ndsafe;
using u64 = std::uint64_t;

/// Runs `kernel` on two lengths, of which a fault in the kernel before has made the second 2^64 - 10.
template <class Kernel>
void check_stops_after_fault(const Kernel& kernel, const nd::nd_range<1>& range = nd::nd_range<1>{2}) {
    constexpr auto differences = NDSAFE_LAMBDA(
        [](nd::item<1> i, nd::out<u64> lengths, nd::in<u64> starts) { lengths[i] = starts[i.x() + 1] - starts[i]; });
    const nd::queue& q = support::small_device();
    nd::array<u64> lengths(q, {2}), results(q, {2});
    nd::launch(q, nd::nd_range<1>{2}, differences, lengths, nd::array(q, std::vector<u64>{5, 10}));
    nd::launch(q, range, kernel, results, lengths);
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }).ends_with("starts[2] with extent 2, at item 1"));
}

TEST_CASE("loops over an earlier kernel's bad output stop") {
    check_stops_after_fault(NDSAFE_LAMBDA([](nd::item<1> i, nd::out<u64> to, nd::in<u64> lengths) {
        u64 h = 1;
        for (u64 k = 0; k < lengths[i]; ++k)
            h = h * h + k;
        for (u64 k = lengths[i]; k > 0; --k)
            h = h * h + k;
        to[i] = h;
    }));
}

TEST_CASE("so do nested loops, each of them short or each of them open") {
    check_stops_after_fault(NDSAFE_LAMBDA([](nd::item<1> i, nd::out<u64> to, nd::in<u64> lengths) {
        const auto length = std::uint16_t(lengths[i]);
        u64 h = 1;
        for (int a = 0; a < length; ++a)
            for (int b = 0; b < length; ++b)
                for (int c = 0; c < length; ++c)
                    h = h * h + 3;
        to[i] = h;
    }));
    check_stops_after_fault(NDSAFE_LAMBDA([](nd::item<1> i, nd::out<u64> to, nd::in<u64> lengths) {
        u64 h = 1;
        for (u64 a = 0; a != lengths[i]; ++a)
            for (u64 b = 0; b != lengths[i]; ++b)
                h = h * h + b;
        to[i] = h;
    }));
}

TEST_CASE("so do loops that data only chooses a limit for, fails to end, or lengthens") {
    check_stops_after_fault(NDSAFE_LAMBDA([](nd::item<1> i, nd::out<u64> to, nd::in<u64> lengths) {
        const u64 limit = lengths[i] < 100 ? u64{100} : ~u64{0};
        u64 h = 1;
        for (u64 k = 0; k < limit; ++k)
            h = h * h + k;
        to[i] = h;
    }));
    check_stops_after_fault(NDSAFE_LAMBDA([](nd::item<1> i, nd::out<u64> to, nd::in<u64> lengths) {
        u64 h = 1;
        for (u64 k = 0; k < ~u64{0}; ++k) {
            if (k == lengths[i]) break;
            h = h * h + k;
        }
        to[i] = h;
    }));
    check_stops_after_fault(NDSAFE_LAMBDA([](nd::item<1> i, nd::out<u64> to, nd::in<u64> lengths) {
        u64 h = 1, limit = 1;
        for (u64 k = 0; k < limit; ++k) {
            limit = lengths[i];
            h = h * h + k;
        }
        to[i] = h;
    }));
}

TEST_CASE("so do loops whose byte steps over its limit") {
    check_stops_after_fault(NDSAFE_LAMBDA([](nd::item<1> i, nd::atomic<u64> to, nd::in<u64> lengths) {
        const auto end = std::uint8_t(lengths[i] + 9);
        for (std::uint8_t k = 0; k < end; k += 2)
            to[0].fetch_add(1);
    }));
    check_stops_after_fault(NDSAFE_LAMBDA([](nd::item<1> i, nd::atomic<u64> to, nd::in<u64> lengths) {
        const auto end = std::uint8_t(lengths[i] + 10);
        for (std::uint8_t k = 201; k > end; k -= 2)
            to[0].fetch_add(1);
    }));
}

TEST_CASE("so do a group's loops and phases") {
    check_stops_after_fault(NDSAFE_LAMBDA([](nd::group<1> g, nd::atomic<u64> to, nd::in<u64> lengths) {
                                const auto count = nd::index_t(lengths[g] / 4);
                                g.for_each(nd::extent<1>{count}, [&](nd::index<1>) { to[0].fetch_add(1); });
                            }),
                            {{64}, {32}});
    check_stops_after_fault(NDSAFE_LAMBDA([](nd::group<1> g, nd::atomic<u64> to, nd::in<u64> lengths) {
                                const auto side = nd::index_t(lengths[g] % (1 << 19));
                                g.for_each(nd::extent<3>{side, side, side}, [&](nd::index<3>) { to[0].fetch_add(1); });
                            }),
                            {{64}, {32}});
    check_stops_after_fault(NDSAFE_LAMBDA([](nd::group<1> g, nd::atomic<u64> to, nd::in<u64> lengths) {
                                for (u64 k = 0; k < lengths[g]; ++k)
                                    g.for_each([&](nd::item<1>) { to[0].fetch_add(1); });
                            }),
                            {{4}, {2}});
}

TEST_CASE("a phase stops if a fault in its own kernel has spoiled its extent, or happens in it") {
    constexpr auto count_words = NDSAFE_LAMBDA([](nd::group<1> g, nd::atomic<int> count, nd::in<u64> starts) {
        const auto words = nd::index_t((starts[g.x() + 1] - starts[g.x()]) / 4);
        g.for_each(nd::extent<1>{words}, [&](nd::index<1>) { count[0].fetch_add(1); });
    });
    constexpr auto count_all = NDSAFE_LAMBDA([](nd::group<1> g, nd::atomic<int> count, nd::index_t size) {
        g.for_each(nd::extent<1>{size}, [&](nd::index<1> k) { count[k].fetch_add(1); });
    });
    const nd::queue& q = support::small_device();
    const auto fault = [&] { return support::message_of<nd::bounds_error>([&] { q.finish(); }); };
    nd::array<int> count(q, {1});
    nd::launch(q, nd::nd_range<1>{{96}, {32}}, count_words, count, nd::array(q, std::vector<u64>{0, 8, 16}));
    CHECK(fault().ends_with("starts[3] with extent 3, at group 2"));
    nd::launch(q, nd::nd_range<1>{{32}, {32}}, count_all, count, nd::index_t{1} << 60);
    CHECK(fault().ends_with("with extent 1, at group 0"));
}

TEST_CASE("a deep nest of short loops stops after its item's fault") {
    constexpr auto count_cells = NDSAFE_LAMBDA([](nd::item<1> i, nd::atomic<int> count, nd::in<int> starts) {
        const auto side = std::uint8_t(starts[i.x() + 1] - starts[i.x()]);
        for (int a = 0; a < side; ++a)
            for (int b = 0; b < side; ++b)
                for (int c = 0; c < side; ++c)
                    for (int d = 0; d < side; ++d)
                        for (int e = 0; e < side; ++e)
                            count[0].fetch_add(1);
    });
    const nd::queue& q = support::small_device();
    nd::array<int> count(q, {1});
    nd::launch(q, nd::nd_range<1>{2}, count_cells, count, nd::array(q, std::vector{0, 2}));
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }).ends_with("starts[2] with extent 2, at item 1"));
}

TEST_CASE("without a fault, a loop over data takes all its turns") {
    constexpr auto add_up = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<u64> to, nd::in<u64> lengths) {
        u64 sum = 0;
        for (u64 k = 0; k < lengths[i]; ++k)
            sum += k % 2;
        to[i] = sum;
    });
    const nd::queue& q = support::small_device();
    nd::array<u64> sums(q, {3});
    nd::launch(q, nd::nd_range<1>{3}, add_up, sums, nd::array(q, std::vector<u64>{0, 3'000'000, 10}));
    CHECK(sums.to_vector() == std::vector<u64>{0, 1'500'000, 5});
}

} // namespace halting_tests

// What a user sees of the checks on arithmetic: the faults, the remarks, and the kernels that need none.

#include <ndsafe.hpp>

#include <support/errors.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace arithmetic_fault_tests {

namespace nd = ndsafe;

constexpr int lowest = std::numeric_limits<int>::min(), highest = std::numeric_limits<int>::max();

/// The fault of some work, without the place of its kernel.
template <class Work>
std::string fault_of(Work work) {
    std::string message = support::message_of<nd::bounds_error>([&] {
        work();
        support::small_device().finish();
    });
    const std::size_t place = message.find(" in the ");
    return place == std::string::npos ? message : message.erase(place, message.find(": ", place) - place);
}

TEST_CASE("a fault shows the operation and its operands") {
    constexpr auto one_of = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> a, nd::in<float> f, int way) {
        int k = a[i];
        if (way == 0) --k;
        if (way == 1) k = -k;
        if (way == 2) k = std::abs(k);
        if (way == 3) k = 1 << k;
        if (way == 4) k = (nd::int2{1, k} * 2).x;
        if (way == 5) k = int(float(k) + f[i]);
        if (way == 6) k = std::uint16_t(~k) * std::uint16_t(~k);
        if (way == 7) k = int(std::lround(f[i] * f[i]));
        if (way == 8) k = int(nd::extent<3>{~k, ~k, ~k}.size());
        to[i] = k;
    });
    const nd::queue& q = support::small_device();
    const nd::array<int> a(q, std::vector{0, lowest});
    const nd::array<float> f(q, std::vector{1.0F, 0x1p32F});
    nd::array<int> to(q, {2});
    const auto fault = [&](int way) {
        const auto second = [](const auto& array) { return array.slice({1}, {1}); };
        return fault_of(
            [&] { nd::launch(q, nd::nd_range<1>{1}, one_of, to.slice({0}, {1}), second(a), second(f), way); });
    };
    CHECK(fault(0) == "signed overflow: -2147483648 - 1 does not fit in int32_t, at item 0");
    CHECK(fault(1) == "signed overflow: -(-2147483648) does not fit in int32_t, at item 0");
    CHECK(fault(2) == "signed overflow: std::abs(-2147483648) does not fit in int32_t, at item 0");
    CHECK(fault(3) == "shift out of range: 1 << -2147483648 needs a count from 0 to 31, at item 0");
    CHECK(fault(4) == "signed overflow: -2147483648 * 2 does not fit in int32_t, at item 0");
    CHECK(fault(5) == "conversion out of range: 2.14748365e+09 does not fit in int32_t, at item 0");
    CHECK(fault(6) == "signed overflow: 65535 * 65535 does not fit in int32_t, at item 0");
    CHECK(fault(7) == "conversion out of range: 1.84467441e+19 does not fit in int64_t, at item 0");
    CHECK(fault(8) == "signed overflow: 4611686014132420609 * 2147483647 does not fit in int64_t, at item 0");
    CHECK(fault(9) == "nothing was thrown");
}

TEST_CASE("an expression names the item, unless its axes have been rearranged") {
    const nd::queue& q = support::small_device();
    std::vector<int> values(std::size_t{600} * 500, 1);
    values[7 + 600 * 9] = highest;
    nd::array<int, 2> a(q, {600, 500}, values), b(q, a.extent());
    const std::string message = "signed overflow in operator+: 2147483647 + 2147483647 does not fit in int32_t";
    CHECK(fault_of([&] { nd::copy(q, a + a, b); }) == message + ", at item (7, 9)");
    CHECK(fault_of([&] { nd::copy(q, a.permute({1, 0}) + a.permute({1, 0}), b.permute({1, 0})); }) == message);
    CHECK(fault_of([&] { nd::reduce(q, a + a); }) == message);
    CHECK(fault_of([&] { nd::copy(q, a + a, a); }) == message + ", at item (7, 9)");
}

TEST_CASE("the negative of the lowest short is an int, which wraps when it becomes a short again") {
    constexpr auto negate = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<nd::int3> to, nd::in<std::int16_t> from, int n) {
        to[i] = {static_cast<std::int16_t>(-from[i]), static_cast<std::int16_t>(std::abs(from[i])),
                 static_cast<std::int16_t>(-n)};
    });
    const nd::queue& q = support::queue();
    nd::array<nd::int3> to(q, {1});
    nd::launch(q, nd::nd_range<1>{1}, negate, to, nd::array<std::int16_t>(q, std::vector<std::int16_t>{-32768}),
               -32768);
    CHECK(to.to_vector()[0] == nd::int3{-32768, -32768, -32768});
}

TEST_CASE("a fold's function is checked") {
    const nd::queue& q = support::small_device();
    const auto sum = nd::fold(0, NDSAFE_LAMBDA([](int a, int b) { return a + b; }));
    CHECK(nd::reduce(q, std::vector<int>(1000, highest / 1000), sum) == highest / 1000 * 1000);
    CHECK(
        fault_of([&] { nd::reduce(q, std::vector<int>(1001, highest / 1000), sum); }).starts_with("signed overflow: "));
}

TEST_CASE("index arithmetic is checked only in a launch that cannot rule out its overflow") {
    constexpr auto number =
        NDSAFE_LAMBDA([](nd::item<2> i, nd::out<int, 2> to, int pitch) { to[i] = int(i.y()) * pitch + int(i.x()); });
    const nd::queue& q = support::small_device();
    nd::array<int, 2> to(q, {4, 3});
    const nd::nd_range range{to.extent()};
    const auto run = [&](int pitch) { return fault_of([&] { nd::launch(q, range, number, to, pitch); }); };
    constexpr int most = (highest - 3) / 2;
    CHECK(nd::source(q, range, number, to, most).find("nd_fault") == std::string::npos);
    CHECK(nd::source(q, range, number, to, most + 1).find("// Checked on the device") != std::string::npos);
    CHECK(run(most) == "nothing was thrown");
    CHECK(run(most + 1).starts_with("signed overflow: 2147483646 + "));
    CHECK(run(highest).starts_with("signed overflow: "));
    CHECK(run(4) == "nothing was thrown");
    CHECK(to.to_vector()[11] == 11);
}

TEST_CASE("the source says which arithmetic is still checked") {
    const nd::lambda<void(nd::item<1>, nd::out<int>, nd::in<int>, int)> kernel{
        "[](auto i, auto to, auto from, int gain) { to[i] = from[i.x() + 1] * gain; }"};
    const nd::queue& q = support::small_device();
    nd::array<int> to(q, {8}), from(q, {9});
    const std::string source = nd::source(q, nd::nd_range{to.extent()}, kernel, to, from, 3);
    CHECK(source.find("// Checked") == source.rfind("// Checked"));
    CHECK(source.starts_with("// Generated by ndsafe from the text of an nd::lambda.\n"
                             "// Checked on the device, in the text of an nd::lambda: that from[] * gain fits "
                             "in int32_t.\n"));
}

TEST_CASE("an overflow does not keep a loop going") {
    const nd::queue& q = support::small_device();
    nd::array<unsigned> to(q, {64});
    const nd::array<int> ends(q, std::vector<int>(64, highest));
    const nd::nd_range items{to.extent()};
    const nd::nd_range groups{to.extent(), nd::local<32>};
    const std::string step = "signed overflow: 2147483647 + 1 does not fit in int32_t";
    constexpr auto to_argument = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<unsigned> y, int end) {
        unsigned hash = 1;
        for (int k = end - 5; k <= end; ++k)
            hash = hash * hash + 3;
        y[i] = hash;
    });
    constexpr auto to_data = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<unsigned> y, nd::in<int> end) {
        for (int k = end[i] - 5; k <= end[i]; ++k)
            y[i] = unsigned(k);
    });
    constexpr auto around_phases = NDSAFE_LAMBDA([](nd::group<1> g, nd::inout<unsigned> y, int end) {
        for (int k = end - 5; k <= end; ++k)
            g.for_each([&](nd::item<1> i) { y[i] = y[i] * y[i] + 3; });
    });
    constexpr auto to_wrapped = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<unsigned> y, nd::index_t end) {
        unsigned hash = 1;
        for (nd::index_t k = 0, last = end - 1; k < last; ++k)
            hash = hash * hash + 3;
        y[i] = hash;
    });
    CHECK(fault_of([&] { nd::launch(q, items, to_argument, to, highest); }).starts_with(step));
    CHECK(fault_of([&] { nd::launch(q, items, to_data, to, ends); }).starts_with(step));
    CHECK(fault_of([&] { nd::launch(q, groups, around_phases, to, highest); }).starts_with(step));
    CHECK(fault_of([&] {
              nd::launch(q, items, to_wrapped, to, std::numeric_limits<nd::index_t>::min());
          }).starts_with("signed overflow: -9223372036854775808 - 1"));
}

} // namespace arithmetic_fault_tests

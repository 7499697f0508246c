// What C++ leaves undefined must not reach a driver as undefined, or its compiler could delete checks and clamps.

#include <ndsafe.hpp>

#include <support/errors.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace undefined_tests {

namespace nd = ndsafe;

/// Runs a kernel that sets elements of the middle third of an array to one. Returns their indices, after -1 for a fault
/// of arithmetic. Its message comes first, so that of any bad index that follows is not seen.
template <class Kernel, class... Arguments>
std::vector<nd::index_t> marked_by(const Kernel& kernel, nd::index_t items, const Arguments&... arguments) {
    const nd::queue& q = support::small_device();
    nd::array<int> whole(q, {3000});
    nd::launch(q, nd::nd_range<1>{items}, kernel, whole.slice({1000}, {1000}), arguments...);
    std::vector<nd::index_t> marked;
    const std::string fault = support::message_of<nd::bounds_error>([&] { q.finish(); });
    if (fault.starts_with("signed overflow") || fault.starts_with("conversion out of range"))
        marked.push_back(-1);
    else
        CHECK(fault == "nothing was thrown");
    const std::vector<int> found = whole.to_vector();
    for (nd::index_t k = 0; k < 3000; ++k)
        if (found.data()[k] != 0) marked.push_back(k - 1000);
    return marked;
}

using marks = std::vector<nd::index_t>;

template <class T>
nd::array<T> holding(T number) {
    return {support::small_device(), std::vector<T>{number}};
}

TEST_CASE("a clamp holds although what it clamps has overflowed") {
    constexpr auto square_of_item = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, int n) {
        const int x = int(i.x()) + 40;
        to[std::clamp(x * x, 0, n - 1)] = 1;
    });
    CHECK(marked_by(square_of_item, 60'000, 1000) == marks{-1, 0, 999});

    constexpr auto square = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<std::int64_t> d) {
        to[std::clamp<std::int64_t>(d[i] * d[i], 0, to.size() - 1)] = 1;
    });
    CHECK(marked_by(square, 1, holding(std::int64_t{1852311383259529397})) == marks{-1, 0}); // the square wraps to -7

    constexpr auto others = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> lowest) {
        const int low = lowest[i], high = ~low;
        to[std::clamp(std::abs(low), 0, 9)] = 1;
        if (low < 0) to[std::clamp(-low, 10, 19)] = 1;
        if (high > 0) to[std::clamp(high + 30, 20, 29)] = 1;
        if (low < 0) to[std::clamp(low - 1, 30, 39)] = 1;
        if (high > 0) to[std::clamp(high << 1, 40, 49)] = 1;
    });
    CHECK(marked_by(others, 1, holding(std::numeric_limits<int>::min())) == marks{-1, 0, 10, 20, 39, 40});
}

TEST_CASE("a counter that overflows is still checked") {
    constexpr auto count_up = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, int first, int last) {
        for (int k = first; k <= last; k += 2)
            to[nd::index_t{k} - first + i.x()] = 1;
    });
    constexpr int most = std::numeric_limits<int>::max();
    CHECK(marked_by(count_up, 1, most - 5, most - 2) == marks{0, 2});
    CHECK(marked_by(count_up, 1, most - 3, most) == marks{-1, 0, 2});
}

TEST_CASE("a floating index that fits no integer is a fault") {
    constexpr auto constant = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> d) {
        float far = 1e20F;
        to[int(far) + d[i]] = 1;
    });
    CHECK(marked_by(constant, 1, holding(1)) == marks{-1});

    constexpr auto convert = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<float> f, int way) {
        const float x = f[i];
        to[way == 0   ? int(x)
           : way == 1 ? nd::index_t{unsigned(x)}
           : way == 2 ? nd::index_t(double(x))
                      : std::llround(x)] = 1;
    });
    for (int way = 0; way < 4; ++way) {
        CAPTURE(way);
        CHECK(marked_by(convert, 1, holding(7.25F), way) == marks{7});
        CHECK(marked_by(convert, 1, holding(-0.25F), way) == marks{0});
        for (const float far : {1e30F, -1e30F, std::numeric_limits<float>::infinity(), std::nanf("")})
            CHECK(marked_by(convert, 1, holding(far), way) == marks{-1});
    }
}

TEST_CASE("the extreme floating values that fit an integer convert exactly") {
    const nd::queue& q = support::small_device();
    const std::vector<double> reals{-2147483648.9, -2147483647.5, 2147483647.9};
    CHECK(nd::evaluate(q, nd::map(NDSAFE_LAMBDA([](double x) { return int(x); }), reals)).to_vector() ==
          std::vector{-2147483647 - 1, -2147483647, 2147483647});
    const std::vector<double> naturals{-0.9, 4294967294.5, 4294967295.9};
    CHECK(nd::evaluate(q, nd::map(NDSAFE_LAMBDA([](double x) { return unsigned(x); }), naturals)).to_vector() ==
          std::vector{0U, 4294967294U, 4294967295U});
}

TEST_CASE("a bool counts as one, whatever its byte holds") {
    constexpr auto by_flag =
        NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<bool> flags) { to[998 + flags[i]] = 1; });
    const nd::array<std::uint8_t> bytes = holding(std::uint8_t{200});
    CHECK(marked_by(by_flag, 1, nd::view<bool>{bytes.memory(), bytes.shape()}) == marks{999});
}

} // namespace undefined_tests

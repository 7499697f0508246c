#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/errors.hpp>

#include <doctest/doctest.h>

#include <string>
#include <vector>

NDSAFE_MODULE(
    faulty_helpers, inline void put(ndsafe::out<int> into, int k, int value) { into[k] = value; })

namespace faults_in_helpers_tests {

namespace nd = ndsafe;

std::string place_of(int line) {
    return "faults_in_helpers.cpp:" + std::to_string(line);
}

template <class Error = nd::bounds_error, class Kernel>
std::string fault_of(const Kernel& kernel, int items = 1) {
    const nd::queue& q = support::queue();
    nd::array<int> result(q, {items});
    const nd::array<int> values(q, std::vector{100'000, 2, 3});
    return support::message_of<Error>([&] {
        nd::launch(q, nd::nd_range{result.extent(), nd::local<1>}, kernel, result, values);
        q.finish();
    });
}

constexpr int pick_line = __LINE__ + 1;
constexpr auto pick = NDSAFE_LAMBDA([](nd::in<int> v, int k) { return v[k]; });
constexpr int square_line = __LINE__ + 1;
constexpr auto square = NDSAFE_LAMBDA([](int k) { return k * k; });

TEST_CASE("a bad access in a captured function names the launched kernel and its argument") {
    constexpr auto between = NDSAFE_CLOSURE((pick), (nd::in<int> w) { return pick(w, 0) + pick(w, 9); });
    const int line = __LINE__ + 1;
    constexpr auto kernel = NDSAFE_CLOSURE(
        (between), (nd::item<1> i, nd::out<int> result, nd::in<int> values) { result[i] = between(values); });
    CHECK(fault_of(kernel) == "out-of-bounds read in the function at " + place_of(pick_line) +
                                  ", called from the kernel at " + place_of(line) +
                                  ": v[9] with extent 3, at item 0; `v` is the kernel's `values`");
}

TEST_CASE("bad arithmetic in a captured function names the launched kernel or the algorithm") {
    const int line = __LINE__ + 1;
    constexpr auto kernel = NDSAFE_CLOSURE(
        (square), (nd::item<1> i, nd::out<int> result, nd::in<int> values) { result[i] = square(values[0]); });
    const std::string start = "signed overflow in the function at " + place_of(square_line) + ", called from ";
    CHECK(fault_of(kernel) ==
          start + "the kernel at " + place_of(line) + ": 100000 * 100000 does not fit in int32_t, at item 0");

    const nd::queue& q = support::queue();
    nd::array<int> values(q, std::vector{100'000});
    nd::copy(q, nd::map(square, values), values);
    CHECK(support::message_of<nd::bounds_error>([&] { q.finish(); }).starts_with(start + "nd::copy: 100000 *"));
}

TEST_CASE("a fault or a race in a module's function names the kernel's argument") {
    const int line = __LINE__ + 1;
    constexpr auto kernel = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> result, nd::in<int> values) {
        faulty_helpers::put(result, values[1 + i.x() / 8], int(i.x()));
    });
    CHECK(fault_of(kernel) == "out-of-bounds write in the kernel at " + place_of(line) +
                                  ": into[2] with extent 1, at item 0; `into` is the kernel's `result`");
    const std::string race = fault_of<nd::race_error>(kernel, 3);
    CHECK(race.starts_with("data race in the kernel at " + place_of(line)));
    CHECK(race.find("both use result[2]") != std::string::npos);
}

TEST_CASE("a fault in a local lambda names the kernel's local memory") {
    constexpr auto kernel = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<int> result, nd::in<int> values) {
        nd::shared<int, 2> tile;
        const auto read = [](const nd::shared<int, 2>& from, int k) { return from[k]; };
        g.for_each([&](nd::item<1> i) { result[i] = read(tile, values[2]); });
    });
    CHECK(fault_of(kernel).ends_with("from[3] with extent 2, at item 0; `from` is the kernel's `tile`"));
}

} // namespace faults_in_helpers_tests

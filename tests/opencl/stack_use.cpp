#include <ndsafe.hpp>

#include <support/errors.hpp>
#include <support/small_device.hpp>

#include <doctest/doctest.h>

#include <array>
#include <string>
#include <vector>

namespace stack_use_tests {

namespace nd = ndsafe;

template <class Kernel, class... Arguments>
std::string refusal_of(const Kernel& kernel, const Arguments&... arguments) {
    const nd::queue& q = support::small_device();
    nd::array<float, 2> to(q, {8, 8});
    const nd::array<int, 2> keys(q, {8, 8});
    return support::message_of<nd::limit_error>(
        [&] { nd::launch(q, nd::nd_range{to.extent()}, kernel, to, keys.flip(0), arguments...); });
}

TEST_CASE("a local that never changes counts towards the limit") {
    constexpr auto look_up = NDSAFE_LAMBDA([](nd::item<2> i, nd::out<float, 2> to, nd::in<int, 2> keys) {
        const float table[200'000] = {float(keys[i]), 2};
        to[i] = table[keys[i] & 1];
    });
    CHECK(refusal_of(look_up).find("has 800000 bytes of local variables, over the limit of 524288") !=
          std::string::npos);
}

TEST_CASE("so do a copy of an element, and a value with no name") {
    using table = std::array<float, 300'000>;
    const nd::array<table> tables(support::small_device(), {2});
    constexpr auto copy =
        NDSAFE_LAMBDA([](nd::item<2> i, nd::out<float, 2> to, nd::in<int, 2> keys, nd::in<table> tables) {
            const auto chosen = tables[keys[i]];
            to[i] = chosen[std::size_t(keys[i])];
        });
    CHECK(refusal_of(copy, tables).find("over the limit") != std::string::npos);

    constexpr auto refer =
        NDSAFE_LAMBDA([](nd::item<2> i, nd::out<float, 2> to, nd::in<int, 2> keys, nd::in<table> tables) {
            const auto& chosen = tables[keys[i]];
            to[i] = chosen[std::size_t(keys[i])];
        });
    CHECK(refusal_of(refer, tables) == "nothing was thrown");

    constexpr auto choose =
        NDSAFE_LAMBDA([](nd::item<1> i, nd::out<table> to, nd::in<table> a, nd::in<table> b, int n) {
            to[i] = n > 1 ? a[i] : n > 0 ? b[i] : table{};
        });
    nd::array<table> chosen(support::small_device(), {2});
    CHECK(support::message_of<nd::limit_error>([&] {
              nd::launch(support::small_device(), nd::nd_range<1>{2}, choose, chosen, tables, tables, 1);
          }).find("local variables and temporary values") != std::string::npos);
}

TEST_CASE("groups shrink until their items' copies fit a CPU's stack") {
    using table = std::array<float, 16384>;
    constexpr auto add_up = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> to, nd::in<table> tables, nd::in<int> keys) {
        const auto copy = tables[keys[i]];
        float sum = 0;
        for (int k = 0; k < keys[i] + 5; ++k)
            sum += copy[std::size_t(k * 7)];
        to[i] = sum;
    });
    const nd::queue& q = support::small_device();
    std::vector<table> ones(1);
    ones[0].fill(1);
    nd::array<float> sums(q, {1024});
    nd::launch(q, nd::nd_range{sums.extent()}, add_up, sums, nd::array(q, ones), nd::array<int>(q, {1024}));
    CHECK(sums.to_vector() == std::vector<float>(1024, 5));
}

} // namespace stack_use_tests

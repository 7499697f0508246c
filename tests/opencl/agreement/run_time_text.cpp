#include <support/device.hpp>
#include <support/errors.hpp>

#include <ndsafe.hpp>

#include <doctest/doctest.h>

#include <string>
#include <vector>

namespace agreement_on_run_time_text {

namespace nd = ndsafe;

TEST_CASE("run-time text serves as a kernel, and as a function inside a closure" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    nd::array<int> values(q, std::vector<int>{1, 2, 3});
    const nd::lambda<void(nd::item<1>, nd::inout<int>, int)> raise{R"([](auto i, nd::inout<T> x, T by) {
        // A comment, which a macro would have dropped.
        x[i] += by /* and another */ * i.x();
    })"};
    nd::launch(q, nd::nd_range<1>{3}, raise, values, 10);
    CHECK(values.to_vector() == std::vector<int>{1, 12, 23});

    const nd::lambda<int(int)> halve{"[](int k) { return k * 0.5; }"}; // the signature's result truncates
    nd::launch(q, nd::nd_range<1>{3},
               NDSAFE_CLOSURE((halve), (nd::item<1> i, nd::inout<int> x) { x[i] = 2 * halve(x[i]); }), values);
    CHECK(values.to_vector() == std::vector<int>{0, 12, 22});
}

TEST_CASE("a fault in run-time text says so") {
    const nd::queue& q = support::queue();
    nd::array<int> values(q, {3});
    const nd::lambda<void(nd::item<1>, nd::out<int>)> shift{
        "[](nd::item<1> i, nd::out<int> to) { to[i.x() + 1] = 1; }"};
    CHECK(support::message_of<nd::bounds_error>([&] { nd::launch(q, nd::nd_range<1>{3}, shift, values).wait(); }) ==
          "out-of-bounds write in the text of an nd::lambda: to[3] with extent 3, at item 2");
}

TEST_CASE("helpers that nest deeper than a driver's compiler allows are refused") {
    std::string chain;
    for (int k = 0; k < 150; ++k)
        chain += "if (x == " + std::to_string(k) + ") return 1; else ";
    const nd::lambda<int(int)> inner{"[](int x) { " + chain + "return 2; }"};
    const nd::queue& q = support::queue();
    nd::array<int> values(q, std::vector<int>{7, 1000});
    nd::launch(q, nd::nd_range<1>{2},
               NDSAFE_CLOSURE((inner), (nd::item<1> i, nd::inout<int> x) { x[i] = inner(x[i]); }), values);
    CHECK(values.to_vector() == std::vector<int>{1, 2});

#define TEN_TIMES(text) text text text text text text text text text text
    const auto outer = NDSAFE_CLOSURE((inner), (nd::item<1> i, nd::inout<int> x) {
        TEN_TIMES(TEN_TIMES(if (x[i] == 0) return; else)) x[i] = inner(x[i]);
    });
#undef TEN_TIMES
    CHECK(support::message_of<nd::limit_error>([&] {
              nd::launch(q, nd::nd_range<1>{2}, outer, values);
          }).find("nests branches and loops more than 232 deep") != std::string::npos);
}

} // namespace agreement_on_run_time_text

#include "library.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace lifetime {

/// Works before `main`, and again after it, when the main thread's own variables have gone.
struct static_user {
    static_user() { add(1); }
    static_user(const static_user&) = delete;
    static_user& operator=(const static_user&) = delete;

    ~static_user() {
        add(1);
        if (sums.to_vector() == std::vector(4, 10)) return;
        std::puts("a launch from a static destructor gave the wrong result");
        std::_Exit(EXIT_FAILURE);
    }

    void add(int k) { nd::launch(q, nd::nd_range{sums.extent()}, add_entry, sums, table, k); }

    nd::queue q;
    nd::array<int> table{q, std::vector{3, 5}};
    nd::array<int> sums{q, 4};
};

static_user user;

TEST_CASE("a static object can launch") {
    CHECK(user.sums.to_vector() == std::vector(4, 5));
}

TEST_CASE("a program and a shared library share a context, arrays and faults") {
    nd::array<int> sums{queue_of_library(), 4};
    add_in_library(queue_of_library(), sums, user.table, 0);
    nd::launch(queue_of_library(), nd::nd_range{sums.extent()}, add_entry, sums, user.table, 1);
    add_in_library(user.q, sums, user.table, 1);
    CHECK(sums.to_vector() == std::vector(4, 13));

    add_in_library(user.q, sums, user.table, 2);
    CHECK_THROWS_WITH_AS(user.q.finish(), doctest::Contains("table[2]"), nd::bounds_error);
}

TEST_CASE("a program may end with work in flight, even of a kernel that has never run") {
    constexpr auto last_words = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<float> x) { x[i] = std::sin(x[i]); });
    static nd::array<float> unread{user.q, 1 << 22};
    CHECK_NOTHROW(nd::launch(user.q, nd::nd_range{unread.extent()}, last_words, unread));
}

} // namespace lifetime

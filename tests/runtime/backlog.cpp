#include <ndsafe.hpp>

#include "../support/device.hpp"

#include <boost/compute/user_event.hpp>
#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace backlog_tests {

namespace nd = ndsafe;
namespace compute = boost::compute;

constexpr nd::index_t mebibyte = 1 << 20;
constexpr nd::index_t large = 33 * mebibyte / 4; // ints: too many for a spare buffer, and enough to bring on a marker

/// Runs `turn` without waiting, and gives the most turns that `q` ever had left to finish.
template <class Turn>
int most_turns_pending(const nd::queue& q, int turns, Turn turn) {
    turn(0); // builds the kernels
    q.finish();
    std::vector<compute::event> ends;
    std::size_t finished = 0, most = 0;
    for (int k = 1; k <= turns; ++k) {
        turn(k);
        ends.push_back(q.native().enqueue_marker());
        while (finished < ends.size() && ends[finished].status() == CL_COMPLETE)
            ++finished;
        most = std::max(most, ends.size() - finished);
    }
    q.finish();
    return static_cast<int>(most);
}

int first_of(const nd::array<int>& x) {
    return x.slice(0, 1).to_vector()[0];
}

TEST_CASE("a loop that does not wait keeps few temporaries alive") {
    const nd::queue q;
    nd::array<int> x{q, large};
    SUBCASE("arrays that it replaces") {
        CHECK(most_turns_pending(q, 12, [&](int) { x = nd::evaluate(q, x + 1); }) <= 4);
        CHECK(first_of(x) == 13);
    }
    SUBCASE("scratch") {
        nd::copy(q, std::vector{7}, x.slice(large - 1, 1));
        CHECK(most_turns_pending(q, 12, [&](int) { nd::copy(q, x.flip(0), x); }) <= 4);
        CHECK(first_of(x) == 7);
    }
    SUBCASE("arrays that no kernel uses") {
        CHECK(most_turns_pending(q, 12, [&](int) { x = nd::array<int>{q, large}; }) <= 4);
    }
    SUBCASE("spare buffers that others push out") {
        const auto turn = [&](int k) { const nd::array<int> unused{q, 15 * mebibyte / 4 + 4 * k}; };
        CHECK(most_turns_pending(q, 30, turn) <= 12);
    }
    SUBCASE("argument blocks and weight tables") {
        std::vector<int> contents(large);
        const auto turn = [&](int) {
            const compute::buffer block = q.stream().constant_buffer(contents.data(), 4 * large);
            for (int k = 0; k < 16; ++k) // so that the device is slower than the host
                nd::copy(q, x + 1, x);
        };
        CHECK(most_turns_pending(q, 12, turn) <= 4);
    }
    SUBCASE("arrays of another queue") {
        const nd::queue other;
        const auto turn = [&](int) {
            const nd::array<int> zeros{other, large};
            for (int k = 0; k < 4; ++k) // so that this queue is the slower
                nd::copy(q, x + zeros + 1, x);
        };
        CHECK(most_turns_pending(q, 12, turn) <= 4);
        CHECK(first_of(x) == 52);
    }
}

TEST_CASE("temporaries never take the room that a new array needs") {
    nd::device_limits limits = support::queue().limits();
    limits.global_memory = 2 * 4 * large;
    const nd::queue q = support::queue_in_another_context().restricted_to(limits);
    nd::array<int> x{q, large};
    CHECK(most_turns_pending(q, 6, [&](int) { x = nd::evaluate(q, x + 1); }) <= 1);
    CHECK(first_of(x) == 7);
}

TEST_CASE("a loop whose temporaries are reused does not wait") {
    const nd::queue q;
    nd::array<int> x{q, mebibyte};
    x = nd::evaluate(q, x + 1);
    compute::user_event gate{q.native().get_context()};
    q.native().enqueue_barrier(compute::wait_list{gate});
    for (int k = 0; k < 50; ++k) // any wait would be for ever
        x = nd::evaluate(q, x + 1);
    gate.set_status(CL_COMPLETE);
    CHECK(first_of(x) == 51);
}

} // namespace backlog_tests

// Who hears of a fault, and what happens when threads and queues share work.

#include <ndsafe.hpp>

#include "../support/device.hpp"
#include "../support/environment.hpp"
#include "../support/errors.hpp"
#include "../support/printed.hpp"
#include "../support/sequence.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cstddef>
#include <latch>
#include <string>
#include <thread>
#include <vector>

namespace report_channel_tests {

namespace nd = ndsafe;
using doctest::Contains;

constexpr auto add_entry =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> sums, nd::in<int> table, int k) { sums[i] += table[k]; });

constexpr int table_size = 10;

/// Adds `k` to every element of `sums`, or faults if `k` is 10 or more.
struct worker {
    explicit worker(const nd::queue& q, int size = 64) : table{q, support::sequence(table_size)}, sums{q, size} {}

    nd::event add(const nd::queue& q, int k) {
        return nd::launch(q, nd::nd_range{sums.extent()}, add_entry, sums, table, k);
    }
    bool holds(int value) const {
        return sums.to_vector() == std::vector(static_cast<std::size_t>(sums.size()), value);
    }

    nd::array<int> table, sums;
};

template <class Work>
doctest::String fault_of(Work work) {
    return support::message_of<nd::bounds_error>(work).c_str();
}

template <class Work>
void on_another_thread(Work work) {
    std::thread{work}.join();
}

constexpr const char* no_fault = "nothing was thrown";

TEST_CASE("each kind of wait raises a fault once, and the queue goes on" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    worker bad{q}, good{q};
    bad.add(q, 11);
    CHECK(fault_of([&] { q.finish(); }) == Contains("table[11] with extent 10"));
    CHECK(fault_of([&] { bad.add(q, 12).wait(); }) == Contains("table[12]"));
    bad.add(q, 13);
    good.add(q, 3);
    CHECK(fault_of([&] { good.sums.to_vector(); }) == Contains("table[13]"));
    CHECK(good.holds(3));
}

TEST_CASE("eight threads each get their own results and their own faults") {
    const nd::queue shared;
    for (const bool shares : {true, false}) {
        std::array<doctest::String, 8> faults;
        std::array<bool, 8> is_right{};
        std::latch all_alive{8}; // or a fault could be taken for that of a thread that has ended
        std::vector<std::thread> threads;
        for (std::size_t t = 0; t < 8; ++t)
            threads.emplace_back([&, t] {
                const nd::queue q = shares ? shared : nd::queue{};
                const int k = static_cast<int>(t);
                worker own{q}, spoiled{q};
                faults[t] = fault_of([&] {
                    for (int round = 0; round < 1000; ++round) {
                        own.add(q, k);
                        if (t % 2 == 1 && round == 500) spoiled.add(q, 100 + k);
                    }
                    q.finish();
                });
                is_right[t] = own.holds(1000 * k);
                all_alive.arrive_and_wait();
            });
        for (std::size_t t = 0; t < 8; ++t) {
            threads[t].join();
            CHECK(is_right[t]);
            CHECK(faults[t] == Contains(t % 2 == 1 ? nd::detail::text("table[", 100 + t, "]").c_str() : no_fault));
        }
    }
}

TEST_CASE("a thread that reads what a faulted kernel wrote hears of it, and so does the launcher") {
    const nd::queue q;
    worker bad{q}, unrelated{q};
    const nd::event launched = bad.add(q, 10);
    on_another_thread([&] {
        unrelated.add(q, 1);
        CHECK(fault_of([&] { q.finish(); }) == no_fault);
        CHECK(fault_of([&] { bad.table.to_vector(); }) == no_fault);
        CHECK(fault_of([&] { bad.sums.to_vector(); }) == Contains("table[10]"));
        CHECK(fault_of([&] { launched.wait(); }) == Contains("table[10]"));
    });
    CHECK(fault_of([&] { q.finish(); }) == Contains("table[10]"));
    on_another_thread([&] { CHECK(fault_of([&] { bad.sums.to_vector(); }) == no_fault); });
}

TEST_CASE("the fault of a thread that has ended goes to the next waiter") {
    const nd::queue q;
    worker bad{q}, good{q};
    on_another_thread([&] { bad.add(q, 10); });
    on_another_thread([&] { good.add(q, 1); });
    CHECK(fault_of([&] { q.finish(); }) == Contains("table[10]"));
    CHECK(good.holds(1));
}

TEST_CASE("a thread takes over the channel of one that has ended") {
    const nd::queue q;
    worker good{q};
    std::vector<cl_mem> reports;
    for (int round = 0; round < 20; ++round)
        on_another_thread([&] {
            good.add(q, 1);
            reports.push_back(nd::detail::submission{q}.report_buffer());
        });
    CHECK(reports == std::vector(20, reports[0]));
    CHECK(good.holds(20));
}

TEST_CASE("an array that moves between queues waits for its pending work, and brings its fault") {
    const nd::queue a, b;
    worker shared{a, 1 << 20};
    for (int round = 0; round < 10; ++round) {
        shared.add(a, 1);
        shared.add(b, 2);
    }
    CHECK(shared.holds(30));

    shared.add(b, 10);
    CHECK(fault_of([&] { shared.add(a, 1); }) == Contains("table[10]"));
    CHECK(fault_of([&] { b.finish(); }) == no_fault);
}

TEST_CASE("separate views of one buffer are ordered between queues too") {
    const nd::queue a, b;
    const worker owner{a, 1 << 20};
    const nd::nd_range range{owner.sums.extent()};
    for (int round = 0; round < 20; ++round)
        nd::launch(round % 2 == 0 ? a : b, range, add_entry, nd::view_of<int>(owner.sums.buffer(), range.extent()),
                   owner.table, 1);
    CHECK(owner.holds(20));
}

TEST_CASE("arrays and queues may be destroyed with work in flight") {
    worker survivor{support::queue(), 1 << 20};
    for (int round = 0; round < 10; ++round) {
        const nd::queue brief;
        worker{brief, 1 << 20}.add(brief, 5);
        CHECK(worker{brief, 1 << 20}.holds(0)); // in the same buffers
        survivor.add(brief, 1);
    }
    CHECK(survivor.holds(10));
}

TEST_CASE("a fault that nobody waited for is printed when the queue dies") {
    const std::string printed = support::printed_by([] {
        const nd::queue q;
        worker{q}.add(q, 77);
    });
    CHECK(doctest::String{printed.c_str()} == Contains("nobody waited for this fault: out-of-bounds read"));
}

TEST_CASE("NDSAFE_TRACE prints each build and launch") {
    const support::scoped_variable trace{"NDSAFE_TRACE", "1"};
    const nd::queue q = support::queue_in_another_context();
    const doctest::String printed = support::printed_by([&] { worker{q}.add(q, 1); }).c_str();
    CHECK(printed == Contains("ndsafe: build of "));
    CHECK(printed == Contains("ndsafe: launch of the kernel at "));
    CHECK(printed == Contains(" items in groups of "));
}

} // namespace report_channel_tests

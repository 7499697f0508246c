// Each case forks with queues, arrays and work in flight, and the child has to end with status 0. It is not a doctest
// program, because one child returns from main.
#include "library.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

namespace {

namespace nd = ndsafe;
using lifetime::add_entry;

bool is_child = false;
int failures = 0;

void expect(bool holds, const char* claim) {
    if (holds) return;
    static_cast<void>(std::fprintf(stderr, "not true: %s\n", claim));
    ++failures;
}

/// Returns true in the child. The parent waits for the child, and checks how it ended.
bool forks(const char* claim) {
    const pid_t child = fork();
    if (child == 0) {
        is_child = true;
        failures = 0;
        alarm(30); // ends a child that hangs
        return true;
    }
    int status = -1;
    expect(child > 0 && waitpid(child, &status, 0) == child && status == 0, claim);
    return false;
}

template <class Use>
void expect_refusal(const char* claim, Use use) {
    try {
        use();
        expect(false, claim);
    } catch (const nd::device_error& error) {
        expect(std::strstr(error.what(), "fork before making the first queue") != nullptr, claim);
    }
}

struct workload {
    /// Leaves the device busy with kernels that may fault, and so have a report to be read.
    void start() {
        for (int k = 0; k < 20; ++k, ++launches)
            last = nd::launch(q, nd::nd_range{sums.extent()}, add_entry, sums, table, 0);
    }

    bool is_right() const { return sums.to_vector() == std::vector(size, 3 * launches); }

    static constexpr int size = 1 << 21; // enough for a transfer to be staged, or mapped
    nd::queue q{nd::profiling};
    nd::array<int> table{q, std::vector{3}};
    nd::array<int> sums{q, std::vector(size, 0)};
    nd::view<int> wrapped = nd::view_of<int>(sums.buffer(), sums.extent());
    nd::event last;
    int launches = 0;
};

void expect_every_use_to_be_refused(workload& work) {
    expect_refusal("a launch is refused", [&] { work.start(); });
    expect_refusal("a library's launch is refused",
                   [&] { lifetime::add_in_library(work.q, work.sums, work.table, 0); });
    expect_refusal("finish is refused", [&] { work.q.finish(); });
    expect_refusal("a wait is refused", [&] { work.last.wait(); });
    expect_refusal("a native event is refused", [&] { static_cast<void>(work.last.native()); });
    expect_refusal("a download is refused", [&] { static_cast<void>(work.wrapped.to_vector()); });
    expect_refusal("a reduction is refused", [&] { static_cast<void>(nd::reduce(work.q, work.sums)); });
    expect_refusal("an array is refused", [&] { const nd::array<int> more{work.q, 4}; });
    expect_refusal("a queue is refused", [] { const nd::queue another; });
}

} // namespace

// In a child, all that the parent's other threads held looks like a leak.
extern "C" int __lsan_is_turned_off() { // NOLINT(readability-identifier-naming)
    return is_child ? 1 : 0;
}

int main() {
    static workload in_static;
    workload work;
    work.start();
    expect(work.is_right(), "the kernel works");

    in_static.start();
    if (forks("a child can call exit")) std::exit(0);

    work.start();
    if (forks("a child can return from main")) return 0;

    std::thread{[&] {
        work.start();
        if (forks("the child of a thread that has launched can exit")) std::exit(0);
    }}.join();

    in_static.start();
    std::thread{[] {
        if (forks("the child of any other thread can exit")) std::exit(0);
    }}.join();

    work.start();
    if (forks("a child that uses the device gets errors")) {
        expect_every_use_to_be_refused(work);
        return failures;
    }

    expect(work.is_right() && in_static.is_right(), "the parent's results are right");
    return failures;
}

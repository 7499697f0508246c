#include "data.hpp"
#include "harness.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

// What a program pays besides the work: the first call of each kind, and memory. Run it alone, so that nothing is warm.

namespace bench::costs {

using nd::index_t;

void first_call(const char* name, const work& call) {
    const auto start = std::chrono::steady_clock::now();
    call();
    std::printf("%-58s %10.0f ms\n", name,
                std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
}

void first_calls(const session& s) {
    const nd::queue& q = s.q;
    nd::array<float, 2> small(q, {100, 100}, std::vector<float>(10'000, 1)), large(q, {400, 400});
    constexpr auto twice = NDSAFE_LAMBDA([](nd::item<2> i, nd::inout<float, 2> a) { a[i] *= 2; });
    const nd::nd_range range{small.extent()};
    float sum = 0;
    first_call("generating a kernel's source", [&] { static_cast<void>(nd::source(q, range, twice, small)); });
    first_call("first launch", [&] { nd::launch(q, range, twice, small).wait(); });
    first_call("first resize", s.finished([&] { nd::interpolate(q, small, large, nd::linear); }));
    first_call("first sum", [&] { sum = nd::reduce(q, large); });
    if (sum != 2 * 400 * 400) throw std::runtime_error{"the first calls gave a wrong answer"};
}

double resident_megabytes() {
    long pages = 0, resident = 0;
    std::ifstream{"/proc/self/statm"} >> pages >> resident;
    return static_cast<double>(resident * sysconf(_SC_PAGESIZE)) / 1e6;
}

/// Runs each algorithm on 1 GB, and prints what ndsafe holds besides the arrays.
void memory(const session& s) {
    const nd::queue& q = s.q;
    const nd::extent extent{1024, 1024, 256};
    std::vector<float> host(static_cast<std::size_t>(extent.size()), 1);
    nd::array<float, 3> a = noisy<float>(q, extent), b = noisy<float>(q, extent);
    q.finish();
    const double before = resident_megabytes();
    const index_t allocations = q.stream().counters.allocations;

    nd::copy(q, host, a.flip(1));
    nd::copy(q, a + a, a);
    nd::copy(q, a.permute({1, 0, 2}), b);
    const float sum = nd::reduce(q, a * b);
    nd::copy(q, b.flip(0), host);
    if (sum != 4.0f * static_cast<float>(extent.size()) || host.back() != 2)
        throw std::runtime_error{"the large calls gave a wrong answer"};
    std::printf("%-58s %10.0f MB\n", "growth in host memory over copies and sums of 1 GB",
                resident_megabytes() - before);
    std::printf("%-58s %10.0f MB\n", "device scratch that the queue keeps afterwards",
                static_cast<double>(q.stream().spare_buffers.bytes()) / 1e6);
    std::printf("%-58s %10ld\n", "temporary arrays", static_cast<long>(q.stream().counters.allocations - allocations));
}

void run(session& s) {
    first_calls(s);
    memory(s);
}

const suite registered{"costs", run, false};

} // namespace bench::costs

// What device groups cost and gain. Each row times its two sides in turn, and gives medians.
// docs/several-devices.md says how to run it.

#ifdef NDSAFE_BENCHMARK_RANKS
#include <ndsafe/mpi.hpp>
#endif

#include "../../examples/kernels/stencil.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace {

namespace nd = ndsafe;

/// Reads its neighbours like a stencil, and then computes for a long time.
constexpr auto churn = NDSAFE_LAMBDA([](nd::item<3> i, nd::out<float, 3> next, nd::in<float, 3> now, float rate) {
    float x = now.clamped(i.x(), i.y(), i.z() - 1) + now.clamped(i.x(), i.y(), i.z() + 1);
    for (int round = 0; round < 200; ++round)
        x = x * x * rate + 0.1f;
    next[i] = x;
});

constexpr int steps = 20;

using simulation = std::function<void()>;

template <class Where, class Kernel, class Field>
simulation stepping(const Where& where, const Kernel& kernel, Field first, Field second) {
    const auto fields = std::make_shared<std::pair<Field, Field>>(std::move(first), std::move(second));
    return [=] {
        auto& [now, next] = *fields;
        for (int step = 0; step < steps; ++step) {
            nd::launch(where, nd::nd_range{now.extent()}, kernel, next, now, 0.125f);
            std::swap(now, next);
        }
        where.finish();
    };
}

template <class Kernel>
simulation on(const nd::queue& q, const Kernel& kernel, int side) {
    using field = nd::array<float, 3>;
    return stepping(q, kernel, field(q, {side, side, side}), field(q, {side, side, side}));
}

template <class Kernel>
simulation on(const nd::device_group& devices, const Kernel& kernel, int side) {
    const auto field = [&] { return nd::partitioned<float, 3>(devices, {side, side, side}, nd::halo{1}); };
    return stepping(devices, kernel, field(), field());
}

template <class Kernel>
void compare(const char* row, const nd::queue& q, const nd::device_group& devices, const Kernel& kernel, int side) {
    const simulation sides[] = {on(q, kernel, side), on(devices, kernel, side)};
    std::vector<double> times[2];
    for (int run = 0; run < 2 * 7; ++run) {
        const auto start = std::chrono::steady_clock::now();
        sides[run % 2]();
        times[run % 2].push_back(
            std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / steps);
    }
    for (std::vector<double>& each : times)
        std::sort(each.begin(), each.end());
    if (devices.rank() == 0)
        std::printf("%-42s %4d^3  queue %9.1f us  group %9.1f us  speed-up %.3f\n", row, side, times[0][3], times[1][3],
                    times[0][3] / times[1][3]);
}

[[maybe_unused]] void compare_two_cores(const boost::compute::device& cpu) {
    if (cpu.get_info<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) < 2) return;
    const std::vector<boost::compute::device> cores = cpu.partition_equally(1);
    const nd::queue first{cores[0]}, second{cores[1]};
    compare("two cores as two devices, compute-bound", first, {first, second}, churn, 32);
}

[[maybe_unused]] void compare_balanced(const nd::queue& gpu, const nd::queue& cpu) {
    nd::device_group both{cpu, gpu};
    compare("CPU and GPU, equal weights, stencil", gpu, both, kernels::diffuse, 512);
    both.balance();
    std::printf("balanced weights: CPU %.3f, GPU %.3f\n", both.weights()[0], both.weights()[1]);
    compare("CPU and GPU, balanced, stencil", gpu, both, kernels::diffuse, 512);
    compare("CPU and GPU, balanced, compute-bound", gpu, both, churn, 256);
}

} // namespace

int main() try {
#ifdef NDSAFE_BENCHMARK_RANKS
    const nd::device_group ranks = nd::mpi::world();
    compare("all ranks against one, compute-bound", ranks.queues().front(), ranks, churn, 32);
#else
    const nd::queue best;
    std::printf("%s; times are for one step\n", best.name().c_str());
    for (const int side : {16, 64, 256})
        compare("a group of one, stencil", best, {best}, kernels::diffuse, side);
    for (const boost::compute::device& device : nd::devices()) {
        const nd::queue q{device};
        if (!q.limits().is_cpu) continue;
        compare_two_cores(device);
        if (!best.limits().is_cpu) compare_balanced(best, q);
    }
#endif
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}

#include "harness.hpp"

#include <ndsafe/runtime/memory/buffers.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <map>
#include <string_view>

namespace bench {

namespace {

double microseconds_for(const work& run, const work& reset) {
    if (reset) reset();
    const auto start = std::chrono::steady_clock::now();
    run();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

/// The median time of each, after they have all run once. Each has turns of a few runs, of which the first is not
/// timed if they are short: it pays for what the one before did to the caches and the device's context.
std::vector<double> median_times(const std::vector<work>& runs, std::vector<work> resets = {}) {
    resets.resize(runs.size());
    constexpr int turns = 9;
    constexpr double turn_length = 3000, too_slow = 300'000;
    std::vector<double> estimates;
    for (std::size_t k = 0; k < runs.size(); ++k) {
        runs[k]();
        estimates.push_back(microseconds_for(runs[k], resets[k]));
    }
    std::vector<std::vector<double>> samples(runs.size());
    for (int turn = 0; turn < turns; ++turn) {
        for (std::size_t k = 0; k < runs.size(); ++k) {
            if (estimates[k] > too_slow && turn >= 2) continue;
            if (estimates[k] < turn_length) runs[k]();
            const int count = std::clamp(static_cast<int>(turn_length / estimates[k]), 1, 30);
            for (int n = 0; n < count; ++n)
                samples[k].push_back(microseconds_for(runs[k], resets[k]));
        }
    }
    std::vector<double> medians;
    for (std::vector<double>& times : samples) {
        std::sort(times.begin(), times.end());
        medians.push_back(times[times.size() / 2]);
    }
    return medians;
}

/// A CPU driver copies on one core and through the cache, so a kernel does better.
work streaming_copy(const nd::queue& q, const boost::compute::buffer& from, const boost::compute::buffer& to) {
    const bool is_cpu = q.limits().is_cpu;
    const plain_kernel stream{q,
                              is_cpu ? R"(kernel void plain(global uint16* to, global const uint16* from) {
        for (size_t k = get_global_id(0) * 1024; k < (get_global_id(0) + 1) * 1024; ++k)
            __builtin_nontemporal_store(from[k], to + k); })"
                                     : "kernel void plain(global uint4* to, global const uint4* from) { "
                                       "to[get_global_id(0)] = from[get_global_id(0)]; }",
                              to, from};
    return [stream, is_cpu, from, to] {
        const auto bytes = static_cast<nd::index_t>(from.size());
        is_cpu ? stream.run({bytes / 65536}, {1}) : stream.run({bytes / 16}, {256});
    };
}

device_ceilings measure_ceilings(const nd::queue& q) {
    constexpr int batch = 200;
    boost::compute::command_queue& commands = q.native();
    const nd::index_t bytes = std::min(nd::index_t{1} << (q.limits().is_cpu ? 28 : 30), q.limits().max_allocation / 2);
    const boost::compute::buffer from{commands.get_context(), static_cast<std::size_t>(bytes)},
        to{commands.get_context(), from.size()};
    plain_kernel{q, "kernel void plain(global uint* a) { a[get_global_id(0)] = get_global_id(0) * 2654435761u; }", from}
        .run({bytes / 4}, {64});

    const work copy = streaming_copy(q, from, to);
    const plain_kernel nothing{q, "kernel void plain(global int* a) { a[0] = 1; }", to};
    const nd::detail::pinned_memory result{commands, commands.get_context().get(), 4};
    const std::vector<double> times = median_times({
        [&] { commands.enqueue_copy_buffer(from, to, 0, 0, from.size()).wait(); },
        copy,
        [&] {
            for (int k = 0; k < batch; ++k)
                nothing.enqueue({1}, {1});
            commands.finish();
        },
        [&] { nothing.run({1}, {1}); },
        [&] {
            nothing.enqueue({1}, {1});
            clEnqueueReadBuffer(commands.get(), to.get(), CL_TRUE, 0, 4, result.data(), 0, nullptr, nullptr);
        },
    });
    return {2 * static_cast<double>(bytes) / (std::min(times[0], times[1]) - times[3]),
            times[2] / batch,
            times[3],
            times[4],
            q.limits().is_cpu ? copy : work{},
            2 * static_cast<double>(bytes)};
}

struct registered {
    void (*run)(session&);
    bool is_default;
};

std::map<std::string, registered>& suites() {
    static std::map<std::string, registered> all;
    return all;
}

template <class... Values>
std::string formatted(const char* format, Values... values) {
    char buffer[256];
    return std::snprintf(buffer, sizeof buffer, format, values...) < 0 ? "" : buffer;
}

} // namespace

suite::suite(const char* name, void (*run)(session&), bool is_default) {
    suites()[name] = {run, is_default};
}

void plain_kernel::enqueue(std::initializer_list<nd::index_t> items, std::initializer_list<nd::index_t> group) const {
    std::size_t global[3], local[3];
    for (std::size_t axis = 0; axis < items.size(); ++axis) {
        local[axis] = static_cast<std::size_t>(group.begin()[axis]);
        global[axis] =
            static_cast<std::size_t>(nd::detail::divide_up(items.begin()[axis], group.begin()[axis])) * local[axis];
    }
    nd::detail::check_status(clEnqueueNDRangeKernel(commands_.get(), kernel_.get(), static_cast<cl_uint>(items.size()),
                                                    nullptr, global, local, 0, nullptr, nullptr),
                             "clEnqueueNDRangeKernel");
}

session::session(const nd::queue& on) : q{on}, ceilings{measure_ceilings(on)} {
    std::printf("%s\ncopy %.0f GB/s; enqueue %.1f us, and wait %.1f us, or read %.1f us\n", q.name().c_str(),
                ceilings.bandwidth / 1000, ceilings.enqueue, ceilings.enqueue_and_wait, ceilings.enqueue_and_read);
    std::printf(
        "The limit is the time of a copy of as many bytes, and one enqueue and wait. Times are in microseconds.\n");
}

void session::measure(const row& timed) {
    if (!wants(timed.name)) return;
    if (timed.reset) timed.reset();
    timed.ours();
    const bool is_right = timed.is_right();
    is_all_right_ &= is_right;

    std::vector<work> runs{timed.ours}, resets{timed.reset};
    for (const peer& other : timed.peers) {
        runs.push_back(other.run);
        resets.push_back(other.has_own_input ? work{} : timed.reset);
    }
    const std::vector<double> times = median_times(runs, resets);
    // Not in turns with the others, whose inputs it would push out of the cache.
    const double bandwidth = ceilings.copy && timed.bytes > 0 ? ceilings.copied_bytes / median_times({ceilings.copy})[0]
                                                              : ceilings.bandwidth;

    const double copy_time = timed.bytes / bandwidth, share = (copy_time + ceilings.enqueue_and_wait) / times[0];
    std::string line = formatted("%-58s %10.1f", timed.name.c_str(), times[0] / timed.calls);
    line += timed.bytes > 0 ? formatted(" %6.0f%% %6.0f%%", 100 * share, 100 * copy_time / times[0])
                            : formatted("%16s", "");
    if (times.size() > 1) line += formatted(" %7.2fx ", *std::min_element(times.begin() + 1, times.end()) / times[0]);
    for (std::size_t k = 1; k < times.size(); ++k)
        line += formatted(" %s %.1f (%.2fx);", timed.peers[k - 1].name.c_str(), times[k] / timed.calls,
                          times[k] / times[0]);
    if (!is_right) line += "  WRONG ANSWER";
    std::puts(line.c_str());
    static_cast<void>(std::fflush(stdout));
    if (timed.bytes > 0) outcomes_.push_back({share, line});
}

void session::print_worst(std::size_t count) {
    std::sort(outcomes_.begin(), outcomes_.end(), [](const outcome& a, const outcome& b) { return a.share < b.share; });
    std::printf("\nFurthest from the limit, of %zu:\n", outcomes_.size());
    for (std::size_t k = 0; k < std::min(count, outcomes_.size()); ++k)
        std::puts(outcomes_[k].line.c_str());
    outcomes_.clear();
}

} // namespace bench

/// Each argument is a suite, or `suite:text` for its rows whose names hold the text.
int main(int argc, char** argv) try {
    std::vector<std::string> requests{argv + 1, argv + argc};
    std::string names;
    for (const auto& [name, entry] : bench::suites()) {
        names += " " + name;
        if (argc == 1 && entry.is_default) requests.push_back(name);
    }
    for (const std::string& request : requests)
        if (!bench::suites().contains(request.substr(0, request.find(':'))))
            throw std::runtime_error{"there is no suite " + request + "; there are:" + names};

    bench::session session{ndsafe::queue{}};
    for (const std::string& request : requests) {
        const std::size_t colon = request.find(':');
        session.filter = colon == std::string::npos ? "" : request.substr(colon + 1);
        std::printf("\n%-58s %10s %7s %7s %8s  %s\n", request.c_str(), "ndsafe", "limit", "copy", "vs best", "peers");
        bench::suites()[request.substr(0, colon)].run(session);
    }
    return session.is_all_right() ? 0 : 1;
} catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
    return 2;
}

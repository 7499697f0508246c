#pragma once

#include <ndsafe.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace nd = ndsafe;

// What the examples share: reading a size, checking a result and timing.
namespace example {

inline nd::index_t parse_size(std::string_view text) {
    nd::index_t size = 0;
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), size);
    if (status != std::errc{} || end != text.data() + text.size() || size < 0)
        throw std::invalid_argument{"\"" + std::string{text} + "\" is not a size; give a whole number, such as 256"};
    return size;
}

/// The program's one argument, or `full_size` if it has none.
inline nd::index_t size_argument(int argc, char** argv, nd::index_t full_size, nd::index_t least = 1) {
    const nd::index_t size = argc > 1 ? parse_size(argv[1]) : full_size;
    if (argc > 2 || size < least)
        throw std::invalid_argument{"the only argument is a size of at least " + std::to_string(least)};
    return size;
}

/// Host data whose element k is `value(k)`.
template <class Value>
auto tabulate(nd::index_t count, Value value) {
    std::vector<decltype(value(count))> table(static_cast<std::size_t>(count));
    for (nd::index_t k = 0; auto& element : table)
        element = value(k++);
    return table;
}

/// Reads host data with the signed indices that ndsafe uses.
template <class T>
const T& at(const std::vector<T>& table, nd::index_t k) {
    return table.at(static_cast<std::size_t>(k));
}

inline void check(bool holds, std::string_view claim) {
    if (!holds) throw std::runtime_error{"it is not true that " + std::string{claim}};
    std::cout << "checked: " << claim << '\n';
}

/// Prints why ndsafe refuses `attempt`, which it must.
template <class Error, class Attempt>
void show_refusal(Attempt attempt) {
    try {
        attempt();
    } catch (const Error& refusal) {
        std::cout << "refused: " << refusal.what() << '\n';
        return;
    }
    throw std::runtime_error{"a call that should have been refused was not"};
}

template <nd::launch_range Range>
void show_plan(const nd::queue& q, const Range& range) {
    std::cout << "plan:    " << range.extent() << " on " << q.name() << ": " << nd::plan(range, q.limits()) << '\n';
}

/// A queue on another device than that of `first`, or a second queue on it if there is no other.
inline nd::queue second_queue(const nd::queue& first) {
    for (const auto& device : nd::devices())
        if (device != first.native().get_device()) return nd::queue{device};
    return nd::queue{first.native().get_device()};
}

/// Runs `work` several times, and prints its median time and the rate at which it gets through `amount`.
template <class QueueOrGroup, class Work>
void measure(const QueueOrGroup& q, std::string_view name, nd::index_t amount, Work work,
             std::string_view unit = "GB/s") {
    std::array<double, 5> seconds{}; // the first run builds the kernel, and so is not the median
    for (double& taken : seconds) {
        const auto start = std::chrono::steady_clock::now();
        work();
        q.finish();
        taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(seconds.begin(), seconds.end());
    const double median = seconds[seconds.size() / 2];
    std::cout.precision(4);
    std::cout << "timed:   " << name << ": " << median * 1e3 << " ms, " << static_cast<double>(amount) / median / 1e9
              << ' ' << unit << '\n';
}

/// Prints an error, and gives the exit status for it.
inline int fail(const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}

} // namespace example

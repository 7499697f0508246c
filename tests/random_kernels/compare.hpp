#pragma once

#include <support/device.hpp>
#include <support/random.hpp>

#include <ndsafe.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

// Runs a generated kernel on many inputs, as plain C++ and on the device. Both must fault or neither; without a fault
// the results must be equal, and with one nothing outside the views may change.

namespace random_kernels {

namespace nd = ndsafe;

inline constexpr int canary = 77'777;

template <class Signature>
inline constexpr bool is_item_kernel = false;
template <class... Parameters>
inline constexpr bool is_item_kernel<void(nd::item<2>, Parameters...)> = true;

/// The arguments of one launch. Each view is its vector without the first and the last element.
struct trial {
    nd::extent<2> items, source_extent;
    nd::extent<3> scratch_extent;
    nd::extent<1> bins_extent;
    int n, m;
    std::vector<std::uint64_t> result{};
    std::vector<int> scratch{}, bins{}, source{};
};

template <class T>
std::vector<T> between_canaries(support::random_source& random, nd::index_t count) {
    std::vector<T> elements(static_cast<std::size_t>(count) + 2, canary);
    std::generate(elements.begin() + 1, elements.end() - 1, [&] { return static_cast<T>(random.between(-1, 9)); });
    return elements;
}

inline trial make_trial(support::random_source& random) {
    const std::int64_t most = random.one_of({1, 4, 4, 20, 100});
    const nd::extent<2> items{random.between(1, most), random.between(1, most)};
    const auto size = [&] { return random.one_in(2) ? 60 : random.between(1, 12); };
    const auto argument = [&] { return static_cast<int>(random.between(random.one_in(4) ? -3 : 0, 6)); };
    trial made{items, {size(), size()}, {size(), items.x(), items.y()}, {size()}, argument(), argument()};
    made.result = between_canaries<std::uint64_t>(random, items.size());
    made.scratch = between_canaries<int>(random, made.scratch_extent.size());
    made.bins = between_canaries<int>(random, made.bins_extent.size());
    made.source = between_canaries<int>(random, made.source_extent.size());
    return made;
}

template <class Whole, int Rank>
auto inside(Whole& whole, const nd::extent<Rank>& extent) {
    return nd::view_of(whole).slice({1}, {extent.size()}).reshape(extent);
}

template <class Place, class Kernel, class Results, class Integers>
void launch(const Place& place, const Kernel& kernel, const trial& sizes, Results& result, Integers& scratch,
            Integers& bins, Integers& source) {
    const bool states_group = !is_item_kernel<typename Kernel::signature> || sizes.n == 3;
    const nd::nd_range<2> range = states_group ? nd::nd_range<2>{sizes.items, {4, 2}} : nd::nd_range<2>{sizes.items};
    nd::launch(place, range, kernel, inside(result, sizes.items), inside(scratch, sizes.scratch_extent),
               inside(bins, sizes.bins_extent), inside(source, sizes.source_extent), sizes.n, sizes.m)
        .wait();
}

/// These give the fault's message, or nothing.
template <class Kernel>
std::string run_on_host(const Kernel& kernel, trial& data) try {
    launch(nd::host, kernel, data, data.result, data.scratch, data.bins, data.source);
    return {};
} catch (const nd::bounds_error& fault) {
    return fault.what();
} catch (const std::out_of_range& fault) {
    return fault.what();
}

template <class Kernel>
std::string run_on_device(const nd::queue& q, const Kernel& kernel, trial& data) {
    nd::array<std::uint64_t> result(q, data.result);
    nd::array<int> scratch(q, data.scratch), bins(q, data.bins), source(q, data.source);
    std::string message;
    try {
        launch(q, kernel, data, result, scratch, bins, source);
    } catch (const nd::bounds_error& fault) {
        message = fault.what();
    }
    data.result = result.to_vector();
    data.scratch = scratch.to_vector();
    data.bins = bins.to_vector();
    return message;
}

/// Whether the item that the device blames faults on the host too. The host itself stops at the first one that does.
template <class Kernel>
bool blames_rightly(const Kernel& kernel, trial data, const std::string& message) {
    if constexpr (is_item_kernel<typename Kernel::signature>) {
        int x = 0, y = 0;
        if (std::sscanf(message.c_str() + message.rfind("at item"), "at item (%d, %d)", &x, &y) != 2) return false;
        const auto dense = [](const auto& extent) { return nd::detail::layout::dense(extent.axes()); };
        try {
            kernel({{x, y}, {}, data.items}, {&data.result[1], dense(data.items), 1},
                   {&data.scratch[1], dense(data.scratch_extent), 2}, {&data.bins[1], dense(data.bins_extent), 3},
                   {&data.source[1], dense(data.source_extent), 4}, data.n, data.m);
            return false;
        } catch (...) {
            return true;
        }
    }
    return true;
}

inline void check_outcome(const trial& host, const trial& device, bool has_faulted) {
    const auto is_intact = [](const auto& elements) { return elements.front() == canary && elements.back() == canary; };
    CHECK((is_intact(device.result) && is_intact(device.scratch) && is_intact(device.bins)));
    if (has_faulted) return;
    CHECK(host.result == device.result);
    CHECK(host.scratch == device.scratch);
    CHECK(host.bins == device.bins);
}

template <class Kernel>
void compare(const Kernel& kernel) {
    support::random_source random;
    for (int number = 0; number < 40; ++number) {
        const trial before = make_trial(random);
        trial host = before;
        const std::string host_fault = run_on_host(kernel, host);
        for (const bool is_cpu : {true, false}) {
            trial device = before;
            const std::string device_fault = run_on_device(support::queue_with_schedule(is_cpu), kernel, device);
            INFO("trial ", number, is_cpu ? ", CPU" : ", GPU", " schedule; host: ", host_fault,
                 "; device: ", device_fault);
            REQUIRE(host_fault.empty() == device_fault.empty());
            if (!device_fault.empty()) CHECK(blames_rightly(kernel, before, device_fault));
            check_outcome(host, device, !host_fault.empty());
        }
    }
}

} // namespace random_kernels

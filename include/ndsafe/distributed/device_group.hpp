#pragma once

#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/distributed/group_state.hpp>
#include <ndsafe/language/combine.hpp>
#include <ndsafe/runtime/memory/array.hpp>
#include <ndsafe/runtime/queue/queue.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

namespace ndsafe {

namespace detail {

/// Runs per second, from the fastest of a few. The first is never that, as it builds the kernels.
inline double best_rate(const queue& q, const std::function<void(const queue&)>& work) {
    constexpr int runs = 4;
    double best = 0;
    for (int run = 0; run < runs; ++run) {
        const auto start = std::chrono::steady_clock::now();
        work(q);
        q.finish();
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        best = std::max(best, 1 / std::max(taken.count(), 1e-9));
    }
    return best;
}

/// Bytes per second. Most kernels that partition well are limited by that.
inline double copy_bandwidth(const queue& q) {
    constexpr index_t beyond_caches = index_t{128} << 20U;
    const index_t bytes = std::min({beyond_caches, q.limits().max_allocation, q.limits().global_memory / 8});
    const array<int> from{q, bytes / 4};
    array<int> to{q, from.extent(), uninitialized};
    return static_cast<double>(bytes) * best_rate(q, [&](const queue&) { copy(q, from, to); });
}

/// Weights that add up to 1, from rates.
inline std::vector<double> weights_from(std::vector<double> rates) {
    // Every step waits for a halo exchange and for the slowest device, which costs more than so slow a one saves.
    constexpr double least_useful_ratio = 1.0 / 8;
    const double fastest = *std::max_element(rates.begin(), rates.end());
    double total = 0;
    for (double& rate : rates)
        total += rate = rate < least_useful_ratio * fastest ? 0 : rate;
    for (double& rate : rates)
        rate /= total;
    return rates;
}

} // namespace detail

/// Queues that work on `nd::partitioned` arrays together; they may be on different platforms. Copies are the same
/// group. One thread at a time may use a group and its arrays.
class device_group {
public:
    /// With equal weights.
    device_group(std::initializer_list<queue> queues) : device_group{std::vector<queue>{queues}} {}
    explicit device_group(std::vector<queue> queues)
        : device_group{detail::share(new detail::network), std::move(queues)} {}

    device_group(std::vector<queue> queues, std::vector<double> weights) : device_group{std::move(queues)} {
        set_weights(std::move(weights));
    }

    /// For the library's own use.
    device_group(std::shared_ptr<detail::network> processes, std::vector<queue> own)
        : state_{detail::share(new detail::group_state{std::move(processes), std::move(own)})} {}

    // Moving copies, so that no group is ever empty.
    device_group(const device_group&) = default;
    device_group& operator=(const device_group&) = default;
    ~device_group() = default;

    /// The number of devices, on all ranks.
    int size() const { return static_cast<int>(weights().size()); }

    /// This process's rank under MPI, and otherwise 0.
    int rank() const { return state_->links->rank(); }

    /// The queues of this process.
    const std::vector<queue>& queues() const { return state_->queues; }

    /// Each device's share of the arrays that are made from now on is in proportion to its weight.
    const std::vector<double>& weights() const { return state_->weights; }

    /// One weight for each device. A device with weight 0 is left idle.
    void set_weights(std::vector<double> weights) {
        state_->together({"set_weights", detail::shape_t::position(detail::fingerprint(weights))},
                         [&] { check_weights(weights); });
        state_->weights = std::move(weights);
    }

    /// Sets the weights from each device's memory bandwidth. One with under an eighth of the fastest's is left idle.
    void balance() { balance_by(detail::copy_bandwidth); }

    /// The same from the time that `work` takes, which is called several times with each queue.
    template <std::invocable<const queue&> Work>
    void balance(Work work) {
        balance_by([&](const queue& q) { return detail::best_rate(q, std::ref(work)); });
    }

    /// Waits for every device, and throws the first fault.
    void finish() const { state_->finish(); }

    // For the library's own use.
    const std::shared_ptr<detail::group_state>& state() const { return state_; }

private:
    void check_weights(const std::vector<double>& wanted) const {
        if (wanted.size() != weights().size())
            throw argument_error{
                detail::text("a group of ", size(), " devices needs as many weights, not ", wanted.size())};
        const auto is_valid = [](double weight) { return weight >= 0 && detail::is_finite(weight); };
        if (!std::all_of(wanted.begin(), wanted.end(), is_valid) ||
            *std::max_element(wanted.begin(), wanted.end()) == 0)
            throw argument_error{"weights must be finite and not negative, and at least one must be above 0"};
    }

    void balance_by(const std::function<double(const queue&)>& rate_of) {
        finish();
        std::vector<double> rates;
        state_->together({"balance"}, [&] {
            for (const queue& q : queues())
                rates.push_back(rate_of(q));
        });
        set_weights(detail::weights_from(state_->gather(rates)));
    }

    std::shared_ptr<detail::group_state> state_;
};

} // namespace ndsafe

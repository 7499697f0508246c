#pragma once

#include <ndsafe.hpp>
#include <support/device.hpp>
#include <support/random.hpp>

#include <doctest/doctest.h>

#include <cstdio>
#include <map>
#include <string>
#include <vector>

// Which variants of kernels have been run. The schedules say what there is to reach, so a new trait joins by itself.

namespace differential {

/// A queue with no kernels yet, with either schedule. With one compute unit, small ranges get the kernels for large
/// ones.
inline ndsafe::queue fresh_queue(support::random_source& random) {
    ndsafe::device_limits limits = support::queue().limits();
    limits.is_cpu = random.one_in(2);
    limits.compute_units = random.one_of({1, 1, 1, 4});
    if (random.one_in(12)) limits.max_group_size = random.one_of({1, 12, 33, 64});
    if (random.one_in(12)) limits.max_groups[0] = limits.max_groups[1] = limits.max_groups[2] = 7;
    return support::queue().restricted_to(limits);
}

/// The traits of the variants that a queue has run, or else of all that it has generated.
inline std::vector<std::string> traits_on(const ndsafe::queue& q, bool has_run) {
    std::vector<std::string> names;
    const ndsafe::detail::submission work{q};
    ndsafe::detail::kernel_cache::of(work, q).for_each_variant([&](const auto& kernel, const auto& traits) {
        for (const auto& [name, holds] : traits)
            if (holds && (kernel.is_built() || !has_run)) names.emplace_back(name);
    });
    return names;
}

class coverage {
public:
    void expect(const ndsafe::detail::codegen::schedule& plan) {
        for (const auto& trait : plan.all_traits())
            runs_[trait.name] = 0;
        if (!support::queue().stream().features.quirks.vectorises_across_items) runs_.erase("items spread over a CPU");
    }

    void note(const std::vector<std::string>& traits) {
        for (const std::string& name : traits)
            if (runs_.contains(name)) ++runs_[name];
    }

    bool lacks(const std::string& trait) const { return runs_.contains(trait) && runs_.at(trait) == 0; }

    bool is_complete() const {
        return std::none_of(runs_.begin(), runs_.end(), [](const auto& entry) { return entry.second == 0; });
    }

    /// Calls `compare`, which returns the queue that it used, `wanted` times, and up to `extra` more while a trait is
    /// lacking. Then it reports.
    template <class Compare>
    void pursue(const char* subject, ndsafe::index_t wanted, ndsafe::index_t extra, Compare compare) {
        ndsafe::index_t runs = 0;
        for (; (runs < wanted || !is_complete()) && runs < wanted + extra; ++runs)
            note(traits_on(compare(), true));
        std::printf("%lld %s, with these variants:\n", static_cast<long long>(runs), subject);
        report();
    }

    void report() const {
        for (const auto& [name, count] : runs_) {
            std::printf("%5d  %s\n", count, name.c_str());
            if (count == 0) FAIL_CHECK("never reached: " << name);
        }
    }

private:
    std::map<std::string, int> runs_;
};

} // namespace differential

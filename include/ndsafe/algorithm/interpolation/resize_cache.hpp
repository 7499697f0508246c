#pragma once

#include <ndsafe/algorithm/interpolation/axis_map.hpp>
#include <ndsafe/algorithm/interpolation/weight_tables.hpp>
#include <ndsafe/kernels/resize/plan.hpp>
#include <ndsafe/kernels/resize/tuning.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/runtime/queue/submission.hpp>

#include <cstddef>
#include <list>
#include <vector>

namespace ndsafe::detail {

/// The resize kernels that a queue has built, and the tables that it used last. A submission guards it.
class resize_cache {
public:
    struct built_kernel {
        resize_variant variant;
        compute::kernel native;
        index_t max_group_size;
    };

    const built_kernel& kernel_for(const submission& work, const queue& q, const resize_variant& variant,
                                   const resize_policy& policy) {
        for (const built_kernel& known : kernels_)
            if (known.variant == variant) return known;
        const compute::kernel built =
            create_kernel(work.build(resize_source(variant, policy), resize_options(variant, policy)), "resize");
        return kernels_.emplace_front(built_kernel{variant, built, kernel_group_limit(built.get(), q)});
    }

    cl_mem tables_for(const queue& q, const table_request& request) {
        for (auto found = tables_.begin(); found != tables_.end(); ++found) {
            if (found->request != request) continue;
            tables_.splice(tables_.begin(), tables_, found);
            return found->buffer.get();
        }
        // Unlike an upload, this does not wait for the queue.
        std::vector<std::byte> bytes = tabulate(request);
        tables_.push_front({request, q.stream().constant_buffer(bytes.data(), std::ssize(bytes))});
        table_bytes_ += std::ssize(bytes);
        while (table_bytes_ > most_bytes || std::ssize(tables_) > most_tables) {
            table_bytes_ -= table_bytes(tables_.back().request);
            tables_.pop_back();
        }
        return tables_.front().buffer.get();
    }

private:
    static constexpr index_t most_bytes = 8 << 20; // of all the tables together
    static constexpr index_t most_tables = 32;     // the levels of an image pyramid, down and up
    static_assert(tuning::resize_table_bytes <= most_bytes, "the newest tables must stay");

    struct device_tables {
        table_request request;
        compute::buffer buffer;
    };

    std::list<built_kernel> kernels_;
    std::list<device_tables> tables_; // the last used first
    index_t table_bytes_ = 0;
};

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/algorithm/interpolation/weight_tables.hpp>
#include <ndsafe/kernels/resize/tuning.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>
#include <ndsafe/runtime/memory/storage.hpp>
#include <ndsafe/runtime/queue/queue.hpp>

#include <cstddef>
#include <list>
#include <memory>
#include <vector>

namespace ndsafe::detail {

/// The weight tables that a queue used last. A submission guards it.
class resize_cache {
public:
    /// The result lasts until the next call.
    storage& tables_for(const queue& q, const table_request& request) {
        for (auto found = tables_.begin(); found != tables_.end(); ++found) {
            if (found->request != request) continue;
            tables_.splice(tables_.begin(), tables_, found);
            return *found->memory;
        }
        std::vector<std::byte> bytes = tabulate(request);
        tables_.push_front({request, constant_storage(q, bytes.data(), std::ssize(bytes))});
        table_bytes_ += std::ssize(bytes);
        while (table_bytes_ > most_bytes || std::ssize(tables_) > most_tables) {
            table_bytes_ -= table_bytes(tables_.back().request);
            tables_.pop_back();
        }
        return *tables_.front().memory;
    }

private:
    static constexpr index_t most_bytes = 8 << 20; // of all the tables together
    static constexpr index_t most_tables = 32;     // the levels of an image pyramid, down and up
    static_assert(tuning::resize_table_bytes <= most_bytes, "the newest tables must stay");

    struct device_tables {
        table_request request;
        std::shared_ptr<storage> memory;
    };

    std::list<device_tables> tables_; // the last used first
    index_t table_bytes_ = 0;
};

} // namespace ndsafe::detail

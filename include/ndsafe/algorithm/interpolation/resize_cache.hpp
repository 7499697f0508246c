#pragma once

#include <ndsafe/algorithm/interpolation/axis_map.hpp>
#include <ndsafe/algorithm/interpolation/weight_tables.hpp>
#include <ndsafe/codegen/resize/plan.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/runtime/skeleton_kernels.hpp>

#include <cstddef>
#include <list>
#include <vector>

namespace ndsafe::detail {

/// The resize kernels that a queue has built, and the tables that it used last. A submission guards it.
class resize_cache {
public:
    struct table_key {
        resize_request request;
        bool in_double;

        bool operator==(const table_key&) const = default;
    };

    struct device_tables {
        table_key key;
        resize_axis axes[3]{}; // without strides
        index_t bytes = 0;
        compute::buffer buffer{};
    };

    skeleton_kernels<resize_variant, resize_source> kernels;

    const device_tables& tables_for(const queue& q, const table_key& key) {
        for (auto found = tables_.begin(); found != tables_.end(); ++found) {
            if (found->key != key) continue;
            tables_.splice(tables_.begin(), tables_, found);
            return *found;
        }
        table_bytes_ += tables_.emplace_front(tabulate(q, key)).bytes;
        while (table_bytes_ > tuning::resize_cached_bytes || std::ssize(tables_) > tuning::resize_cached_tables) {
            table_bytes_ -= tables_.back().bytes;
            tables_.pop_back();
        }
        return tables_.front();
    }

private:
    static_assert(tuning::resize_table_bytes <= tuning::resize_cached_bytes, "the newest tables must stay");

    static device_tables tabulate(const queue& q, const table_key& key) {
        device_tables tables{key};
        std::vector<std::byte> bytes;
        for (int axis = 0; axis < 3; ++axis) {
            const index_t source_size = key.request.source_extent[axis];
            const axis_table table =
                tabulate_axis(key.request.maps[axis], source_size, key.request.extent[axis], key.request.method);
            tables.axes[axis] = append_axis_table(bytes, table, key.in_double);
            tables.axes[axis].source_size = static_cast<std::int32_t>(source_size);
        }
        // Unlike an upload, this does not wait for the queue.
        tables.bytes = std::ssize(bytes);
        tables.buffer = create_buffer(q.stream().context->native.get(), tables.bytes,
                                      CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes.data());
        return tables;
    }

    std::list<device_tables> tables_; // the last used first
    index_t table_bytes_ = 0;
};

} // namespace ndsafe::detail

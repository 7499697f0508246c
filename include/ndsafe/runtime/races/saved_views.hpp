#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/survey.hpp>
#include <ndsafe/runtime/memory/device_bytes.hpp>
#include <ndsafe/runtime/queue/submission.hpp>

#include <cstddef>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// What the views that a kernel writes held before it ran, so that it can be run again. It is kept on the host, since
/// it is needed only when the device is short of memory.
class saved_views {
public:
    saved_views(submission& work, const queue& q, const survey& found, const operands& all) : queue_{q} {
        for (std::size_t k = 0; k < found.views.size(); ++k) {
            const operand& view = all[k];
            if (!found.views[k].is_written || !view.memory || view.shape.extent.empty()) continue;
            work.use(*view.memory, true);
            const index_t first = view.shape.lowest() * view.of->size, end = (view.shape.highest() + 1) * view.of->size;
            spans_.push_back({view.memory.get(), first, std::string(to_size(end - first), '\0')});
        }
        copy(transfer_way::to_host);
    }

    void restore() { copy(transfer_way::to_device); }

private:
    struct span {
        const storage* memory;
        index_t first;
        std::string bytes;
    };

    void copy(transfer_way way) {
        cl_command_queue commands = queue_.stream().native.get();
        for (span& each : spans_) {
            const device_bytes on_device{commands, *each.memory, each.first};
            auto* const on_host = reinterpret_cast<std::byte*>(each.bytes.data());
            check_status(on_device.copy(way, on_host, 0, std::ssize(each.bytes), nullptr),
                         "the copy of a watched view");
            check_status(clFinish(commands), "clFinish");
        }
    }

    const queue& queue_;
    lean_vector<span> spans_;
};

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END

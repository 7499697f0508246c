#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/runtime/queue/fork.hpp>
#include <ndsafe/runtime/queue/opencl.hpp>
#include <ndsafe/runtime/queue/program_cache.hpp>
#include <ndsafe/runtime/queue/site_table.hpp>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace ndsafe::detail {

class command_stream;
class memory_history;

/// What all the queues and memory of one OpenCL context share.
struct context_state {
    // Intel's driver refuses a context whose handles have all been released, although a queue still uses it.
    NDSAFE_DETAIL_COLD explicit context_state(cl_context context) {
        check_status(clRetainContext(context), "clRetainContext");
        native = compute::context{context, false};
    }

    compute::context native;
    program_cache programs;
    site_table sites;
    std::atomic<index_t> storages = 0; // how many have been made

    std::mutex mutex; // guards the rest
    lean_vector<std::weak_ptr<command_stream>> streams;
    /// Of memory that users can name, by its handle or address, so that all views of it have one history.
    std::map<const void*, std::shared_ptr<memory_history>> histories;
    std::size_t histories_after_pruning = 0;

    /// How many bytes of arrays a device holds.
    index_t& allocated_bytes(cl_device_id device) {
        for (account& each : accounts_)
            if (each.device == device) return each.bytes;
        return accounts_.push_back({device, 0}).bytes;
    }

private:
    struct account {
        cl_device_id device;
        index_t bytes;
    };

    lean_vector<account> accounts_;
};

class context_registry {
public:
    /// It is visible so that shared libraries have one between them, and never destroyed so that static objects may
    /// use it at any time, and no call reaches a driver that has already shut down.
    [[gnu::visibility("default")]] static context_registry& instance() {
        watch_for_forks();
        static auto* const registry = new context_registry;
        return *registry;
    }

    /// The state of a context, which lives as long as a queue or a view uses it.
    std::shared_ptr<context_state> state_of(cl_context context) {
        const std::lock_guard lock{mutex_};
        states_.erase_if([](const std::weak_ptr<context_state>& state) { return state.expired(); });
        for (const std::weak_ptr<context_state>& candidate : states_)
            if (auto state = candidate.lock(); state && state->native.get() == context) return state;
        return remember(context);
    }

    /// The context for the queues that ndsafe makes on a device. It stays, and its programs with it.
    NDSAFE_DETAIL_COLD std::shared_ptr<context_state> default_for(cl_device_id device) {
        const std::lock_guard lock{mutex_};
        for (const auto& [owner, state] : defaults_)
            if (owner.id() == device) return state;
        const auto platform = query<cl_context_properties>(clGetDeviceInfo, device, cl_device_info{CL_DEVICE_PLATFORM});
        const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, platform, 0};
        cl_int status = CL_SUCCESS;
        const compute::context context{clCreateContext(properties, 1, &device, nullptr, nullptr, &status), false};
        check_status(status, "clCreateContext");
        return defaults_.push_back({compute::device{device}, remember(context.get())}).state;
    }

private:
    struct default_context {
        compute::device device;
        std::shared_ptr<context_state> state;
    };

    NDSAFE_DETAIL_COLD std::shared_ptr<context_state> remember(cl_context context) {
        auto state = share_handles(new context_state{context});
        states_.push_back(state);
        return state;
    }

    std::mutex mutex_;
    lean_vector<std::weak_ptr<context_state>> states_;
    lean_vector<default_context> defaults_;
};

} // namespace ndsafe::detail

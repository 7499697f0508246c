#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/runtime/memory/memory_history.hpp>
#include <ndsafe/runtime/queue/fork.hpp>
#include <ndsafe/runtime/queue/queue.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

namespace ndsafe::detail {

enum class storage_kind : std::uint8_t {
    buffer,
    svm,
    host,
    partitioned, // a stand-in, which a device group replaces by its slabs
    deferred,    // a stand-in for memory that is computed when an expression runs
};

/// The memory behind arrays and views. Layouts count their elements from its start.
struct storage {
    storage_kind kind = storage_kind::buffer;
    index_t bytes = 0;
    compute::buffer buffer{};                // null unless it is a buffer with bytes
    std::byte* pointer = nullptr;            // of SVM and host memory
    cl_mem_flags access = CL_MEM_READ_WRITE; // what kernels may do with it

    /// Where it lies: `origin` bytes into the buffer `root`, or, if that is null, at the address `origin`.
    const void* root = nullptr;
    index_t origin = 0;

    std::shared_ptr<context_state> context{};  // null for host memory
    std::shared_ptr<memory_history> history{}; // null if no device can touch it
    index_t serial = 0;                        // no other storage of the context has had this number; 0 if it has none
    std::optional<queue> home{};               // the queue that allocated it, if one did
    std::atomic<bool> is_exposed = false;      // users have its buffer, and may keep that longer than the storage

    bool is_on_host() const { return kind == storage_kind::host; }

    void join_context(std::shared_ptr<context_state> owner) {
        context = std::move(owner);
        serial = ++context->storages;
    }

    /// The largest power of two, up to 128, that the address of its first byte is known to be a multiple of.
    index_t alignment() const {
        const index_t low_bits = origin | 128;
        return low_bits & -low_bits;
    }
};

/// Stands in for the memory of an empty or moved-from array. Every queue accepts it.
inline std::shared_ptr<storage> no_storage() noexcept {
    alignas(storage) static std::byte place[sizeof(storage)]; // never destroyed, as static arrays may outlive it
    static auto* const nothing = new (place) storage{};
    return borrowed(nothing);
}

inline index_t address_of(const void* pointer) {
    return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(pointer));
}

NDSAFE_DETAIL_ENTRY std::shared_ptr<storage> wrap_pointer(storage_kind kind, const void* pointer, index_t bytes) {
    auto memory = share(new storage);
    memory->kind = kind;
    memory->bytes = bytes;
    // The element type of each view says whether it may be written.
    memory->pointer = static_cast<std::byte*>(const_cast<void*>(pointer)); // NOLINT(*-const-cast)
    memory->origin = address_of(pointer);
    return memory;
}

inline std::shared_ptr<storage> wrap_host(const void* pointer, index_t bytes) {
    return wrap_pointer(storage_kind::host, pointer, bytes);
}

NDSAFE_DETAIL_ENTRY std::shared_ptr<storage> wrap_svm(const compute::context& context, const void* pointer,
                                                      index_t bytes) {
    if (bytes == 0) return no_storage();
    if (pointer == nullptr || context.get() == nullptr)
        throw argument_error{text("a view of ", bytes, " bytes cannot be made from a null SVM pointer")};
    auto memory = wrap_pointer(storage_kind::svm, pointer, bytes);
    memory->join_context(context_registry::instance().state_of(context.get()));
    memory->history = shared_history(*memory->context, pointer);
    return memory;
}

template <class Value>
Value buffer_info(cl_mem buffer, cl_mem_info name) {
    return query<Value>(clGetMemObjectInfo, buffer, name);
}

NDSAFE_DETAIL_ENTRY std::shared_ptr<storage> wrap_buffer(const compute::buffer& buffer) {
    if (buffer.get() == nullptr) return no_storage();
    check_not_forked();
    auto memory = share_handles(new storage);
    memory->buffer = buffer;
    memory->bytes = static_cast<index_t>(buffer_info<std::size_t>(buffer.get(), CL_MEM_SIZE));
    const auto access = buffer_info<cl_mem_flags>(buffer.get(), CL_MEM_FLAGS) & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    if (access != 0) memory->access = access;
    auto* const parent = buffer_info<cl_mem>(buffer.get(), CL_MEM_ASSOCIATED_MEMOBJECT);
    cl_mem root = parent != nullptr ? parent : buffer.get();
    memory->root = root;
    memory->origin = static_cast<index_t>(buffer_info<std::size_t>(buffer.get(), CL_MEM_OFFSET));
    memory->join_context(context_registry::instance().state_of(buffer_info<cl_context>(buffer.get(), CL_MEM_CONTEXT)));
    memory->history = shared_history(*memory->context, memory->root);
    if ((buffer_info<cl_mem_flags>(root, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR) != 0) {
        memory->origin += address_of(buffer_info<void*>(root, CL_MEM_HOST_PTR));
        memory->root = nullptr;
    }
    return memory;
}

/// Hands an array's buffer to the user, who may write it on the array's queue, wrap it again, or keep it.
NDSAFE_DETAIL_ENTRY const compute::buffer& expose(storage& memory) {
    check_not_forked();
    if (memory.history && memory.home) {
        if (!memory.is_exposed.exchange(true)) shared_history(*memory.context, memory.root, memory.history);
        memory.history->note_write(memory.home->stream());
    }
    return memory.buffer;
}

/// A queue on which to read device memory that has bytes, when the caller names none.
inline queue queue_for(const storage& memory) {
    check_not_forked();
    if (memory.home) return *memory.home;
    // It is the user's memory, so any queue of its context may have work pending on it that ndsafe has not seen.
    const lean_vector<std::shared_ptr<command_stream>> streams = live_streams(*memory.context);
    for (const std::shared_ptr<command_stream>& stream : streams)
        check_status(clFinish(stream->native.get()), "clFinish");
    if (!streams.empty()) return queue{streams.front()->native};
    const compute::context& context = memory.context->native;
    lean_vector<cl_device_id> devices(query<cl_uint>(clGetContextInfo, context.get(), cl_uint{CL_CONTEXT_NUM_DEVICES}));
    check_status(clGetContextInfo(context.get(), CL_CONTEXT_DEVICES, devices.size() * sizeof(cl_device_id),
                                  devices.data(), nullptr),
                 "clGetContextInfo");
    return queue{create_command_queue(context.get(), devices.front(), 0)};
}

} // namespace ndsafe::detail

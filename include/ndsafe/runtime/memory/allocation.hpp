#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/runtime/memory/buffers.hpp>
#include <ndsafe/runtime/memory/storage.hpp>
#include <ndsafe/runtime/queue/fork.hpp>
#include <ndsafe/runtime/queue/queue.hpp>
#include <ndsafe/runtime/queue/trace.hpp>

#include <algorithm>
#include <bit>
#include <memory>
#include <mutex>
#include <utility>

namespace ndsafe::detail {

inline index_t bytes_of(index_t elements, index_t element_size) {
    index_t bytes = 0;
    if (__builtin_mul_overflow(elements, element_size, &bytes))
        throw limit_error{text(elements, " elements of ", element_size, " bytes are more than 2^63 - 1 bytes")};
    return bytes;
}

/// The device memory that is left beside the live arrays.
inline index_t room_on(const queue& q) {
    context_state& context = *q.stream().context;
    const std::lock_guard lock{context.mutex};
    return q.limits().global_memory - context.allocated_bytes(q.stream().device);
}

/// Storage that a queue allocated. It counts towards the device's memory while it lives.
class allocation {
public:
    /// Its buffer comes from `spares`, one of the queue's pools, and goes back there.
    allocation(const queue& home, index_t bytes, buffer_pool& spares) : spares_{spares} {
        memory.bytes = bytes;
        memory.join_context(home.stream().context);
        memory.home = home;
        if (bytes == 0) return;
        check_size(home, bytes);
        memory.buffer = spares_.take(capacity());
        make_room(home.stream(), room_on(home) - bytes);
        memory.history = share(new memory_history);
        memory.history->note_write(home.stream()); // a spare buffer may have work pending
        if (memory.buffer.get() == nullptr) memory.buffer = create_buffer(memory.context->native.get(), capacity());
        memory.root = memory.buffer.get();
        account(home, bytes);
    }
    allocation(const allocation&) = delete;
    allocation& operator=(const allocation&) = delete;

    ~allocation() {
        if (memory.bytes == 0 || !memory.home) return;
        command_stream& stream = memory.home->stream();
        const bool is_reusable = !memory.is_exposed && memory.history->is_used_only_on(stream);
        const index_t released = is_reusable ? spares_.keep(std::move(memory.buffer), capacity()) : capacity();
        if (released > 0) memory.history->hold_in_backlogs(released);
        const std::lock_guard lock{memory.context->mutex};
        memory.context->allocated_bytes(stream.device) -= memory.bytes;
    }

    storage memory;

private:
    // Atomics on 8 and 16 bits work on the whole word around them, so that word has to exist.
    index_t capacity() const { return round_up(memory.bytes, 16); }

    static void check_size(const queue& home, index_t bytes) {
        if (bytes > home.limits().max_allocation)
            throw limit_error{text("an array of ", bytes, " bytes exceeds the limit of ", home.limits().max_allocation,
                                   " for one allocation on \"", home.name(),
                                   "\"; use smaller arrays, or hold it in slabs as an nd::partitioned")};
    }

    /// Gives up what the queue holds for itself, as far as that would not fit in `room`.
    static void make_room(command_stream& stream, index_t room) {
        if (room < 8 * stream.most_workspace) room -= workspace_within(stream, room - stream.owners.bytes());
        if (stream.owners.bytes() > std::max<index_t>(room, 0)) {
            const std::lock_guard lock{stream.mutex};
            stream.pending_work->hold(stream.owners.bytes());
            stream.owners.release();
        }
        stream.pending_work->before_allocation(room - stream.owners.bytes());
    }

    /// The bytes of spare workspace that the queues of this device keep, once they have given up what exceeds `room`.
    static index_t workspace_within(const command_stream& stream, index_t room) {
        index_t kept = 0;
        for (const std::shared_ptr<command_stream>& each : live_streams(*stream.context)) {
            if (each->device != stream.device) continue;
            if (kept + each->spare_workspace.bytes() > room) each->pending_work->hold(each->spare_workspace.clear());
            kept += each->spare_workspace.bytes();
        }
        return kept;
    }

    // Drivers put off the real allocation until first use, where a failure is obscure or kills the process.
    void account(const queue& home, index_t bytes) const {
        const std::lock_guard lock{memory.context->mutex};
        index_t& in_use = memory.context->allocated_bytes(home.stream().device);
        if (bytes > home.limits().global_memory - in_use)
            throw limit_error{text("an array of ", bytes, " bytes does not fit beside the ", in_use,
                                   " bytes in use on \"", home.name(), "\", which has ", home.limits().global_memory,
                                   "; free some arrays, or work in smaller pieces")};
        in_use += bytes;
    }

    buffer_pool& spares_;
};

NDSAFE_DETAIL_ENTRY std::shared_ptr<storage> make_allocation(const queue& home, index_t bytes, buffer_pool& spares) {
    check_not_forked();
    const auto owner = share_handles(new allocation{home, bytes, spares});
    return {owner, &owner->memory};
}

/// Device memory with unspecified contents.
inline std::shared_ptr<storage> allocate(const queue& home, index_t bytes) {
    auto memory = make_allocation(home, bytes, home.stream().spare_buffers);
    ++home.stream().counters.allocations;
    return memory;
}

NDSAFE_DETAIL_ENTRY std::shared_ptr<storage> allocate_zeroed(const queue& home, index_t bytes) {
    auto memory = allocate(home, bytes);
    enqueue_zero_fill(home.stream().native.get(), memory->buffer.get(), bytes);
    home.stream().pending_work->hold(backlog::command_bytes);
    return memory;
}

/// A copy of `contents` for kernels to read. Unlike an upload, it does not wait for the queue. It does not own the
/// queue either, which may therefore keep it.
inline std::shared_ptr<storage> constant_storage(const queue& q, void* contents, index_t bytes) {
    std::shared_ptr<storage> memory = share(new storage);
    memory->bytes = bytes;
    memory->buffer = q.stream().constant_buffer(contents, bytes);
    memory->join_context(q.stream().context);
    return memory;
}

/// At least `bytes` with unspecified contents, for an algorithm's intermediate results. Small sizes are rounded up so
/// that the queue's spare buffers can serve them, which takes no call to the driver.
inline std::shared_ptr<storage> allocate_scratch(const queue& home, index_t bytes) {
    if (home.stream().is_tracing) trace_scratch(bytes);
    if (bytes > buffer_pool::largest_buffer) return allocate(home, bytes);
    const auto rounded = static_cast<index_t>(std::bit_ceil(to_size(bytes)));
    return make_allocation(home, rounded <= home.limits().max_allocation ? rounded : bytes,
                           home.stream().spare_buffers);
}

/// The same for an algorithm whose scratch is as large as its data. Getting that from the driver on each call would
/// take a good part of the algorithm's time, so the queue keeps the last few, until an allocation needs their room.
inline std::shared_ptr<storage> allocate_workspace(const queue& home, index_t bytes) {
    constexpr index_t step = index_t{2} << 20U; // so that sizes which differ a little share a buffer
    if (bytes <= step) return allocate_scratch(home, bytes);
    if (home.stream().is_tracing) trace_scratch(bytes);
    const bool has_room = bytes <= std::min(home.limits().max_allocation, room_on(home)) - step;
    return make_allocation(home, has_room ? round_up(bytes, step) : bytes, home.stream().spare_workspace);
}

} // namespace ndsafe::detail

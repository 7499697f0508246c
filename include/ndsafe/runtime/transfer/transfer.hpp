#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/runtime/memory/device_bytes.hpp>
#include <ndsafe/runtime/memory/host_elements.hpp>
#include <ndsafe/runtime/queue/submission.hpp>
#include <ndsafe/runtime/transfer/copy_crew.hpp>
#include <ndsafe/runtime/transfer/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <thread>

namespace ndsafe::detail {

NDSAFE_DETAIL_COLD_BEGIN

/// One copy between a host view and adjacent device elements. Each way to run it returns the driver's status, once
/// host memory is free again.
class transfer {
public:
    transfer(transfer_way way, const host_elements& host, const device_bytes& device)
        : way_{way}, host_{host}, device_{device} {}

    /// For devices whose memory is the host's.
    cl_int run_in_place() const {
        std::byte* mapped = nullptr;
        copy_crew crew{chunks_, threads(), [&](index_t chunk) { copy_chunk(chunk, mapped + bytes_before(chunk)); }};
        if (const cl_int status = device_.map(way_, host_.bytes(), mapped); status != CL_SUCCESS) return status;
        crew.release(chunks_);
        crew.await(chunks_);
        return device_.unmap(mapped);
    }

    index_t staging_bytes() const { return bytes_before(tuning::transfer_batches * batch_chunks_); }

    /// For devices across a bus: through a ring of batches in pinned memory.
    cl_int run_through(const pinned_memory& staging) {
        staging_ = staging.data();
        copy_crew crew{chunks_, threads(), [&](index_t chunk) { copy_chunk(chunk, staged(chunk)); }};
        way_ == transfer_way::to_device ? send_batches(crew) : receive_batches(crew);
        for (index_t batch = 0; batch < 2; ++batch)
            await_crossing(batch);
        return status_;
    }

private:
    index_t threads() const {
        const index_t wanted = std::min(host_.bytes() / tuning::transfer_thread_bytes, tuning::transfer_threads);
        return wanted <= 1 ? 1 : std::clamp<index_t>(std::thread::hardware_concurrency(), 1, wanted);
    }

    index_t elements_before(index_t chunk) const { return std::min(chunk * chunk_size_, host_.size()); }
    index_t bytes_before(index_t chunk) const { return elements_before(chunk) * host_.element_size(); }

    std::byte* staged(index_t chunk) const {
        return staging_ + bytes_before(chunk % (tuning::transfer_batches * batch_chunks_));
    }

    void copy_chunk(index_t chunk, std::byte* place) const {
        const index_t first = elements_before(chunk), count = elements_before(chunk + 1) - first;
        way_ == transfer_way::to_device ? host_.pack(first, count, place) : host_.unpack(first, count, place);
    }

    void send_batches(copy_crew& crew) {
        for (index_t batch = 0; batch < batches_ && status_ == CL_SUCCESS; ++batch) {
            crew.release((batch - 1 + tuning::transfer_batches) * batch_chunks_);
            crew.await((batch + 1) * batch_chunks_);
            start_crossing(batch);
            if (batch > 0) await_crossing(batch - 1);
        }
    }

    void receive_batches(copy_crew& crew) {
        start_crossing(0);
        start_crossing(1);
        for (index_t batch = 0; batch < batches_; ++batch) {
            await_crossing(batch);
            if (status_ != CL_SUCCESS) return;
            crew.await((batch + 3 - tuning::transfer_batches) * batch_chunks_); // frees the place of batch + 2
            start_crossing(batch + 2);
            crew.release((batch + 1) * batch_chunks_);
        }
        crew.await(chunks_);
    }

    void start_crossing(index_t batch) {
        if (batch >= batches_) return;
        const index_t chunk = batch * batch_chunks_, first = bytes_before(chunk);
        note(device_.copy(way_, staged(chunk), first, bytes_before(chunk + batch_chunks_) - first,
                          &crossings_[batch % 2].get()));
    }

    void await_crossing(index_t batch) {
        compute::event& crossing = crossings_[batch % 2];
        if (crossing.get() != nullptr) note(clWaitForEvents(1, &crossing.get()));
        crossing = {};
    }

    void note(cl_int status) {
        if (status_ == CL_SUCCESS) status_ = status;
    }

    transfer_way way_;
    host_elements host_;
    device_bytes device_;
    index_t chunk_size_ = std::max<index_t>(tuning::transfer_chunk_bytes / host_.element_size(), 1);
    index_t chunks_ = divide_up(host_.size(), chunk_size_);
    // Even a short transfer gets several batches, so that copying and crossing overlap.
    index_t batch_chunks_ = std::clamp<index_t>(chunks_ / 8, 2, tuning::transfer_batch_chunks);
    index_t batches_ = divide_up(chunks_, batch_chunks_);

    std::byte* staging_ = nullptr;
    compute::event crossings_[2]; // of the batches on the bus
    cl_int status_ = CL_SUCCESS;
};

inline cl_int run_in_chunks(const queue& q, transfer_way way, const host_elements& host, const device_bytes& device) {
    command_stream& stream = q.stream();
    if (const cl_int status = stream.drain(); status != CL_SUCCESS) return status; // or the crew would spin meanwhile
    transfer job{way, host, device};
    if (q.limits().is_cpu || host.element_size() > tuning::transfer_chunk_bytes) return job.run_in_place();

    const std::lock_guard lock{stream.staging_mutex};
    if (!stream.staging || stream.staging->size() < job.staging_bytes()) {
        stream.staging.reset();
        stream.staging =
            std::make_unique<pinned_memory>(stream.native, stream.context->native.get(), job.staging_bytes());
    }
    return job.run_through(*stream.staging);
}

NDSAFE_DETAIL_COLD_END

inline cl_int run_transfer(const queue& q, transfer_way way, const host_elements& host, const device_bytes& device) {
    if (host.contiguous() != nullptr && host.bytes() <= tuning::transfer_direct_bytes)
        return run_to_completion(
            [&](cl_event* done) { return device.copy(way, host.contiguous(), 0, host.bytes(), done); });
    return run_in_chunks(q, way, host, device);
}

NDSAFE_DETAIL_ENTRY void transfer_elements(const queue& q, transfer_way way, const host_elements& host,
                                           const storage& device, const layout& device_shape) {
    submission{q}.use(device, way == transfer_way::to_device ? memory_use::upload : memory_use::download);
    command_stream& stream = q.stream();
    if (way == transfer_way::to_host) stream.raise_faults(); // first, so that a fault leaves host memory as it was
    if (host.size() == 0) return;
    const device_bytes bytes{stream.native.get(), device, device_shape.offset * host.element_size()};
    stream.check_wait(run_transfer(q, way, host, bytes));
    stream.counters.transferred_bytes += host.bytes();
}

/// Copies host elements with any strides, x fastest, to as many adjacent device elements. Host memory is free again on
/// return.
inline void upload(const queue& q, const storage& host, const layout& host_shape, const storage& device,
                   const layout& device_shape, index_t element_size) {
    transfer_elements(q, transfer_way::to_device, {host, host_shape, element_size}, device, device_shape);
}

/// The reverse; here too the source comes first. It is a wait, so it throws this thread's fault.
inline void download(const queue& q, const storage& device, const layout& device_shape, const storage& host,
                     const layout& host_shape, index_t element_size) {
    transfer_elements(q, transfer_way::to_host, {host, host_shape, element_size}, device, device_shape);
}

} // namespace ndsafe::detail

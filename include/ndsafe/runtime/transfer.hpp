#pragma once

#include <ndsafe/runtime/device_bytes.hpp>
#include <ndsafe/runtime/host_elements.hpp>
#include <ndsafe/runtime/submission.hpp>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace ndsafe::detail {

struct transfer_tuning {
    /// Up to here the driver's own copy from pageable memory is as fast as ours, and needs no threads.
    static constexpr index_t direct_bytes = index_t{1} << 20U;
    /// Large enough to hide the cost of its enqueue, small enough for the bus to start early.
    static constexpr index_t piece_bytes = index_t{1} << 20U;
    /// One core copies about 6 GB/s, so it takes this many to keep up with the bus.
    static constexpr index_t most_threads = 12;
    /// Starting a thread costs about as much as copying a tenth of this.
    static constexpr index_t bytes_per_thread = index_t{2} << 20U;
};

inline index_t copying_threads(index_t bytes) {
    const index_t most = std::clamp<index_t>(std::thread::hardware_concurrency(), 1, transfer_tuning::most_threads);
    return std::clamp<index_t>(bytes / transfer_tuning::bytes_per_thread, 1, most);
}

/// One copy between a host view and adjacent device elements, cut into pieces that several threads share.
class transfer {
public:
    transfer(direction way, const host_elements& host, const device_bytes& device)
        : way_{way}, host_{host}, device_{device} {}

    /// Each of these returns the driver's status, once host memory is free again.
    cl_int run_directly() const { return device_.copy(way_, host_.contiguous(), 0, bytes()); }

    /// For devices whose memory is the host's.
    cl_int run_in_place() {
        if (const cl_int status = device_.map(way_, bytes(), memory_); status != CL_SUCCESS) return status;
        share_among_threads(&transfer::copy_pieces_in_place);
        return device_.unmap(memory_);
    }

    /// For devices across a bus. `staging` has room for two pieces for each thread.
    cl_int run_through(const pinned_memory& staging) {
        memory_ = staging.data();
        share_among_threads(&transfer::stage_pieces);
        return status_;
    }

private:
    struct staged_piece {
        std::byte* place;
        index_t first = 0;
        compute::event copied{}; // null unless it is in flight
    };

    index_t bytes() const { return host_.size() * host_.element_size(); }
    index_t piece_size() const { return std::max<index_t>(transfer_tuning::piece_bytes / host_.element_size(), 1); }
    index_t size_of_piece_at(index_t first) const { return std::min(piece_size(), host_.size() - first); }

    bool take_piece(index_t& first) {
        first = next_.fetch_add(piece_size());
        return first < host_.size() && status_ == CL_SUCCESS;
    }

    void share_among_threads(void (transfer::*work)(index_t thread)) {
        std::vector<std::thread> helpers;
        try {
            for (index_t thread = copying_threads(bytes()) - 1; thread > 0; --thread)
                helpers.emplace_back([this, work, thread] { (this->*work)(thread); });
        } catch (
            const std::exception&) { // NOLINT(bugprone-empty-catch): the threads that did start take all the pieces
        }
        (this->*work)(0);
        for (std::thread& helper : helpers)
            helper.join();
    }

    void copy_pieces_in_place(index_t /*thread*/) {
        for (index_t first = 0; take_piece(first);) {
            std::byte* const place = memory_ + first * host_.element_size();
            if (way_ == direction::to_device) host_.pack(first, size_of_piece_at(first), place);
            if (way_ == direction::to_host) host_.unpack(first, size_of_piece_at(first), place);
        }
    }

    // While one of a thread's two pieces crosses the bus, the thread copies the other.
    void stage_pieces(index_t thread) {
        std::byte* const own = memory_ + 2 * thread * transfer_tuning::piece_bytes;
        staged_piece pieces[2] = {{own}, {own + transfer_tuning::piece_bytes}};
        int turn = 0;
        for (; take_piece(pieces[turn].first); turn = 1 - turn) {
            start(pieces[turn]);
            finish(pieces[1 - turn]);
        }
        finish(pieces[1 - turn]);
    }

    void start(staged_piece& piece) {
        const index_t count = size_of_piece_at(piece.first), size = host_.element_size();
        if (way_ == direction::to_device) host_.pack(piece.first, count, piece.place);
        note(device_.copy(way_, piece.place, piece.first * size, count * size, &piece.copied.get()));
    }

    void finish(staged_piece& piece) {
        if (piece.copied.get() == nullptr) return;
        note(clWaitForEvents(1, &piece.copied.get()));
        piece.copied = {};
        if (way_ == direction::to_host && status_ == CL_SUCCESS)
            host_.unpack(piece.first, size_of_piece_at(piece.first), piece.place);
    }

    void note(cl_int status) {
        if (status != CL_SUCCESS) status_ = status;
    }

    direction way_;
    host_elements host_;
    device_bytes device_;
    std::byte* memory_ = nullptr; // mapped or pinned
    std::atomic<index_t> next_ = 0;
    std::atomic<cl_int> status_ = CL_SUCCESS;
};

inline cl_int run_transfer(const queue& q, direction way, const host_elements& host, const device_bytes& device) {
    const index_t bytes = host.size() * host.element_size();
    transfer job{way, host, device};
    if (host.contiguous() != nullptr && bytes <= transfer_tuning::direct_bytes) return job.run_directly();
    if (q.limits().is_cpu || host.element_size() > transfer_tuning::piece_bytes) return job.run_in_place();

    command_stream& stream = q.stream();
    const std::lock_guard lock{stream.staging_mutex};
    const index_t needed = 2 * copying_threads(bytes) * transfer_tuning::piece_bytes;
    if (!stream.staging || stream.staging->size() < needed) {
        stream.staging.reset();
        stream.staging = std::make_unique<pinned_memory>(stream.native, stream.context->native.get(), needed);
    }
    return job.run_through(*stream.staging);
}

inline void transfer_elements(const queue& q, direction way, const host_elements& host, const storage& device,
                              const layout& device_shape) {
    submission{q}.use(device, way == direction::to_device);
    command_stream& stream = q.stream();
    if (way == direction::to_host) stream.raise_faults(); // first, so that a fault leaves host memory as it was
    if (host.size() == 0) return;
    const index_t size = host.element_size();
    stream.check_wait(run_transfer(q, way, host, {stream.native.get(), device, device_shape.offset * size}));
    stream.counters.transferred_bytes += host.size() * size;
}

/// Copies host elements with any strides, x fastest, to as many adjacent device elements. Host memory is free again on
/// return.
inline void upload(const queue& q, const storage& host, const layout& host_shape, const storage& device,
                   const layout& device_shape, index_t element_size) {
    transfer_elements(q, direction::to_device, {host, host_shape, element_size}, device, device_shape);
}

/// The reverse; here too the source comes first. It is a wait, so it throws this thread's fault.
inline void download(const queue& q, const storage& device, const layout& device_shape, const storage& host,
                     const layout& host_shape, index_t element_size) {
    transfer_elements(q, direction::to_host, {host, host_shape, element_size}, device, device_shape);
}

} // namespace ndsafe::detail

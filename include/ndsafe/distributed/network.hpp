#pragma once

#include <ndsafe/core/error.hpp>
#include <ndsafe/core/index.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <span>
#include <string_view>

namespace ndsafe::detail {

/// Bytes on their way to or from another process.
struct message {
    int peer;
    std::span<std::byte> bytes;
};

/// Names a step that all processes take together, so that it shows if they take different ones.
struct collective_step {
    std::string_view name;
    shape_t numbers{};
};

/// A hash of the bytes of a contiguous range, for processes to compare.
template <class Range>
index_t fingerprint(const Range& range) {
    std::uint64_t hash = 0xcbf29ce484222325; // FNV-1a
    for (const std::byte byte : std::as_bytes(std::span{range}))
        hash = (hash ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001b3;
    return static_cast<index_t>(hash);
}

/// What `work` throws, or null.
template <class Work>
std::exception_ptr failure_of(Work work) {
    try {
        work();
    } catch (...) {
        return std::current_exception();
    }
    return nullptr;
}

/// The processes that a device group spans. Every one of them makes each call. This class is a process on its own.
class network {
public:
    network() = default;
    network(const network&) = delete;
    network& operator=(const network&) = delete;
    virtual ~network() = default;

    virtual int rank() const { return 0; }
    virtual int size() const { return 1; }

    /// Throws on every process if any has an error. The other calls come only straight after this has returned.
    virtual void agree(const collective_step& /*step*/, const std::exception_ptr& own_error) {
        if (own_error) std::rethrow_exception(own_error);
    }

    /// Fills `all` with the bytes of each process, in order of rank. Each gives as many.
    virtual void gather(std::span<const std::byte> own, std::span<std::byte> all) {
        std::memcpy(all.data(), own.data(), own.size());
    }

    /// Gives every process the bytes of the message's peer.
    virtual void broadcast(const message& /*from*/) {}

    /// The messages between two processes are matched in order.
    virtual void exchange(std::span<const message> /*sends*/, std::span<const message> /*receives*/) {}
};

} // namespace ndsafe::detail

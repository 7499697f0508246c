#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace ndsafe::detail {

/// Adds a number or an address to a hash. The high bits of the result are the well-mixed ones.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
    return (hash + word) * 0x9e3779b97f4a7c15;
}
inline std::uint64_t mix(std::uint64_t hash, const void* address) {
    return mix(hash, reinterpret_cast<std::uintptr_t>(address));
}

/// A hash table that owns its entries, each of which has a member `Entry* next`. Entries never move, and `find` needs
/// no lock against one thread that adds.
template <class Entry>
class hash_chains {
public:
    hash_chains() = default;
    hash_chains(const hash_chains&) = delete;
    hash_chains& operator=(const hash_chains&) = delete;
    ~hash_chains() { clear(); }

    template <class Matches>
    Entry* find(std::uint64_t hash, Matches matches) const {
        Entry* entry = heads_[hash >> shift].load(std::memory_order_acquire);
        while (entry != nullptr && !matches(*entry))
            entry = entry->next;
        return entry;
    }

    /// Takes over an entry that was made with `new`.
    Entry& add(std::uint64_t hash, Entry* entry) {
        entry->next = heads_[hash >> shift].load(std::memory_order_relaxed);
        heads_[hash >> shift].store(entry, std::memory_order_release);
        ++size_;
        return *entry;
    }

    template <class Visit>
    void for_each(Visit visit) const {
        for (const std::atomic<Entry*>& head : heads_)
            for (const Entry* entry = head.load(std::memory_order_acquire); entry != nullptr; entry = entry->next)
                visit(*entry);
    }

    std::size_t size() const { return size_; }

    void clear() {
        for (std::atomic<Entry*>& head : heads_)
            while (Entry* const first = head.load(std::memory_order_relaxed)) {
                head.store(first->next, std::memory_order_relaxed);
                delete first;
            }
        size_ = 0;
    }

private:
    static constexpr int shift = 56;

    std::atomic<Entry*> heads_[1 << (64 - shift)]{};
    std::size_t size_ = 0;
};

} // namespace ndsafe::detail

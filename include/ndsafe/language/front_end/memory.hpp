#pragma once

#include <cstddef>

// Storage that works in constant evaluation, where standard containers take several times the steps.

namespace ndsafe::detail::front_end {

/// An array whose size is set once. Elements of a trivial type start without a value.
template <class T>
class owned_array {
public:
    constexpr owned_array() = default;
    constexpr explicit owned_array(int count) { allocate(count); }
    owned_array(const owned_array&) = delete;
    owned_array& operator=(const owned_array&) = delete;
    constexpr ~owned_array() { delete[] items_; }

    constexpr T* allocate(int count) { return items_ = new T[static_cast<std::size_t>(count) + 1]; }
    constexpr T& operator[](int position) const { return items_[position]; }

private:
    T* items_ = nullptr;
};

/// Makes objects that stay where they are until the pool dies.
template <class T, int ChunkSize = 8>
class pool {
public:
    constexpr pool() = default;
    pool(const pool&) = delete;
    pool& operator=(const pool&) = delete;
    constexpr ~pool() {
        while (newest_ != nullptr) {
            const chunk* const dead = newest_;
            newest_ = dead->previous;
            delete dead;
        }
    }

    constexpr T* make() {
        if (used_ == ChunkSize) grow();
        return &newest_->items[used_++];
    }

private:
    struct chunk {
        T items[std::size_t{ChunkSize}];
        chunk* previous = nullptr;
    };

    constexpr void grow() {
        auto* const fresh = new chunk;
        fresh->previous = newest_;
        newest_ = fresh;
        used_ = 0;
    }

    chunk* newest_ = nullptr;
    int used_ = ChunkSize;
};

} // namespace ndsafe::detail::front_end

#pragma once

#include <ndsafe/core/layout.hpp>
#include <ndsafe/runtime/memory/layout_operations.hpp>
#include <ndsafe/runtime/memory/storage.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace ndsafe::detail {

/// `Size` is the size of an element if the compiler is to know it, and otherwise 0.
template <std::size_t Size>
void copy_spaced(std::byte* to, index_t to_step, const std::byte* from, index_t from_step, index_t count,
                 index_t size) {
    for (index_t k = 0; k < count; ++k)
        std::memcpy(to + k * to_step, from + k * from_step, Size != 0 ? Size : to_size(size));
}

/// Copies `count` elements of `size` bytes, whose steps are in bytes too.
inline void copy_run(std::byte* to, index_t to_step, const std::byte* from, index_t from_step, index_t count,
                     index_t size) {
    if (to_step == size && from_step == size) return static_cast<void>(std::memcpy(to, from, to_size(count * size)));
    switch (size) {
    case 1: return copy_spaced<1>(to, to_step, from, from_step, count, size);
    case 2: return copy_spaced<2>(to, to_step, from, from_step, count, size);
    case 4: return copy_spaced<4>(to, to_step, from, from_step, count, size);
    case 8: return copy_spaced<8>(to, to_step, from, from_step, count, size);
    default: return copy_spaced<0>(to, to_step, from, from_step, count, size);
    }
}

/// The elements of a host view, numbered with x fastest.
class host_elements {
public:
    host_elements(const storage& memory, const layout& shape, index_t element_size)
        : start_{memory.pointer}, shape_{coalesced(shape)}, element_size_{element_size} {}

    index_t size() const { return shape_.size(); }
    index_t element_size() const { return element_size_; }
    index_t bytes() const { return size() * element_size_; }

    /// Where they start if they are adjacent and in order, and otherwise null.
    std::byte* contiguous() const { return shape_.is_dense() ? start_ + shape_.offset * element_size_ : nullptr; }

    /// Copies `count` of them, from number `first` on, to adjacent places.
    void pack(index_t first, index_t count, std::byte* packed) const {
        for_each_run(first, count, [&](std::byte* run, index_t done, index_t length) {
            copy_run(packed + done * element_size_, element_size_, run, step(), length, element_size_);
        });
    }

    /// The reverse.
    void unpack(index_t first, index_t count, const std::byte* packed) const {
        for_each_run(first, count, [&](std::byte* run, index_t done, index_t length) {
            copy_run(run, step(), packed + done * element_size_, element_size_, length, element_size_);
        });
    }

private:
    index_t step() const { return shape_.stride[0] * element_size_; }

    template <class Visit>
    void for_each_run(index_t first, index_t count, Visit visit) const {
        if (count == 0) return;
        shape_t position = position_numbered(first, shape_.extent);
        for (index_t done = 0; done < count;) {
            const index_t length = std::min(count - done, shape_.extent[0] - position[0]);
            visit(start_ + shape_.offset_of(position) * element_size_, done, length);
            done += length;
            position[0] = 0;
            advance_within(position, shape_.extent, 1);
        }
    }

    std::byte* start_;
    layout shape_;
    index_t element_size_;
};

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/core/layout.hpp>
#include <ndsafe/runtime/memory/storage.hpp>

#include <algorithm>
#include <numeric>

namespace ndsafe::detail {

/// The sums of one multiple of each of the strides of two layouts: k0 * stride0 + k1 * stride1 + ..., each k from 0 to
/// its most.
class stride_sums {
public:
    void add_axes(const layout& shape, index_t element_size) {
        for (int axis = 0; axis < max_rank; ++axis)
            if (shape.extent[axis] > 1 && shape.stride[axis] != 0)
                insert({std::max(shape.stride[axis], -shape.stride[axis]) * element_size, shape.extent[axis] - 1});
    }

    /// Whether any sum is from `low` to `high`.
    bool reach(index_t low, index_t high) {
        merge_terms();
        return reach(count_, low, high);
    }

private:
    struct term {
        index_t stride;
        index_t most;
    };

    void insert(term added) {
        int place = count_++;
        for (; place > 0 && terms_[place - 1].stride > added.stride; --place)
            terms_[place] = terms_[place - 1];
        terms_[place] = added;
    }

    // A stride whose gaps a smaller one fills adds nothing but length to it.
    void merge_terms() {
        int kept = 0;
        for (int k = 0; k < count_; ++k) {
            term* const previous = kept > 0 ? &terms_[kept - 1] : nullptr;
            const index_t ratio = previous != nullptr ? terms_[k].stride / previous->stride : 0;
            if (previous != nullptr && terms_[k].stride % previous->stride == 0 && previous->most >= ratio - 1)
                previous->most += ratio * terms_[k].most;
            else
                terms_[kept++] = terms_[k];
        }
        count_ = kept;
    }

    // Tries each multiple of the largest stride that leaves the smaller ones a chance. For slices that is one or two.
    bool reach(int count, index_t low, index_t high) const { // NOLINT(misc-no-recursion): one level for each term
        if (high < 0) return false;
        if (low <= 0) return true;
        if (count == 0) return false;
        const term& largest = terms_[count - 1];
        index_t divisor = largest.stride, rest = 0;
        for (int k = 0; k < count - 1; ++k) {
            divisor = std::gcd(divisor, terms_[k].stride);
            rest += terms_[k].stride * terms_[k].most;
        }
        if (high / divisor * divisor < low) return false;
        const index_t last = std::min(largest.most, high / largest.stride);
        for (index_t k = divide_up(std::max(low - rest, index_t{0}), largest.stride); k <= last; ++k)
            if (reach(count - 1, low - k * largest.stride, high - k * largest.stride)) return true;
        return false;
    }

    term terms_[2 * max_rank]{}; // smallest stride first
    int count_ = 0;
};

/// Whether any byte of one view is also a byte of the other. It is exact, whatever the two were made from.
inline bool overlaps(const storage& memory_a, const layout& a, index_t element_size_a, const storage& memory_b,
                     const layout& b, index_t element_size_b) {
    if (memory_a.root != memory_b.root || a.size() == 0 || b.size() == 0) return false;
    const index_t start_a = memory_a.origin + a.lowest() * element_size_a;
    if (start_a == memory_b.origin + b.lowest() * element_size_b) return true;
    // Elements of `a` start a sum of its strides above its lowest, and those of `b` a sum of its own below its highest.
    const index_t distance = memory_b.origin + b.highest() * element_size_b - start_a;
    stride_sums sums;
    sums.add_axes(a, element_size_a);
    sums.add_axes(b, element_size_b);
    return sums.reach(distance - (element_size_a - 1), distance + (element_size_b - 1));
}

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/distributed/copy.hpp>
#include <ndsafe/distributed/device_group.hpp>
#include <ndsafe/distributed/slab_storage.hpp>
#include <ndsafe/runtime/memory/view.hpp>

#include <concepts>
#include <memory>
#include <type_traits>
#include <vector>

namespace ndsafe {

/// How many layers beyond its own, on each side, a device may read of a partitioned array.
class halo {
public:
    template <integer Count>
    constexpr explicit halo(Count layers) : layers_{detail::to_index(layers)} {}

    constexpr index_t layers() const { return layers_; }

private:
    index_t layers_;
};

/// An array that is cut along its last axis into slabs: one for each device of a group, by the group's weights, or
/// several where one would be too large to allocate. It serves `launch`, `copy` and `reduce` on that group, and the
/// expressions given to them. It moves but does not copy.
template <element T, int Rank = 1>
    requires(detail::rank_check<Rank>::is_valid && !std::is_const_v<T>)
class partitioned : public detail::strided_elements<T, const T, Rank> {
    using base = detail::strided_elements<T, const T, Rank>;

public:
    /// Filled with zeros.
    partitioned(const device_group& devices, const ndsafe::extent<Rank>& sizes, halo reach = halo{0})
        : base{detail::allocate_slabs(devices.state(), detail::type_of<T>, Rank, sizes.axes(), reach.layers()),
               detail::layout::dense(sizes.axes())} {}

    partitioned(const partitioned&) = delete;
    partitioned& operator=(const partitioned&) = delete;
    partitioned(partitioned&&) noexcept = default;
    partitioned& operator=(partitioned&&) noexcept = default;
    ~partitioned() = default;

    /// Waits, throws any fault, and gives all the elements with x fastest. Under MPI, every rank calls it and gets
    /// them.
    std::vector<T> to_vector() const
        requires(!std::same_as<T, bool>)
    {
        std::vector<T> elements(detail::to_size(this->size()));
        const detail::operand whole = detail::operand_of(view_of(*this));
        if (const detail::slab_storage* array = detail::slabs_of(whole))
            detail::copy_to_every_host(*array->group, {whole}, detail::operand_of(view_of(elements, this->extent())));
        return elements;
    }

private:
    // Only the whole array has slabs.
    using base::as, base::flip, base::layer, base::permute, base::reshape, base::slice, base::step;
};

} // namespace ndsafe

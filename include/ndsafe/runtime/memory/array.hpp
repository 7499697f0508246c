#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>
#include <ndsafe/runtime/memory/view.hpp>
#include <ndsafe/runtime/memory/view_of.hpp>
#include <ndsafe/runtime/queue/queue.hpp>
#include <ndsafe/runtime/transfer/transfer.hpp>

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

// Declared rather than included: each of Boost.Compute's algorithms includes it, and it is slow to compile.
namespace boost::compute {
template <class T>
class buffer_iterator;
} // namespace boost::compute

namespace ndsafe {

namespace detail {

/// Makes an array whose every element is about to be written.
struct uninitialized_t {};
inline constexpr uninitialized_t uninitialized{};

template <class Range, class T>
concept host_range_of = host_range<Range> && std::same_as<std::remove_const_t<host_element<Range>>, T>;

NDSAFE_DETAIL_ENTRY std::shared_ptr<storage> allocate_copy(const queue& home, const shape_t& extent, int rank,
                                                           index_t element_size, const void* elements, index_t count) {
    check_same_size(extent, rank, count);
    auto memory = allocate(home, bytes_of(count, element_size));
    const layout all = layout::dense(extent);
    upload(home, *wrap_host(elements, memory->bytes), all, *memory, all, element_size);
    return memory;
}

} // namespace detail

/// Owns device memory. It moves but does not copy; `nd::evaluate(q, a)` makes a copy.
template <element T, int Rank = 1>
    requires(detail::rank_check<Rank>::is_valid && !std::is_const_v<T>)
class array : public detail::strided_elements<T, const T, Rank> {
    using base = detail::strided_elements<T, const T, Rank>;

public:
    /// Without elements, like an array that has been moved from.
    array() = default;

    /// Filled with zeros.
    array(const queue& home, const ndsafe::extent<Rank>& sizes)
        : array{detail::allocate_zeroed(home, detail::bytes_of(sizes.size(), sizeof(T))), sizes} {}

    /// A copy of a contiguous host range of the same size, x fastest. The range is free again on return.
    template <detail::host_range_of<T> Range>
    array(const queue& home, const ndsafe::extent<Rank>& sizes, const Range& elements)
        : array{detail::allocate_copy(home, sizes.axes(), Rank, sizeof(T), std::ranges::data(elements),
                                      detail::to_index(std::ranges::size(elements))),
                sizes} {}

    template <detail::host_range_of<T> Range>
        requires(Rank == 1)
    array(const queue& home, const Range& elements)
        : array{home, ndsafe::extent<1>{std::ranges::size(elements)}, elements} {}

    array(const queue& home, const ndsafe::extent<Rank>& sizes, detail::uninitialized_t)
        : array{detail::allocate(home, detail::bytes_of(sizes.size(), sizeof(T))), sizes} {}

    array(const array&) = delete;
    array& operator=(const array&) = delete;
    array(array&&) noexcept = default;
    array& operator=(array&&) noexcept = default;
    ~array() = default;

    /// The memory itself, for use on the `native()` of the array's queue. It is null if there are no elements.
    const boost::compute::buffer& buffer() const { return detail::expose(*this->memory()); }

    /// For Boost.Compute's algorithms. They do not raise faults, so call `finish()` on the queue first.
    boost::compute::buffer_iterator<T> begin() const
        requires scalar<T>
    {
        return {buffer(), 0};
    }
    boost::compute::buffer_iterator<T> end() const
        requires scalar<T>
    {
        return {buffer(), detail::to_size(this->size())};
    }

private:
    array(std::shared_ptr<detail::storage> memory, const ndsafe::extent<Rank>& sizes)
        : base{std::move(memory), detail::layout::dense(sizes.axes())} {}
};

template <detail::host_range Range>
array(const queue&, const Range&) -> array<std::remove_const_t<detail::host_element<Range>>, 1>;

template <int Rank, detail::host_range Range>
array(const queue&, const extent<Rank>&, const Range&) -> array<std::remove_const_t<detail::host_element<Range>>, Rank>;

} // namespace ndsafe

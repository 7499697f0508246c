#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>
#include <ndsafe/runtime/memory/storage.hpp>
#include <ndsafe/runtime/memory/view.hpp>

#include <concepts>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

// Declared rather than included: whoever has one of these has included its header.
namespace boost::compute {
template <class T>
class svm_ptr;
} // namespace boost::compute

namespace ndsafe {

namespace detail {

template <class X>
concept array_or_view = requires(const X& x) {
    { x.memory() } -> std::same_as<const std::shared_ptr<storage>&>;
};

/// `boost::compute::vector`, `array` or `mapped_view`.
template <class X>
concept boost_container = element<typename X::value_type> && requires(const X& x) {
    { x.get_buffer() } -> std::same_as<const compute::buffer&>;
    x.size();
};

template <class Range>
using host_element = std::remove_pointer_t<decltype(std::ranges::data(std::declval<Range&>()))>;

/// A contiguous range of elements in host memory.
template <class Range>
concept host_range = !array_or_view<std::remove_cvref_t<Range>> && !boost_container<std::remove_cvref_t<Range>> &&
                     element<host_element<Range>> && requires(Range& range) { std::ranges::size(range); };

/// One whose elements outlive the expression: an lvalue, or a `std::span`.
template <class Range>
concept lasting_host_range = host_range<Range> && std::ranges::borrowed_range<Range>;

template <class Container>
using boost_element = with_constness_of<Container, typename Container::value_type>;

NDSAFE_DETAIL_ENTRY void check_same_size(const shape_t& extent, int rank, index_t size) {
    if (extent.product() != size)
        throw argument_error{text("extent ", join(extent, rank, "x"), " has ", extent.product(),
                                  " elements, but the data has ", size, "; the sizes must agree")};
}

NDSAFE_DETAIL_ENTRY void check_fits(const storage& memory, const shape_t& extent, int rank, const type& elements) {
    const index_t bytes = bytes_of(extent.product(), elements.size);
    if (bytes > memory.bytes)
        throw argument_error{text("extent ", join(extent, rank, "x"), " of ", name_of(elements), " needs ", bytes,
                                  " bytes, but the buffer has ", memory.bytes)};
    check_alignment(memory, elements);
}

template <class T, int Rank>
view<T, Rank> dense_view(std::shared_ptr<storage> memory, const extent<Rank>& sizes) {
    check_fits(*memory, sizes.axes(), Rank, type_of<T>);
    return {std::move(memory), layout::dense(sizes.axes())};
}

} // namespace detail

/// All of an array or a view. That of a const array is read-only.
template <class T, class ConstT, int Rank>
view<T, Rank> view_of(detail::strided_elements<T, ConstT, Rank>& all) {
    return {all.memory(), all.shape()};
}
template <class T, class ConstT, int Rank>
view<ConstT, Rank> view_of(const detail::strided_elements<T, ConstT, Rank>& all) {
    return {all.memory(), all.shape()};
}

/// The start of a Boost.Compute buffer, as elements of type `T`.
template <element T, int Rank>
view<T, Rank> view_of(const boost::compute::buffer& buffer, const extent<Rank>& sizes) {
    return detail::dense_view<T>(detail::wrap_buffer(buffer), sizes);
}

/// The elements of a Boost.Compute vector. If the vector later grows into a new buffer, the view keeps the old one.
template <detail::boost_container Container, int Rank>
view<detail::boost_element<Container>, Rank> view_of(Container& vector, const extent<Rank>& sizes) {
    detail::check_same_size(sizes.axes(), Rank, detail::to_index(vector.size()));
    return view_of<detail::boost_element<Container>>(vector.get_buffer(), sizes);
}
template <detail::boost_container Container>
view<detail::boost_element<Container>, 1> view_of(Container& vector) {
    return view_of(vector, extent<1>{vector.size()});
}

/// Shared virtual memory, coarse- or fine-grained. OpenCL cannot tell how large the allocation is, so `sizes` is taken
/// on trust. Finish the work on it before freeing it.
template <element T, int Rank>
view<T, Rank> view_of(const boost::compute::svm_ptr<T>& pointer, const extent<Rank>& sizes) {
    const index_t bytes = detail::bytes_of(sizes.size(), sizeof(T));
    return detail::dense_view<T>(detail::wrap_svm(pointer.get_context(), pointer.get(), bytes), sizes);
}

/// A contiguous range in host memory, for `nd::copy` and for launches on `nd::host`.
template <detail::lasting_host_range Range, int Rank>
view<detail::host_element<Range>, Rank> view_of(Range&& range, const extent<Rank>& sizes) {
    using element_type = detail::host_element<Range>;
    detail::check_same_size(sizes.axes(), Rank, detail::to_index(std::ranges::size(range)));
    const index_t bytes = detail::bytes_of(sizes.size(), sizeof(element_type));
    return detail::dense_view<element_type>(detail::wrap_host(std::ranges::data(range), bytes), sizes);
}
template <detail::lasting_host_range Range>
view<detail::host_element<Range>, 1> view_of(Range&& range) {
    return view_of(range, extent<1>{std::ranges::size(range)});
}

/// An array, a view, a Boost.Compute vector or a contiguous host range.
template <class X>
concept viewable = requires(std::remove_reference_t<X>& x) { ndsafe::view_of(x); };

/// The view that `view_of` gives for an `X`.
template <viewable X>
using view_type = decltype(ndsafe::view_of(std::declval<std::remove_reference_t<X>&>()));

} // namespace ndsafe

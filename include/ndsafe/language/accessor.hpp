#pragma once

#include <ndsafe/core/layout.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/atomic_reference.hpp>
#include <ndsafe/language/element_access.hpp>

// The parameters through which a kernel sees views. Only a launch makes them; `position` counts the parameters from 0.

namespace ndsafe {

namespace detail {

template <type_kind Kind, class T, int Rank>
struct accessor_description {
    static constexpr type value{.kind = Kind, .element = &type_of<T>, .count = Rank};
};

} // namespace detail

template <element T, int Rank = 1>
    requires detail::rank_check<Rank>::is_valid
struct inout;

/// A view that the kernel only reads.
template <element T, int Rank = 1>
    requires detail::rank_check<Rank>::is_valid
struct in : detail::element_access<const T, Rank> {
    constexpr in(const T* memory, const detail::layout& shape, int position)
        : in::element_access{memory, shape, detail::type_of<in>, position} {}

    /// A helper that only reads can be given a view that the kernel also writes.
    constexpr in(const inout<T, Rank>& writable) : in::element_access{writable} {}
};

template <class T, int Rank>
struct detail::description<in<T, Rank>> : detail::accessor_description<detail::type_kind::in, T, Rank> {};

/// A view that the kernel only writes.
template <element T, int Rank = 1>
    requires detail::rank_check<Rank>::is_valid
struct out : detail::element_access<T, Rank> {
    constexpr out(T* memory, const detail::layout& shape, int position)
        : out::element_access{memory, shape, detail::type_of<out>, position} {}
};

template <class T, int Rank>
struct detail::description<out<T, Rank>> : detail::accessor_description<detail::type_kind::out, T, Rank> {};

/// A view that the kernel reads and writes.
template <element T, int Rank>
    requires detail::rank_check<Rank>::is_valid
struct inout : detail::element_access<T, Rank> {
    constexpr inout(T* memory, const detail::layout& shape, int position)
        : inout::element_access{memory, shape, detail::type_of<inout>, position} {}
};

template <class T, int Rank>
struct detail::description<inout<T, Rank>> : detail::accessor_description<detail::type_kind::inout, T, Rank> {};

/// A view whose elements many items may update at once, as in `a[k].fetch_add(1)`.
template <atomic_element T, int Rank = 1>
    requires detail::rank_check<Rank>::is_valid
struct atomic : detail::element_access<T, Rank, atomic_reference<T>> {
    constexpr atomic(T* memory, const detail::layout& shape, int position)
        : atomic::element_access{memory, shape, detail::type_of<atomic>, position} {}
};

template <class T, int Rank>
struct detail::description<atomic<T, Rank>> : detail::accessor_description<detail::type_kind::atomic, T, Rank> {};

} // namespace ndsafe

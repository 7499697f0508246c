#pragma once

#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/layout.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/atomic_reference.hpp>
#include <ndsafe/language/element_access.hpp>

#include <cstddef>
#include <cstring>
#include <memory>

namespace ndsafe {

namespace detail {

template <index_t... Sizes>
concept valid_tile = sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= grid_rank && ((Sizes > 0) && ...);

/// Zeroed elements on the heap, since a tile that suits a device could overflow a thread's stack.
template <class T>
struct zeroed_elements {
    explicit zeroed_elements(index_t count) : elements{std::make_unique<T[]>(static_cast<std::size_t>(count))} {
        // A device zeroes even the members that have initialisers.
        std::memset(static_cast<void*>(elements.get()), 0, static_cast<std::size_t>(count) * sizeof(T));
    }

    std::unique_ptr<T[]> elements;
};

template <type_kind Kind, class T, class Reference, index_t... Sizes>
class local_memory_tile : zeroed_elements<T>, public element_access<T, sizeof...(Sizes), Reference> {
public:
    static constexpr type described_as{
        .kind = Kind, .element = &type_of<T>, .count = sizeof...(Sizes), .shape = triple::sizes(Sizes...)};

    local_memory_tile()
        : zeroed_elements<T>{described_as.shape.product()},
          local_memory_tile::element_access{this->elements.get(), layout::dense(to_shape(described_as.shape)),
                                            described_as, local_memory_parameter} {}
};

} // namespace detail

/// Local memory that the items of one group share. It starts zeroed, and is declared in group-level code.
template <element T, index_t... Sizes>
    requires detail::valid_tile<Sizes...>
struct shared : detail::local_memory_tile<detail::type_kind::shared, T, T&, Sizes...> {
    shared() = default;
};

/// Local memory that the items of one group may all update in one phase, as in `bins[k].fetch_add(1)`.
template <atomic_element T, index_t... Sizes>
    requires detail::valid_tile<Sizes...>
struct shared_atomic : detail::local_memory_tile<detail::type_kind::shared_atomic, T, atomic_reference<T>, Sizes...> {
    shared_atomic() = default;
};

template <class T, index_t... Sizes>
struct detail::description<shared<T, Sizes...>> {
    static constexpr type value = shared<T, Sizes...>::described_as;
};

template <class T, index_t... Sizes>
struct detail::description<shared_atomic<T, Sizes...>> {
    static constexpr type value = shared_atomic<T, Sizes...>::described_as;
};

} // namespace ndsafe

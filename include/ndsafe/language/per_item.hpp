#pragma once

#include <ndsafe/core/layout.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/group.hpp>
#include <ndsafe/language/item.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>

namespace ndsafe {

/// One value for each item of a group, which the item keeps from one phase to the next.
template <element T>
class per_item {
public:
    template <int Rank>
    explicit per_item(const group<Rank>& owner, const T& first = T{})
        : shape_{detail::layout::dense(owner.extent().axes())},
          values_{std::make_unique<T[]>(static_cast<std::size_t>(shape_.size()))} {
        std::fill_n(values_.get(), shape_.size(), first);
    }

    /// The value of the item that is running the phase.
    template <int Rank>
    T& operator[](const item<Rank>& running) const {
        return values_.get()[shape_.offset_of(running.local().axes())];
    }

private:
    detail::layout shape_;
    std::unique_ptr<T[]> values_;
};

template <class T>
struct detail::description<per_item<T>> {
    static constexpr type value{.kind = type_kind::per_item, .element = &type_of<T>};
};

} // namespace ndsafe

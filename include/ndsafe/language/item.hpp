#pragma once

#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/type.hpp>

namespace ndsafe {

/// One point of a launch's range. It is an `index`, and it is always in range: padding items never run.
template <int Rank>
class item : public index<Rank> {
public:
    /// Launches make items; kernels only receive them.
    constexpr item(const index<Rank>& position, const index<Rank>& local, const ndsafe::extent<Rank>& range)
        : index<Rank>{position}, local_{local}, range_{range} {}

    /// The position within the item's group.
    constexpr index<Rank> local() const { return local_; }

    /// The extent of the whole range, without padding.
    constexpr ndsafe::extent<Rank> extent() const { return range_; }
    constexpr index_t extent(integer auto axis) const { return range_[axis]; }

private:
    index<Rank> local_;
    ndsafe::extent<Rank> range_;
};

template <int Rank>
struct detail::description<item<Rank>> {
    static constexpr type value{.kind = type_kind::item, .count = Rank};
};

} // namespace ndsafe

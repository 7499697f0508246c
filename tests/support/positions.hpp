#pragma once

#include <ndsafe.hpp>

#include <vector>

// Positions of any rank for the host's side of a test, which shares no code with the library.

namespace support {

/// The position that comes `number`-th in an extent, x fastest.
template <int Rank>
ndsafe::index<Rank> position_in(const ndsafe::extent<Rank>& extent, ndsafe::index_t number) {
    ndsafe::detail::shape_t at;
    for (int axis = 0; axis < Rank; number /= extent[axis++])
        at[axis] = number % extent[axis];
    return ndsafe::index<Rank>::from_axes(at);
}

/// The reverse.
template <int Rank>
ndsafe::index_t number_in(const ndsafe::extent<Rank>& extent, const ndsafe::index<Rank>& at) {
    ndsafe::index_t number = 0;
    for (int axis = Rank - 1; axis >= 0; --axis)
        number = number * extent[axis] + at[axis];
    return number;
}

/// What `element` gives for each position, x fastest.
template <class T, int Rank, class Element>
std::vector<T> at_each(const ndsafe::extent<Rank>& extent, Element element) {
    std::vector<T> elements;
    for (ndsafe::index_t number = 0; number < extent.size(); ++number)
        elements.push_back(static_cast<T>(element(position_in(extent, number))));
    return elements;
}

} // namespace support

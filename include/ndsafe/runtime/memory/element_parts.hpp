#pragma once

#include <ndsafe/core/complex.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/layout.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/core/type.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <type_traits>
#include <utility>

// Where the same member or lane of each of a view's elements lies. A layout counts in elements, so the whole must be a
// number of such parts long, and the part must start a number of them into it.

namespace ndsafe::detail {

/// Of a vector, a `std::array` or a complex number.
template <class T>
    requires(type_of<T>.kind == type_kind::vector || type_of<T>.kind == type_kind::array || is_complex(type_of<T>))
using lane_in = typename T::value_type;

/// What the pointers to members lead to from a `T`, one after another.
template <class T, class... Path>
    requires(sizeof...(Path) > 0 && (std::is_member_object_pointer_v<Path> && ...))
using member_in = std::remove_cvref_t<decltype((std::declval<T&>().*....*std::declval<Path>()))>;

/// How many bytes into a `T` that is.
template <class T, class... Path>
index_t member_offset(Path... path) {
    if ((!path || ...)) throw argument_error{"a view of a member cannot be made from a null pointer"};
    const auto whole = std::bit_cast<T>(std::array<std::byte, sizeof(T)>{});
    return reinterpret_cast<const std::byte*>(&(whole.*....*path)) - reinterpret_cast<const std::byte*>(&whole);
}

/// The layout of the part that lies `offset` bytes into each element.
NDSAFE_DETAIL_ENTRY layout member_layout(layout shape, const type& whole, const type& part, index_t offset) {
    if (offset % part.size != 0)
        throw argument_error{text("a view of a member needs it to start at a multiple of its size, but this ",
                                  name_of(part), " of ", part.size, " bytes starts at byte ", offset, " of ",
                                  name_of(whole), "; move it, or view its own members")};
    if (shape.size() == 0) return layout::dense(shape.extent);
    const index_t parts = whole.size / part.size;
    shape.offset = shape.offset * parts + offset / part.size;
    for (index_t& stride : shape.stride.values)
        stride *= parts;
    return shape;
}

/// The same for one lane of elements that consist of nothing but such lanes.
inline layout lane_layout(const layout& shape, const type& whole, const type& lane, index_t which) {
    if (const index_t lanes = whole.size / lane.size; which < 0 || which >= lanes)
        throw argument_error{text("lane ", which, " does not exist in ", name_of(whole), ", which has ", lanes)};
    return member_layout(shape, whole, lane, which * lane.size);
}

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/ir/operand.hpp>

namespace ndsafe::detail {

/// One lane of each of a view's elements, which consist of nothing but such lanes.
inline operand lane_view(operand view, const type& lane, index_t which) {
    const index_t lanes = view.of->size / lane.size;
    view.of = &lane;
    view.shape.offset = view.shape.offset * lanes + which;
    for (index_t& stride : view.shape.stride.values)
        stride *= lanes;
    return view;
}

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/runtime/memory/element_parts.hpp>

namespace ndsafe::detail {

/// One lane of each of a view's elements, which consist of nothing but such lanes.
inline operand lane_view(operand view, const type& lane, index_t which) {
    view.shape = lane_layout(view.shape, *view.of, lane, which);
    view.of = &lane;
    return view;
}

} // namespace ndsafe::detail

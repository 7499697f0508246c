#pragma once

#include <ndsafe/algorithm/expression.hpp>

namespace support {

/// The same elements as a resize, by the kernel that a small chain would use.
template <class T, int Rank>
ndsafe::expression<T, Rank> fused(const ndsafe::expression<T, Rank>& resize) {
    ndsafe::detail::operands parts = resize.parts();
    parts[0].faster = nullptr;
    return ndsafe::expression<T, Rank>{parts};
}

} // namespace support

#pragma once

namespace ndsafe {

struct descending_t {};

/// The order from the greatest to the least. NaN still comes last.
inline constexpr descending_t descending{};

} // namespace ndsafe

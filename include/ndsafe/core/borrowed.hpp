#pragma once

#include <memory>

namespace ndsafe::detail {

/// A pointer that owns nothing, so that copying it touches no reference count. The object must outlive its copies.
template <class T>
std::shared_ptr<T> borrowed(T* object) noexcept {
    return {std::shared_ptr<void>{}, object};
}

} // namespace ndsafe::detail

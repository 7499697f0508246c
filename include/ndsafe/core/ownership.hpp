#pragma once

#include <memory>

namespace ndsafe::detail {

/// A pointer that owns nothing, so that copying it touches no reference count. The object must outlive its copies.
template <class T>
std::shared_ptr<T> borrowed(T* object) noexcept {
    return {std::shared_ptr<void>{}, object};
}

[[gnu::noinline]] inline std::shared_ptr<void> share_erased(void* object, void (*destroy)(void*)) {
    return {object, destroy};
}

/// Takes over an object that was made with `new`. `std::make_shared` would compile some forty functions for each type.
template <class T>
std::shared_ptr<T> share(T* object) {
    return {share_erased(object, [](void* erased) { delete static_cast<T*>(erased); }), object};
}

} // namespace ndsafe::detail

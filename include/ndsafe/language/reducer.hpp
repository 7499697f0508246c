#pragma once

#include <ndsafe/core/type.hpp>

namespace ndsafe {

/// The parameter through which a kernel reduces values as it runs. A launch passes it `nd::reduce_into`.
template <element T>
class reducer {
public:
    using value_type = T;

    /// Launches make reducers; kernels only receive them.
    constexpr reducer(void* total, void (*add)(void*, const T&)) : total_{total}, add_{add} {}

    /// Takes one more value into the result. An item may call it any number of times.
    constexpr void combine(const T& value) const { add_(total_, value); }

private:
    void* total_;
    void (*add_)(void*, const T&);
};

template <class T>
struct detail::description<reducer<T>> {
    static constexpr type value{.kind = type_kind::reducer, .element = &type_of<T>};
};

} // namespace ndsafe

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/core/vec.hpp>
#include <ndsafe/language/combine.hpp>

#include <concepts>

// What a group's sums and scans compute on the host.

namespace ndsafe::detail {

/// Throws for a total that the host has found too large. `what` names it, as a device's fault does.
[[noreturn]] NDSAFE_DETAIL_COLD inline void refuse_total(const char* where, const char* what, const type& result) {
    throw bounds_error{
        text("signed overflow in ", where, ": ", what, " does not fit in ", name_of(lane_type_of(result)))};
}

/// A sum of scalars or vectors, which knows whether that of signed integers has left the range of its type.
template <class T>
class exact_sum {
public:
    constexpr explicit exact_sum(const T& first) : wrapped_{first} {}

    constexpr void add(const T& term) {
        const T next = sum_of(wrapped_, term);
        for (int k = 0; k < lanes; ++k)
            if constexpr (std::signed_integral<decltype(lane(term, k))>)
                wraps_[k] += int{lane(next, k) < lane(wrapped_, k)} - int{lane(term, k) < 0};
        wrapped_ = next;
    }

    /// Throws `bounds_error` if it does not fit.
    constexpr T value(const char* what) const {
        for (const index_t wraps : wraps_)
            if (wraps != 0) refuse_total("a kernel on the host", what, type_of<T>);
        return wrapped_;
    }

private:
    static constexpr int lanes = is_vec<T> ? type_of<T>.count : 1;

    static constexpr auto lane(const T& value, [[maybe_unused]] int k) {
        if constexpr (is_vec<T>)
            return value[k];
        else
            return value;
    }

    T wrapped_;
    index_t wraps_[std::size_t{lanes}]{}; // upwards, less those downwards
};

} // namespace ndsafe::detail

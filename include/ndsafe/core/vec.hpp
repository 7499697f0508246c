#pragma once

#include <ndsafe/core/error.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/text.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <type_traits>

namespace ndsafe {

/// An arithmetic type that devices have: `bool`, the integers of 8 to 64 bits, `float` and `double`.
template <class T>
concept scalar = (std::integral<T> && sizeof(T) <= 8) || std::same_as<T, float> || std::same_as<T, double>;

namespace detail {

template <class T, int N>
struct lane_storage {
    T values[std::size_t{N}];
};
template <class T>
struct lane_storage<T, 2> {
    T x, y;
};
template <class T>
struct lane_storage<T, 3> {
    T x, y, z;
};
template <class T>
struct lane_storage<T, 4> {
    T x, y, z, w;
};

/// A scalar that may stand for every lane of a vector of `Lane`: a fraction would be lost in an integer lane.
template <class T, class Lane>
concept lane_operand = scalar<T> && (std::floating_point<Lane> || std::integral<T>);

} // namespace detail

/// `N` lanes of `T` with lane-wise arithmetic. It is aligned like OpenCL's vectors, except that three lanes are packed.
template <scalar T, int N>
    requires(!std::same_as<T, bool> && (N == 2 || N == 3 || N == 4 || N == 8 || N == 16))
struct alignas(sizeof(T) * (N == 3 ? 1 : std::size_t{N})) vec : detail::lane_storage<T, N> {
    using value_type = T;
    static constexpr int lanes = N;

    vec() = default;

    /// One value for each lane.
    template <scalar... Values>
        requires(sizeof...(Values) == N)
    constexpr vec(Values... values) : detail::lane_storage<T, N>{} {
        int k = 0;
        (((*this)[k++] = static_cast<T>(values)), ...);
    }

    /// The same value in every lane.
    template <detail::lane_operand<T> Value>
    constexpr explicit vec(Value value) : detail::lane_storage<T, N>{} {
        for (int k = 0; k < N; ++k)
            (*this)[k] = static_cast<T>(value);
    }

    /// Converts each lane as `static_cast` does.
    template <class Other>
    constexpr explicit vec(const vec<Other, N>& other) : detail::lane_storage<T, N>{} {
        for (int k = 0; k < N; ++k)
            (*this)[k] = static_cast<T>(other[k]);
    }

    template <integer Index>
    constexpr T& operator[](Index k) {
        return lane(*this, static_cast<index_t>(k));
    }
    template <integer Index>
    constexpr const T& operator[](Index k) const {
        return lane(*this, static_cast<index_t>(k));
    }

    friend constexpr bool operator==(const vec& a, const vec& b) {
        for (int k = 0; k < N; ++k)
            if (a[k] != b[k]) return false;
        return true;
    }

    friend constexpr vec operator-(const vec& a) {
        vec result{};
        for (int k = 0; k < N; ++k)
            result[k] = static_cast<T>(-a[k]);
        return result;
    }

#define NDSAFE_DETAIL_LANE_WISE(op)                                                                                    \
    friend constexpr vec operator op(const vec& a, const vec& b) {                                                     \
        vec result{};                                                                                                  \
        for (int k = 0; k < N; ++k)                                                                                    \
            result[k] = static_cast<T>(a[k] op b[k]);                                                                  \
        return result;                                                                                                 \
    }                                                                                                                  \
    friend constexpr vec operator op(const vec& a, detail::lane_operand<T> auto b) { return a op vec(b); }             \
    friend constexpr vec operator op(detail::lane_operand<T> auto a, const vec& b) { return vec(a) op b; }             \
    constexpr vec& operator op##=(const vec& b) { return *this = *this op b; }                                         \
    constexpr vec& operator op##=(detail::lane_operand<T> auto b) { return *this = *this op b; }

    NDSAFE_DETAIL_LANE_WISE(+)
    NDSAFE_DETAIL_LANE_WISE(-)
    NDSAFE_DETAIL_LANE_WISE(*)
    NDSAFE_DETAIL_LANE_WISE(/)
#undef NDSAFE_DETAIL_LANE_WISE

    friend std::ostream& operator<<(std::ostream& out, const vec& v) {
        for (int k = 0; k < N; ++k)
            out << (k == 0 ? "(" : ", ") << +v[k];
        return out << ')';
    }

private:
    template <class Self>
    static constexpr auto& lane(Self& self, index_t k) {
        if (k < 0 || k >= N) throw bounds_error{detail::text("lane ", k, " does not exist in a vector of ", N)};
        if constexpr (N > 4) {
            return self.values[k];
        } else {
            if constexpr (N > 3)
                if (k == 3) return self.w;
            if constexpr (N > 2)
                if (k == 2) return self.z;
            return k == 1 ? self.y : self.x;
        }
    }
};

namespace detail {

template <class T>
inline constexpr bool is_vec = false;
template <class T, int N>
inline constexpr bool is_vec<vec<T, N>> = true;

} // namespace detail

#define NDSAFE_DETAIL_VECTOR_NAMES(name, Lane)                                                                         \
    using name##2 = vec<Lane, 2>;                                                                                      \
    using name##3 = vec<Lane, 3>;                                                                                      \
    using name##4 = vec<Lane, 4>;                                                                                      \
    using name##8 = vec<Lane, 8>;                                                                                      \
    using name##16 = vec<Lane, 16>;

NDSAFE_DETAIL_VECTOR_NAMES(char, std::int8_t)
NDSAFE_DETAIL_VECTOR_NAMES(uchar, std::uint8_t)
NDSAFE_DETAIL_VECTOR_NAMES(short, std::int16_t)
NDSAFE_DETAIL_VECTOR_NAMES(ushort, std::uint16_t)
NDSAFE_DETAIL_VECTOR_NAMES(int, std::int32_t)
NDSAFE_DETAIL_VECTOR_NAMES(uint, std::uint32_t)
NDSAFE_DETAIL_VECTOR_NAMES(long, std::int64_t)
NDSAFE_DETAIL_VECTOR_NAMES(ulong, std::uint64_t)
NDSAFE_DETAIL_VECTOR_NAMES(float, float)
NDSAFE_DETAIL_VECTOR_NAMES(double, double)
#undef NDSAFE_DETAIL_VECTOR_NAMES

} // namespace ndsafe

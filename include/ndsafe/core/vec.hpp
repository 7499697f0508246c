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

class half;

namespace refused {
template <class A, class B>
struct lanes_differ_so_convert_the_vector_first;
} // namespace refused

namespace detail {

/// What arithmetic takes.
template <class T>
concept number = scalar<T> || std::same_as<T, half>;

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
concept lane_operand = number<T> && (std::floating_point<Lane> || std::integral<T>);

/// Vectors with these lanes combine with each other, and convert to each other without a cast.
template <class A, class B>
concept compatible_lanes = std::same_as<A, B> || (std::integral<A> && std::integral<B>);

/// The type in which a lane is computed with `Other`: that of C++, except that floating lanes keep their own.
template <class Lane, class Other = Lane>
using computed_lane = std::conditional_t<std::floating_point<Lane>, Lane, decltype(Lane{} + Other{})>;

} // namespace detail

// NOLINTBEGIN(bugprone-signed-char-misuse): a lane of std::int8_t is a number, and not a character

/// `N` lanes of `T` with lane-wise arithmetic, in which integer lanes promote and convert back as scalars do.
/// It is aligned like OpenCL's vectors, except that three lanes are packed.
template <scalar T, int N>
    requires(!std::same_as<T, bool> && (N == 2 || N == 3 || N == 4 || N == 8 || N == 16))
struct alignas(sizeof(T) * (N == 3 ? 1 : std::size_t{N})) vec : detail::lane_storage<T, N> {
    using value_type = T;
    static constexpr int lanes = N;

    vec() = default;

    /// One value for each lane.
    template <detail::number... Values>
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

    /// Converts each lane as `static_cast` does. From integers to integers it needs no cast.
    template <class Other>
    constexpr explicit(!detail::compatible_lanes<T, Other>) vec(const vec<Other, N>& other)
        : detail::lane_storage<T, N>{} {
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

#define NDSAFE_DETAIL_UPDATE(op)                                                                                       \
    template <detail::compatible_lanes<T> Other = T>                                                                   \
    constexpr vec& operator op##=(const vec<Other, N>& b) {                                                            \
        return *this = *this op b;                                                                                     \
    }                                                                                                                  \
    constexpr vec& operator op##=(detail::lane_operand<T> auto b) { return *this = *this op b; }

    NDSAFE_DETAIL_UPDATE(+)
    NDSAFE_DETAIL_UPDATE(-)
    NDSAFE_DETAIL_UPDATE(*)
    NDSAFE_DETAIL_UPDATE(/)
    NDSAFE_DETAIL_UPDATE(%)
    NDSAFE_DETAIL_UPDATE(&)
    NDSAFE_DETAIL_UPDATE(|)
    NDSAFE_DETAIL_UPDATE(^)
    NDSAFE_DETAIL_UPDATE(<<)
    NDSAFE_DETAIL_UPDATE(>>)
#undef NDSAFE_DETAIL_UPDATE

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

template <class A, detail::compatible_lanes<A> B, int N>
constexpr bool operator==(const vec<A, N>& a, const vec<B, N>& b) {
    using lane = detail::computed_lane<A, B>;
    for (int k = 0; k < N; ++k)
        if (static_cast<lane>(a[k]) != static_cast<lane>(b[k])) return false;
    return true;
}

template <class T, int N>
constexpr vec<detail::computed_lane<T>, N> operator-(const vec<T, N>& a) {
    vec<detail::computed_lane<T>, N> result{};
    for (int k = 0; k < N; ++k)
        result[k] = -a[k];
    return result;
}

template <std::integral T, int N>
constexpr vec<detail::computed_lane<T>, N> operator~(const vec<T, N>& a) {
    return a ^ static_cast<detail::computed_lane<T>>(-1);
}

#define NDSAFE_DETAIL_LANE_WISE(op, Lane)                                                                              \
    template <Lane A, detail::compatible_lanes<A> B, int N>                                                            \
    constexpr vec<detail::computed_lane<A, B>, N> operator op(const vec<A, N>& a, const vec<B, N>& b) {                \
        using lane = detail::computed_lane<A, B>;                                                                      \
        vec<lane, N> result{};                                                                                         \
        for (int k = 0; k < N; ++k)                                                                                    \
            result[k] = static_cast<lane>(a[k]) op static_cast<lane>(b[k]);                                            \
        return result;                                                                                                 \
    }                                                                                                                  \
    template <Lane T, detail::lane_operand<T> Value, int N>                                                            \
    constexpr vec<detail::computed_lane<T, Value>, N> operator op(const vec<T, N>& a, Value b) {                       \
        return a op vec<detail::computed_lane<T, Value>, N>(b);                                                        \
    }                                                                                                                  \
    template <Lane T, detail::lane_operand<T> Value, int N>                                                            \
    constexpr vec<detail::computed_lane<T, Value>, N> operator op(Value a, const vec<T, N>& b) {                       \
        return vec<detail::computed_lane<T, Value>, N>(a) op b;                                                        \
    }

NDSAFE_DETAIL_LANE_WISE(+, class)
NDSAFE_DETAIL_LANE_WISE(-, class)
NDSAFE_DETAIL_LANE_WISE(*, class)
NDSAFE_DETAIL_LANE_WISE(/, class)
NDSAFE_DETAIL_LANE_WISE(%, std::integral)
NDSAFE_DETAIL_LANE_WISE(&, std::integral)
NDSAFE_DETAIL_LANE_WISE(|, std::integral)
NDSAFE_DETAIL_LANE_WISE(^, std::integral)
#undef NDSAFE_DETAIL_LANE_WISE

namespace detail {

/// Whether arithmetic is refused because a vector's lanes do not suit the other operand.
template <class Vector, class Other>
inline constexpr bool mismatched_lanes = false;
template <class T, int N, number Value>
inline constexpr bool mismatched_lanes<vec<T, N>, Value> = !lane_operand<Value, T>;
template <class A, class B, int N>
inline constexpr bool mismatched_lanes<vec<A, N>, vec<B, N>> = !compatible_lanes<A, B>;

} // namespace detail

// Nothing can call these, as their result is incomplete. Its name gives the cause, where a compiler would otherwise
// list every operator that it has tried.
#define NDSAFE_DETAIL_MISMATCH(op)                                                                                     \
    template <class A, class B>                                                                                        \
        requires detail::mismatched_lanes<A, B> || detail::mismatched_lanes<B, A>                                      \
    refused::lanes_differ_so_convert_the_vector_first<A, B> operator op(const A&, const B&);

NDSAFE_DETAIL_MISMATCH(+)
NDSAFE_DETAIL_MISMATCH(-)
NDSAFE_DETAIL_MISMATCH(*)
NDSAFE_DETAIL_MISMATCH(/)
#undef NDSAFE_DETAIL_MISMATCH

// The count of a shift has no say in the type of the result.
#define NDSAFE_DETAIL_SHIFT(op)                                                                                        \
    template <std::integral T, std::integral Count, int N>                                                             \
    constexpr vec<detail::computed_lane<T>, N> operator op(const vec<T, N>& a, const vec<Count, N>& count) {           \
        vec<detail::computed_lane<T>, N> result{};                                                                     \
        for (int k = 0; k < N; ++k)                                                                                    \
            result[k] = a[k] op count[k];                                                                              \
        return result;                                                                                                 \
    }                                                                                                                  \
    template <std::integral T, std::integral Count, int N>                                                             \
    constexpr vec<detail::computed_lane<T>, N> operator op(const vec<T, N>& a, Count count) {                          \
        return a op vec<detail::computed_lane<Count>, N>(count);                                                       \
    }                                                                                                                  \
    template <std::integral T, std::integral Count, int N>                                                             \
    constexpr vec<detail::computed_lane<T>, N> operator op(T a, const vec<Count, N>& count) {                          \
        return vec<detail::computed_lane<T>, N>(a) op count;                                                           \
    }

NDSAFE_DETAIL_SHIFT(<<)
NDSAFE_DETAIL_SHIFT(>>)
#undef NDSAFE_DETAIL_SHIFT

// NOLINTEND(bugprone-signed-char-misuse)

namespace detail {

template <class T>
inline constexpr bool is_vec = false;
template <class T, int N>
inline constexpr bool is_vec<vec<T, N>> = true;

/// Two vectors, of which one converts to the other without a cast.
template <class From, class To>
concept compatible_vectors = is_vec<From> && is_vec<To> && std::convertible_to<From, To>;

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

#pragma once

#include <cstddef>
#include <initializer_list>
#include <new>
#include <utility>

namespace ndsafe::detail {

/// The part of `std::vector` that the library needs. Every file that launches a kernel compiles some thirty kinds of
/// these, and each kind of `std::vector` brings about eighty functions where this brings a dozen.
///
/// Moving a `T` must not throw.
template <class T>
class lean_vector {
public:
    using value_type = T;

    lean_vector() = default;
    explicit lean_vector(std::size_t count) : lean_vector() { resize(count); }
    lean_vector(std::size_t count, const T& item) : lean_vector() { resize(count, item); }
    lean_vector(const T* first, const T* last) : lean_vector() { append(first, last); }
    lean_vector(std::initializer_list<T> items) : lean_vector(items.begin(), items.end()) {}
    lean_vector(const lean_vector& other) : lean_vector(other.first_, other.end_) {}
    lean_vector(lean_vector&& other) noexcept : first_{other.first_}, end_{other.end_}, limit_{other.limit_} {
        other.first_ = other.end_ = other.limit_ = nullptr;
    }

    lean_vector& operator=(lean_vector other) noexcept {
        std::swap(first_, other.first_);
        std::swap(end_, other.end_);
        std::swap(limit_, other.limit_);
        return *this;
    }

    [[gnu::noinline]] ~lean_vector() {
        clear();
        ::operator delete(first_);
    }

    std::size_t size() const { return static_cast<std::size_t>(end_ - first_); }
    bool empty() const { return end_ == first_; }

    T* data() { return first_; }
    T* begin() { return first_; }
    T* end() { return end_; }
    T& front() { return *first_; }
    T& back() { return end_[-1]; }
    T& operator[](std::size_t position) { return first_[position]; }

    const T* data() const { return first_; }
    const T* begin() const { return first_; }
    const T* end() const { return end_; }
    const T& front() const { return *first_; }
    const T& back() const { return end_[-1]; }
    const T& operator[](std::size_t position) const { return first_[position]; }

    void reserve(std::size_t count) {
        if (count > static_cast<std::size_t>(limit_ - first_)) grow(count);
    }

    T& push_back(T item) {
        if (end_ == limit_) grow(size() + 1);
        new (end_) T(static_cast<T&&>(item));
        return *end_++;
    }

    /// Only the members that have initialisers get a value, as clearing a large item first costs more than the rest.
    T& push_default() {
        if (end_ == limit_) grow(size() + 1);
        new (end_) T;
        return *end_++;
    }

    /// The items must not be this vector's own.
    [[gnu::noinline]] void append(const T* first, const T* last) {
        reserve(size() + static_cast<std::size_t>(last - first));
        for (; first != last; ++first, ++end_)
            new (end_) T(*first);
    }

    /// The items must not be this vector's own.
    void insert(const T* place, const T* first, const T* last) {
        const lean_vector rest(place, end_);
        while (end_ != place)
            pop_back();
        append(first, last);
        append(rest.first_, rest.end_);
    }
    void insert(const T* place, T item) { insert(place, &item, &item + 1); }

    void resize(std::size_t count) {
        reserve(count);
        while (size() > count)
            pop_back();
        for (; size() < count; ++end_)
            new (end_) T{};
    }

    void resize(std::size_t count, T item) {
        while (size() > count)
            pop_back();
        while (size() < count)
            push_back(item);
    }

    void assign(std::size_t count, const T& item) { *this = lean_vector(count, item); }

    void pop_back() { (--end_)->~T(); }

    void clear() {
        while (end_ != first_)
            pop_back();
    }

    /// Keeps the order of the rest.
    template <class Predicate>
    void erase_if(Predicate is_unwanted) {
        T* kept = first_;
        for (T* item = first_; item != end_; ++item) {
            if (is_unwanted(*item)) continue;
            if (kept != item) *kept = static_cast<T&&>(*item);
            ++kept;
        }
        while (end_ != kept)
            pop_back();
    }

private:
    [[gnu::noinline]] void grow(std::size_t least) {
        static_assert(alignof(T) <= __STDCPP_DEFAULT_NEW_ALIGNMENT__);
        const std::size_t count = size(), capacity = least > 2 * count ? least : 2 * count;
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the items may be pointers
        T* const moved = static_cast<T*>(::operator new(capacity * sizeof(T)));
        for (std::size_t k = 0; k < count; ++k)
            new (moved + k) T(static_cast<T&&>(first_[k]));
        clear();
        ::operator delete(first_);
        first_ = moved;
        end_ = moved + count;
        limit_ = moved + capacity;
    }

    T* first_ = nullptr;
    T* end_ = nullptr;
    T* limit_ = nullptr;
};

} // namespace ndsafe::detail

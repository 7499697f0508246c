#pragma once

#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/layout.hpp>
#include <ndsafe/core/refused.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/runtime/memory/element_parts.hpp>
#include <ndsafe/runtime/memory/layout_operations.hpp>
#include <ndsafe/runtime/memory/storage.hpp>
#include <ndsafe/runtime/transfer/read_back.hpp>

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace ndsafe {

template <element T, int Rank = 1>
    requires detail::rank_check<Rank>::is_valid
class view;

namespace refused {

template <class Axis, class Rank>
struct layer_needs_an_axis_to_drop_and_one_to_keep;

} // namespace refused

namespace detail {

template <class T>
struct lane_of {
    using type = T;
};
template <class T, int N>
struct lane_of<vec<T, N>> {
    using type = T;
};

/// `U` and `T` are one scalar type, or vectors of it.
template <class U, class T>
concept regroups =
    element<U> &&
    std::same_as<typename lane_of<std::remove_const_t<U>>::type, typename lane_of<std::remove_const_t<T>>::type>;

template <class T, class U>
using with_constness_of = std::conditional_t<std::is_const_v<T>, const U, U>;

inline void check_alignment(const storage& memory, const type& elements) {
    if (memory.bytes > 0 && memory.origin % elements.alignment != 0)
        throw argument_error{text("memory for ", name_of(elements), " must be aligned to ", elements.alignment,
                                  " bytes, but this is aligned to ", memory.alignment())};
}

/// All that arrays and views have in common. The views made from a const one have elements of type `ConstT`.
template <class T, class ConstT, int Rank>
class strided_elements {
    static constexpr int layer_rank = Rank > 1 ? Rank - 1 : 1;

public:
    using value_type = std::remove_const_t<T>;
    static constexpr int rank = Rank;

    ndsafe::extent<Rank> extent() const { return ndsafe::extent<Rank>::from_axes(shape_.extent); }
    index_t extent(int axis) const { return extent()[axis]; }

    /// The number of elements.
    index_t size() const { return shape_.size(); }

    /// The box of `sizes` whose first element is at `origin`.
    view<T, Rank> slice(const index<Rank>& origin, const ndsafe::extent<Rank>& sizes) {
        return {memory_, sliced(shape_, Rank, origin.axes(), sizes.axes())};
    }
    view<ConstT, Rank> slice(const index<Rank>& origin, const ndsafe::extent<Rank>& sizes) const {
        return whole().slice(origin, sizes);
    }

    /// The elements that have the coordinate `k` along `Axis`, which drops out of the rank.
    template <int Axis>
    view<T, layer_rank> layer(integer auto k) {
        if constexpr (Axis < 0 || Axis >= Rank || Rank == 1)
            refused::layer_needs_an_axis_to_drop_and_one_to_keep<refused::given<Axis>, refused::limit<Rank>>{};
        return {memory_, layer_of(shape_, Rank, Axis, to_index(k))};
    }
    template <int Axis>
    view<ConstT, layer_rank> layer(integer auto k) const {
        return whole().template layer<Axis>(k);
    }

    /// Every `steps[axis]`-th element along each axis, from the first.
    view<T, Rank> step(const index<Rank>& steps) { return {memory_, stepped(shape_, Rank, steps.axes())}; }
    view<ConstT, Rank> step(const index<Rank>& steps) const { return whole().step(steps); }

    /// Axis k of the result is axis `order[k]` of this.
    view<T, Rank> permute(const index<Rank>& order) { return {memory_, permuted(shape_, Rank, order.axes())}; }
    view<ConstT, Rank> permute(const index<Rank>& order) const { return whole().permute(order); }

    /// Backwards along one axis.
    view<T, Rank> flip(int axis) { return {memory_, flipped(shape_, Rank, axis)}; }
    view<ConstT, Rank> flip(int axis) const { return whole().flip(axis); }

    /// The same elements in the same order, with another extent.
    template <int NewRank>
    view<T, NewRank> reshape(const ndsafe::extent<NewRank>& sizes) {
        return {memory_, reshaped(shape_, Rank, sizes.axes(), NewRank)};
    }
    template <int NewRank>
    view<ConstT, NewRank> reshape(const ndsafe::extent<NewRank>& sizes) const {
        return whole().reshape(sizes);
    }

    /// The same lanes in wider or narrower elements: eight `float`s along x as one `nd::float8`, or the reverse.
    template <regroups<T> U>
    view<with_constness_of<T, U>, Rank> as() {
        constexpr index_t lane_size = sizeof(typename lane_of<value_type>::type);
        check_alignment(*memory_, type_of<U>);
        return {memory_, regrouped(shape_, type_of<T>.size / lane_size, type_of<U>.size / lane_size)};
    }
    template <regroups<T> U>
    view<with_constness_of<ConstT, U>, Rank> as() const {
        return whole().template as<U>();
    }

    /// One member of each struct, as in `member(&particle::mass)`. Further pointers lead on to a member of that one.
    template <class... Path, element Member = member_in<value_type, Path...>>
    view<with_constness_of<T, Member>, Rank> member(Path... path) {
        static_assert(sizeof(T) % sizeof(Member) == 0,
                      "a view of a member needs the struct's size to be a multiple of the member's; pad the struct, or "
                      "view the member's own members, as in member(&particle::position, &nd::float3::x)");
        return {memory_, member_layout(shape_, type_of<T>, type_of<Member>, member_offset<value_type>(path...))};
    }
    template <class... Path, element Member = member_in<value_type, Path...>>
    view<with_constness_of<ConstT, Member>, Rank> member(Path... path) const {
        return whole().member(path...);
    }

    /// One lane of each vector or `std::array`. Of complex numbers, lane 0 is the real part and lane 1 the imaginary.
    template <class Whole = value_type, class Lane = lane_in<Whole>>
    view<with_constness_of<T, Lane>, Rank> lane(index_t which) {
        return {memory_, lane_layout(shape_, type_of<T>, type_of<Lane>, which)};
    }
    template <class Whole = value_type, class Lane = lane_in<Whole>>
    view<with_constness_of<ConstT, Lane>, Rank> lane(index_t which) const {
        return whole().lane(which);
    }

    /// Waits, throws any fault, and gives the elements with x fastest.
    std::vector<value_type> to_vector() const {
        if constexpr (std::same_as<value_type, bool>) {
            const std::vector<unsigned char> bytes = view<const unsigned char, Rank>{memory_, shape_}.to_vector();
            return {bytes.begin(), bytes.end()};
        } else {
            std::vector<value_type> elements(to_size(size()));
            read_back(memory_, shape_, type_of<T>, Rank, elements.data());
            return elements;
        }
    }

    // For the library's own use.
    const layout& shape() const { return shape_; }
    const std::shared_ptr<storage>& memory() const { return memory_; }

protected:
    strided_elements() = default;
    strided_elements(std::shared_ptr<storage> memory, const layout& shape)
        : memory_{std::move(memory)}, shape_{shape} {}

    strided_elements(const strided_elements&) = default;
    strided_elements& operator=(const strided_elements&) = default;
    strided_elements(strided_elements&& other) noexcept { *this = std::move(other); }
    strided_elements& operator=(strided_elements&& other) noexcept {
        memory_ = std::exchange(other.memory_, no_storage());
        shape_ = std::exchange(other.shape_, no_elements);
        return *this;
    }
    ~strided_elements() = default;

private:
    static constexpr layout no_elements = layout::dense(ndsafe::extent<Rank>{}.axes());

    view<ConstT, Rank> whole() const { return {memory_, shape_}; }

    std::shared_ptr<storage> memory_ = no_storage();
    layout shape_ = no_elements;
};

} // namespace detail

/// Elements of an array, a buffer, SVM or host memory, with any strides. It keeps a buffer alive; SVM and host memory
/// stay the caller's. Like `std::span`, it is cheap to copy, and only `view<const T>` is read-only.
template <element T, int Rank>
    requires detail::rank_check<Rank>::is_valid
class view : public detail::strided_elements<T, T, Rank> {
public:
    using element_type = T;

    /// Without elements.
    view() = default;

    /// All of an array or of another view.
    template <class U, class ConstU>
        requires std::convertible_to<U (*)[1], T (*)[1]>
    view(detail::strided_elements<U, ConstU, Rank>& all) : view{all.memory(), all.shape()} {}
    template <class U, class ConstU>
        requires std::convertible_to<ConstU (*)[1], T (*)[1]>
    view(const detail::strided_elements<U, ConstU, Rank>& all) : view{all.memory(), all.shape()} {}

    /// For the library's own use: it checks nothing.
    view(std::shared_ptr<detail::storage> memory, const detail::layout& shape)
        : detail::strided_elements<T, T, Rank>{std::move(memory), shape} {}
};

} // namespace ndsafe

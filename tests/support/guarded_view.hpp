#pragma once

#include "device.hpp"
#include "random.hpp"

#include <ndsafe/runtime/memory/array.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace support {

/// The shared queue with either schedule, and often with limits far below any real device's.
inline ndsafe::queue random_device(random_source& random) {
    ndsafe::device_limits limits = queue().limits();
    limits.is_cpu = random.one_in(2);
    limits.compute_units = random.one_of({1, 1, 8});
    if (random.one_in(3)) limits.max_group_size = random.one_of({1, 12, 33});
    if (random.one_in(4)) limits.local_memory = random.one_of({1024, 4096});
    if (random.one_in(4)) limits.max_groups[0] = limits.max_groups[1] = limits.max_groups[2] = 3;
    return queue().restricted_to(limits);
}

/// A view of random strides inside a larger array, and a model of that array on the host. All else in the array is a
/// canary: `matches_model` notices if anything changes there.
template <class T, int Rank>
class guarded_view {
public:
    template <class MakeElement>
    guarded_view(const ndsafe::queue& q, random_source& random, const ndsafe::extent<Rank>& extent,
                 MakeElement make_element) {
        const bool is_plain = random.one_in(3); // so that the paths for aligned, dense rows get their turn
        shape_t order{0, 1, 2, 3, 4, 5}, origin{}, steps = shape_t::all(1), span = steps, whole = steps;
        for (int axis = 1; axis < Rank && !is_plain; ++axis)
            std::swap(order[axis], order[static_cast<int>(random.between(0, axis))]);
        for (int axis = 0; axis < Rank; ++axis) {
            const int stored = static_cast<int>(order[axis]);
            steps[stored] = !is_plain && random.one_in(4) ? random.between(2, 3) : 1;
            origin[stored] = is_plain ? (stored == 0 ? 16 : 1) : random.between(1, 3);
            if (Rank > 3 && stored > 0) origin[stored] = origin[stored] / 3; // or the margins would be nearly all
            span[stored] = extent[axis] * steps[stored];
            whole[stored] = span[stored] + 2 * origin[stored];
        }
        model_.resize(static_cast<std::size_t>(whole.product()));
        std::generate(model_.begin(), model_.end(), make_element);
        array_ = {q, ndsafe::extent<Rank>::from_axes(whole), model_};
        view = array_.slice(position(origin), ndsafe::extent<Rank>::from_axes(span))
                   .step(position(steps))
                   .permute(position(order));

        bool is_flipped[std::size_t{Rank}]{};
        for (int axis = 0; axis < Rank; ++axis) {
            is_flipped[axis] = !is_plain && random.one_in(4);
            if (is_flipped[axis]) view = view.flip(axis);
        }
        for (ndsafe::index_t k = 0; k < extent.size(); ++k) {
            shape_t at = origin;
            for (ndsafe::index_t rest = k, axis = 0; axis < Rank; rest /= extent[axis++]) {
                const int stored = static_cast<int>(order[static_cast<int>(axis)]);
                const ndsafe::index_t along = rest % extent[axis];
                at[stored] += steps[stored] * (is_flipped[axis] ? extent[axis] - 1 - along : along);
            }
            ndsafe::index_t place = 0;
            for (int axis = Rank - 1; axis >= 0; --axis)
                place = place * whole[axis] + at[axis];
            places_.push_back(static_cast<std::size_t>(place));
        }
    }

    /// The model's elements of the view, x fastest.
    std::vector<T> elements() const { return elements_of(model_); }

    /// The device's.
    std::vector<T> actual() const { return elements_of(array_.to_vector()); }

    /// Writes to the view's elements in the model.
    void expect(const std::vector<T>& elements) {
        for (std::size_t k = 0; k < places_.size(); ++k)
            model_[places_[k]] = elements.at(k);
    }

    bool matches_model() const { return array_.to_vector() == model_; }

    ndsafe::view<T, Rank> view;

private:
    using shape_t = ndsafe::detail::shape_t;

    static ndsafe::index<Rank> position(const shape_t& axes) { return ndsafe::index<Rank>::from_axes(axes); }

    std::vector<T> elements_of(const std::vector<T>& all) const {
        std::vector<T> result;
        for (const std::size_t place : places_)
            result.push_back(all[place]);
        return result;
    }

    ndsafe::array<T, Rank> array_;
    std::vector<T> model_;
    std::vector<std::size_t> places_;
};

template <int Rank>
ndsafe::extent<Rank> random_extent(random_source& random, ndsafe::index_t least, ndsafe::index_t most) {
    ndsafe::detail::shape_t sizes;
    for (int axis = 0; axis < std::max(Rank, 3); ++axis)
        sizes[axis] = random.between(least, most);
    return ndsafe::extent<Rank>::from_axes(sizes);
}

} // namespace support

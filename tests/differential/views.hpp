#pragma once

#include <ndsafe.hpp>
#include <support/random.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

// Random views of any element type, each with a model of its whole array on the host.

namespace differential {

namespace nd = ndsafe;
using nd::index_t;
using nd::detail::max_rank;
using nd::detail::shape_t;
using nd::detail::text;
using nd::detail::type;
using support::random_source;

/// Every element type holds the numbers below this exactly.
inline constexpr unsigned value_count = 127;

/// A scalar, a vector, or a struct, whose lanes are its bytes.
struct element_type {
    const char* name;
    const char* lane_name;
    const type* of;

    bool is_vector() const { return !of->is_scalar(); }
    int lanes() const { return is_vector() ? of->count : 1; }
    const type& lane() const {
        return of->fields != nullptr ? nd::detail::type_of<std::uint8_t> : is_vector() ? *of->element : *of;
    }
    bool is_floating() const { return !lane().is_integer(); }

    bool is_padding(index_t byte) const {
        const auto holds = [&](const auto& member) {
            return byte >= member.offset && byte < member.offset + member.of->size;
        };
        return of->fields != nullptr && std::none_of(of->fields, of->fields + of->count, holds);
    }
};

inline const element_type& any_element_type(random_source& random) {
    using nd::detail::type_of;
    static const element_type types[] = {{"std::uint8_t", "std::uint8_t", &type_of<std::uint8_t>},
                                         {"std::uint8_t", "std::uint8_t", &type_of<std::uint8_t>},
                                         {"std::int8_t", "std::int8_t", &type_of<std::int8_t>},
                                         {"std::int16_t", "std::int16_t", &type_of<std::int16_t>},
                                         {"nd::uchar3", "std::uint8_t", &type_of<nd::uchar3>},
                                         {"nd::uchar4", "std::uint8_t", &type_of<nd::uchar4>},
                                         {"int", "int", &type_of<int>},
                                         {"float", "float", &type_of<float>},
                                         {"nd::float3", "float", &type_of<nd::float3>},
                                         {"std::int64_t", "std::int64_t", &type_of<std::int64_t>}};
    return types[random.bits() % std::size(types)];
}

/// How a view lies in its array.
enum class arrangement : std::uint8_t { dense, aligned_slice, slice, transposed, any };

inline arrangement any_arrangement(random_source& random) {
    using enum arrangement;
    return random.one_of({dense, dense, dense, aligned_slice, slice, transposed, transposed, any});
}

/// A view, and all of its array. What is not in the view, or is not written, is a canary.
class modelled_view {
public:
    modelled_view() = default;

    modelled_view(const nd::queue& q, random_source& random, const element_type& of, int axes, const shape_t& extent,
                  arrangement how)
        : element{of}, rank{axes} {
        using enum arrangement;
        shape_t order{0, 1, 2, 3, 4, 5}; // the axes, fastest first
        for (int place = 1; place < rank && how >= transposed; ++place)
            std::swap(order[place], order[static_cast<int>(random.between(0, place - (how == any ? 0 : 1)))]);

        const bool has_margins = how == slice || how == aligned_slice || (how == any && random.one_in(2));
        const index_t lead = how == slice || how == any ? random.between(1, 67) : 64;
        shape = {lead, extent, shape_t::all(extent.product())};
        index_t pitch = 1;
        for (int place = 0; place < rank; ++place) {
            const auto axis = static_cast<int>(order[place]);
            const index_t step = how == any && random.one_in(rank > 3 ? 9 : 3) ? random.between(2, 5) : 1;
            const bool is_flipped = how == any && random.one_in(3);
            shape.stride[axis] = is_flipped ? -step * pitch : step * pitch;
            if (is_flipped) shape.offset += (extent[axis] - 1) * step * pitch;
            const index_t length =
                extent[axis] * step + (has_margins ? random.between(rank > 3 ? 0 : 1, rank > 3 ? 1 : 5) : 0);
            pitch *= how == aligned_slice && place == 0 ? (length + 15) / 16 * 16 : length;
        }
        array_ = std::make_shared<whole_array>(
            whole_array{{q, nd::extent{(lead + pitch + 64) * element.of->size}, nd::detail::uninitialized}, {}});
    }

    element_type element{};
    int rank = 1;
    nd::detail::layout shape{};

    /// Makes one element stand for all along some axes, as a broadcast does. Such a view can only be read.
    void stretch(random_source& random) {
        for (int axis = 0; axis < rank; ++axis)
            if (random.one_in(2)) shape.stride[axis] = 0;
    }

    /// Gives the array and the model the same random numbers.
    void fill(const nd::queue& q, random_source& random) const {
        std::vector<std::uint8_t>& model = array_->model;
        model.resize(static_cast<std::size_t>(array_->device.size()));
        std::uint64_t state = random.bits();
        for (std::size_t at = 0; at < model.size(); at += static_cast<std::size_t>(element.lane().size)) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            put(&model[at], static_cast<unsigned>(state >> 40U) % value_count);
        }
        nd::copy(q, model, array_->device);
    }

    /// A lane of the model. The hosts that run this are little-endian.
    unsigned get(const shape_t& position, int lane = 0) const {
        const std::uint8_t* const bytes = address(position, lane);
        float real = 0;
        if (element.is_floating()) std::memcpy(&real, bytes, sizeof real);
        return element.is_floating() ? static_cast<unsigned>(real) : *bytes;
    }
    void set(const shape_t& position, int lane, unsigned value) const { put(address(position, lane), value); }

    /// A whole element of the model.
    template <class T>
    void set(const shape_t& position, const T& value) const {
        std::memcpy(address(position, 0), &value, sizeof value);
    }

    /// Where the device's array first differs from the model, or nothing.
    std::string difference() const {
        const std::vector<std::uint8_t> found = array_->device.to_vector();
        const index_t size = element.of->size;
        for (index_t k = 0; k < std::ssize(found); ++k)
            if (found.data()[k] != array_->model.data()[k] && !element.is_padding(k % size))
                return text("element ", k / size, " of the array has the byte ", found.data()[k], " for ",
                            array_->model.data()[k]);
        return {};
    }

    std::string description() const {
        return text(element.name, " from ", shape.offset, " by ", nd::detail::join(shape.stride, rank, ", "));
    }

    nd::detail::operand operand() const {
        return {.kind = nd::detail::operand_kind::view,
                .of = element.of,
                .rank = rank,
                .shape = shape,
                .memory = array_->device.memory()};
    }

    template <class T, int Rank>
    nd::view<T, Rank> typed() const {
        return {array_->device.memory(), shape};
    }

private:
    struct whole_array {
        nd::array<std::uint8_t> device;
        std::vector<std::uint8_t> model;
    };

    std::uint8_t* address(const shape_t& at, int lane) const {
        index_t number = shape.offset;
        for (int axis = 0; axis < rank; ++axis)
            number += at[axis] * shape.stride[axis];
        return array_->model.data() + number * element.of->size + lane * element.lane().size;
    }

    void put(std::uint8_t* bytes, unsigned value) const {
        const auto real = static_cast<float>(value);
        const std::uint64_t whole = value;
        std::memcpy(bytes, element.is_floating() ? static_cast<const void*>(&real) : &whole,
                    static_cast<std::size_t>(element.lane().size));
    }

    std::shared_ptr<whole_array> array_; // a copy of the view is an alias
};

/// About `size` items, along axes that are long, short, odd or round.
inline shape_t any_extent(random_source& random, int rank, index_t size) {
    shape_t extent = shape_t::all(1);
    for (int axis = 1; axis < rank; ++axis) {
        const index_t wanted = random.one_of({index_t{1}, random.between(2, 4), random.between(2, 40),
                                              random.between(30, 500), 16 * random.between(1, 16)});
        // Many axes share the size, so that the last is not always left with nothing.
        const index_t room = size / extent.product();
        extent[axis] =
            std::min(wanted, rank > 3 ? std::max(room >> 2 * (rank - axis), std::min<index_t>(room, 2)) : room);
    }
    extent[0] = size / extent.product() + random.between(0, 9);
    if (random.one_in(3)) extent[0] = (extent[0] + 15) / 16 * 16;
    if (random.one_in(2)) std::swap(extent[0], extent[static_cast<int>(random.between(0, rank - 1))]);
    return extent;
}

/// Calls `visit` with each position from `first` up to `end`, x fastest. There is at least one.
template <class Visit>
void for_each_position(const shape_t& first, const shape_t& end, Visit visit) {
    for (shape_t at = first;;) {
        visit(at);
        int axis = 0;
        for (; axis < max_rank && ++at[axis] == end[axis]; ++axis)
            at[axis] = first[axis];
        if (axis == max_rank) return;
    }
}

} // namespace differential

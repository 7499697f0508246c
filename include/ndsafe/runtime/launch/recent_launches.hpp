#pragma once

#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/range/plan.hpp>
#include <ndsafe/runtime/launch/device_kernel.hpp>

#include <cstddef>
#include <cstring>
#include <string>

// A loop of launches mostly repeats its sizes, even if it swaps arrays or changes values, so what was worked out from
// the sizes is kept.

namespace ndsafe::detail {

/// A launch that is ready to be enqueued.
struct prepared_launch {
    codegen::placement placed{};
    device_kernel* kernel = nullptr;
    range_plan plan{};
    box interior{};
    bool has_overflowed = false; // it fell back on a 64-bit variant or one with more checks, because of its arguments
};

/// Whether a proof may depend on this operand's bytes. It knows nothing of floating values.
inline bool may_hold_integers(const operand& part) {
    if (part.kind != operand_kind::value) return false;
    const type* lane = part.of;
    while (lane->kind == type_kind::vector || lane->kind == type_kind::array)
        lane = lane->element;
    return lane->kind != type_kind::floating;
}

/// Whether the launch's proof read the value at `position`. One that has overflowed was proved for two variants.
inline bool depends_on_value(const prepared_launch& launch, std::size_t position) {
    return launch.has_overflowed || launch.kernel->code.bounds.reads(position);
}

/// A prepared launch, with all that it was worked out from and that its family of kernels does not fix.
class remembered_launch {
public:
    prepared_launch prepared;

    /// Whether the schedule would place this launch as it did the remembered one.
    bool has_geometry(const codegen::situation& s) const {
        if (prepared.kernel == nullptr || !is_same_shape(s.shape) || s.has_aliases != has_aliases_ ||
            s.alignment != alignment_ || s.has_whole_words != has_whole_words_)
            return false;
        for (const view_geometry& view : views_)
            if (view != geometry_of(s.all, view.position)) return false;
        return true;
    }

    /// Whether the proof still holds, given the same geometry.
    bool has_integers(const operands& all) const {
        const char* known = integers_.data();
        for (const std::size_t position : integer_positions_) {
            const std::string& bytes = all[position].bytes;
            if (std::memcmp(known, bytes.data(), bytes.size()) != 0) return false;
            known += bytes.size();
        }
        return true;
    }

    void note_integers(const operands& all) {
        integers_.clear();
        for (const std::size_t position : integer_positions_)
            integers_ += all[position].bytes;
    }

    void assign(const codegen::situation& s, const prepared_launch& fresh) {
        prepared.kernel = nullptr;
        shape_ = s.shape;
        has_aliases_ = s.has_aliases;
        alignment_ = s.alignment;
        has_whole_words_ = s.has_whole_words;
        views_.clear();
        integer_positions_.clear();
        for (std::size_t k = 0; k < s.all.size(); ++k) {
            if (s.all[k].has_shape()) views_.push_back(geometry_of(s.all, k));
            if (may_hold_integers(s.all[k]) && depends_on_value(fresh, k)) integer_positions_.push_back(k);
        }
        note_integers(s.all);
        prepared = fresh;
    }

private:
    struct view_geometry {
        std::size_t position;
        layout shape;
        index_t held_first;
        index_t held_end;
        bool has_memory;

        bool operator==(const view_geometry&) const = default;
    };

    static view_geometry geometry_of(const operands& all, std::size_t position) {
        const operand& view = all[position];
        return {position, view.shape, view.held_first, view.held_end, view.memory != nullptr};
    }

    bool is_same_shape(const launch_shape& other) const {
        const auto& [range, first, whole, tile, base, number_steps] =
            shape_; // so that a new member cannot be overlooked
        return range == other.range && first == other.first && whole == other.whole && tile == other.tile &&
               base == other.base && number_steps == other.number_steps;
    }

    launch_shape shape_;
    bool has_aliases_ = false;
    bool has_whole_words_ = false;
    index_t alignment_ = 0;
    lean_vector<view_geometry> views_;
    lean_vector<std::size_t> integer_positions_;
    std::string integers_;
};

/// The last few geometries with which one family of kernels was launched.
class recent_launches {
public:
    remembered_launch* find(const codegen::situation& s) {
        for (remembered_launch& launch : launches_)
            if (launch.has_geometry(s)) return &launch;
        return nullptr;
    }

    remembered_launch& oldest() { return launches_[replaced_++ % capacity]; }

private:
    static constexpr std::size_t capacity = 8; // the faces of a box, or the levels of a pyramid

    remembered_launch launches_[capacity];
    std::size_t replaced_ = 0;
};

} // namespace ndsafe::detail

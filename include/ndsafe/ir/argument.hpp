#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/ir/operand.hpp>

#include <cstdint>
#include <string>

namespace ndsafe::detail {

/// Stand-ins for an operand's position: for none, for the launch's range, and for its groups.
inline constexpr std::size_t no_operand = SIZE_MAX;
inline constexpr std::size_t the_range = SIZE_MAX - 1;
inline constexpr std::size_t the_groups = SIZE_MAX - 2;

/// A number, for each axis, that a kernel takes from the launch.
enum class setting : std::uint8_t {
    first,          // the first item of this enqueue
    end,            // the end of the items to run
    first_item,     // the first item to run, where `first` counts blocks or a reduction's work-items
    whole,          // the extent that an item reports
    interior_first, // see proof.hpp
    interior_end,
    chunk,       // how much one work-item takes on
    tile,        // of a reduction
    parts,       // into which a reduction splits each tile, or blocks split the items
    part,        // the extent of each
    elements,    // the end of what a reduction reads
    at_once,     // the tiles that a CPU reduces side by side
    base,        // the number that a reduction gives its first element
    number_step, // and how much more it gives the next one
    first_site,  // the queue's number for the kernel's first check
    // Of a launch whose axes from z on share the grid's last; see `kernels/folded_grid.hpp`.
    first_group, // of this enqueue, along that axis
    group_count,
    group_size,
    count_reciprocal,
    size_reciprocal,
};

inline constexpr const char* setting_names[] = {
    "first",      "end",         "first_item",  "whole",      "interior_first",   "interior_end",   "chunk",
    "tile",       "parts",       "part",        "elements",   "at_once",          "base",           "number_step",
    "first_site", "first_group", "group_count", "group_size", "count_reciprocal", "size_reciprocal"};

inline std::string setting_name(setting which, int axis) {
    return text(setting_names[static_cast<int>(which)], "_", axis_names[axis]);
}

class settings {
public:
    shape_t& operator[](setting which) { return values_[static_cast<int>(which)]; }
    const shape_t& operator[](setting which) const { return values_[static_cast<int>(which)]; }

private:
    shape_t values_[std::size(setting_names)]{};
};

/// Where a value that is fixed for a launch comes from.
struct argument {
    enum class source : std::uint8_t { setting, bytes, offset, extent, stride, held_first, held_end };

    source from = source::setting;
    std::size_t which = 0; // the position of an operand, or a `setting`
    int axis = 0;

    static argument of(setting wanted, int axis) { return {source::setting, static_cast<std::size_t>(wanted), axis}; }

    bool is(setting wanted) const { return from == source::setting && which == static_cast<std::size_t>(wanted); }
    bool operator==(const argument&) const = default;
};

/// What the arguments are in one launch.
struct launch_values {
    const operands& all;
    const settings& numbers;

    /// The bytes of an argument of this size. Those of a number that describes the launch are put in `room`.
    const void* bytes_of(const argument& a, index_t size, index_t& room) const {
        switch (a.from) {
        case argument::source::bytes: return all[a.which].bytes.data() + a.axis * size;
        case argument::source::setting: room = numbers[static_cast<setting>(a.which)][a.axis]; break;
        case argument::source::offset: room = all[a.which].shape.extent.empty() ? 0 : all[a.which].shape.offset; break;
        case argument::source::extent: room = all[a.which].shape.extent[a.axis]; break;
        case argument::source::stride: room = all[a.which].shape.stride[a.axis]; break;
        case argument::source::held_first: room = all[a.which].held_first; break;
        case argument::source::held_end: room = all[a.which].held_end; break;
        }
        return &room;
    }
};

} // namespace ndsafe::detail

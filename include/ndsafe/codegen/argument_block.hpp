#pragma once

#include <ndsafe/codegen/operand.hpp>
#include <ndsafe/codegen/preamble.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/lean_vector.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace ndsafe::detail::codegen {

/// A number, for each axis, that a schedule takes from the launch.
enum class setting : std::uint8_t {
    first,          // the first item of this enqueue
    end,            // the end of the items to run
    first_item,     // the first item to run, where `first` counts blocks
    whole,          // the extent that an item reports
    interior_first, // see proof.hpp
    interior_end,
    chunk,       // how much one work-item takes on
    tile,        // of a reduction
    parts,       // into which a reduction splits each tile, or blocks split the items
    part,        // the extent of each
    elements,    // the extent of what a reduction reads
    at_once,     // the tiles that a CPU reduces side by side
    base,        // the number that a reduction gives its first element
    number_step, // and how much more it gives the next one
    first_site,  // the queue's number for the kernel's first check
};

inline constexpr const char* setting_names[] = {
    "first", "end",  "first_item", "whole",   "interior_first", "interior_end", "chunk",     "tile",
    "parts", "part", "elements",   "at_once", "base",           "number_step",  "first_site"};

class settings {
public:
    triple& operator[](setting which) { return values_[static_cast<int>(which)]; }
    const triple& operator[](setting which) const { return values_[static_cast<int>(which)]; }

private:
    triple values_[std::size(setting_names)]{};
};

/// Where one member of the argument block gets its value.
struct argument {
    enum class source : std::uint8_t { setting, bytes, offset, extent, stride, held_first, held_end };

    source from;
    std::size_t which; // the position of an operand, or a `setting`
    int axis = 0;

    bool operator==(const argument&) const = default;
};

/// All of a kernel's arguments but its buffers, as one struct, so that a launch sets them with one call.
class argument_block {
public:
    struct member {
        argument source;
        const type* of;
        std::string name;
        index_t at;
    };

    const lean_vector<member>& members() const { return members_; }
    index_t size() const { return round_up(end_, alignment_); }

    const member* find(const argument& source) const {
        for (const member& m : members_)
            if (m.source == source) return &m;
        return nullptr;
    }

    const member& add(const argument& source, const type& of, std::string name) {
        const index_t at = round_up(end_, of.alignment);
        end_ = at + of.size;
        alignment_ = std::max(alignment_, of.alignment);
        return members_.push_back({source, &of, std::move(name), at});
    }

    void pack(const operands& all, const settings& numbers, std::string& block) const {
        block.assign(static_cast<std::size_t>(size()), '\0');
        for (const member& m : members_) {
            if (m.source.from == argument::source::bytes) {
                const char* bytes = all[m.source.which].bytes.data() + m.source.axis * m.of->size;
                std::memcpy(block.data() + m.at, bytes, static_cast<std::size_t>(m.of->size));
            } else {
                const index_t number = number_for(m.source, all, numbers);
                std::memcpy(block.data() + m.at, &number, sizeof number);
            }
        }
    }

private:
    static index_t number_for(const argument& a, const operands& all, const settings& numbers) {
        if (a.from == argument::source::setting) return numbers[static_cast<setting>(a.which)][a.axis];
        const operand& view = all[a.which];
        switch (a.from) {
        case argument::source::extent: return view.shape.extent[a.axis];
        case argument::source::stride: return view.shape.stride[a.axis];
        case argument::source::held_first: return view.held_first;
        case argument::source::held_end: return view.held_end;
        default: return view.shape.extent.empty() ? 0 : view.shape.offset;
        }
    }

    lean_vector<member> members_;
    index_t end_ = 0;
    index_t alignment_ = 1;
};

} // namespace ndsafe::detail::codegen

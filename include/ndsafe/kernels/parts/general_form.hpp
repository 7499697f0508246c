#pragma once

#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/transpose/block_form.hpp>

namespace ndsafe::detail::codegen {

/// All that distinguishes the kernels made from the same operands.
struct general_form {
    int rank = 1;
    bool is_flat = false;
    bool has_aliases = false; // a written view is also another argument
    bool is_spread = false;   // on a CPU, each item has a work-item of its own, as on a GPU
    bool is_narrow = false;   // positions and offsets fit in 32 bits, which is all that a GPU computes with natively
    // A GPU work-item takes a *strip* of items: `lanes` neighbours along x, `repeats` times along `axis`.
    int lanes = 1;
    int repeats = 1;
    int axis = 0;
    bool is_staged = false; // the strip's own elements are loaded before its items run, and stored after
    bool is_loose = false;  // the lanes of a view that is only read need not be aligned, adjacent or in order
    std::size_t realigned = no_operand; // the written view to whose alignment the strips of each row are shifted
    block_form block{};
    std::size_t streamed = no_operand; // the view that a CPU writes past its cache
    int row_width = 0;                 // of a CPU's chunks, if their rows are short enough to unroll
    int channels = 1;         // the length of rows that have no gaps between them, and are too short to be taken singly
    bool has_runs = false;    // of a group kernel: a work-group takes several groups in turn
    triple group{0, 0, 0};    // where the text depends on it
    triple team{1, 1, 1};     // of a reduction: the work-items of a group that share a tile
    triple is_split{0, 0, 0}; // of a reduction: whether several work-items share a tile along each axis

    triple is_one_turn{0, 0, 0}; // of a reduction: whether a work-item needs no loop along each axis
    int tile_width = 0;          // of a reduction, if its tiles are so thin that a strip covers several
    int tile_channels = 1;       // of a reduction: how many of the `channels` a tile has
    bool is_ragged = false;      // of a reduction: most strips would pass the end of their tile
    bool skips_rows = false;     // of a reduction: a CPU reads only some rows of one layer before the next
    bool is_shuffled = false;    // of a reduction: the numbers of its elements do not count up
    bool is_last_pass = true;    // of a reduction: each tile comes down to one value

    /// The number of axes that the kernel's loops have.
    int axes() const { return is_flat ? 1 : rank; }

    bool operator==(const general_form&) const = default;
};

struct general_placement {
    general_form form;
    range_shape work_items;
    triple span{1, 1, 1}; // how far `setting::first` moves for each work-item
    settings numbers{};
    triple partials{}; // of a reduction: the extent of what a pass that is not the last leaves
    box positions{};   // of all items or groups
    box provable{};    // where the interior may lie
};

/// Ties the fields to the two functions of one family.
template <auto Write, auto Describe>
struct family_form {
    general_form fields;
    bool is_cpu = false;

    bool operator==(const family_form&) const = default;

    friend generated_kernel write_kernel(const family_form& form, const ir::program& lowered, const operands& all,
                                         const target& device) {
        return Write(lowered, all, device, form.fields);
    }
    friend traits traits_of(const family_form& form) { return Describe(form.fields, {.is_cpu = form.is_cpu}); }
};

template <class Form, auto Place>
placement place_as(const situation& s) {
    const general_placement p = Place(s);
    return {variant{Form{p.form, s.limits.is_cpu}},
            p.work_items,
            p.span,
            p.numbers,
            p.partials,
            p.form.is_last_pass,
            p.positions,
            p.provable};
}

template <class Form, bool HasGroup>
variant plainest_as(const launch_shape& shape, const target& device) {
    return variant{Form{{.rank = shape.range.rank, .group = HasGroup ? shape.range.group : triple{}}, device.is_cpu}};
}

} // namespace ndsafe::detail::codegen

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/interior.hpp>
#include <ndsafe/kernels/parts/item_writer.hpp>
#include <ndsafe/kernels/parts/strip.hpp>
#include <ndsafe/kernels/transpose/block.hpp>
#include <ndsafe/kernels/transpose/local_rows.hpp>
#include <ndsafe/kernels/transpose/shared_block_placement.hpp>

#include <cstddef>
#include <string>

// An item kernel with crossing views on a GPU. A group moves its block of each between memory and local memory in that
// view's own order, and runs the items in theirs.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// Where a block sticks out of the range, its edge is read again.
inline constexpr const char* block_filling = R"(
#pragma unroll
for (int nd_round = 0; nd_round < $rounds; ++nd_round) {
    $deal
    const uint nd_row = nd_round < $full_rounds ? nd_dealt_row : min(nd_dealt_row, $last_row);
    $into
    $position
    $move
}
)";

inline constexpr const char* word_filling = R"(
const size_t nd_start = (size_t)($address);
const uint nd_skew = $skew, nd_last = (nd_skew + $length * $size - 1) / 4;
$name[$row + nd_unit] = ((global const uint*)(nd_start - nd_skew))[min(nd_unit, nd_last)];
)";

inline constexpr const char* block_draining = R"(
#pragma unroll
for (int nd_round = 0; nd_round < $rounds; ++nd_round) {
    $deal
    $into
    $position
    if ($in_range) *($address) = $element;
}
)";

// A strip that is not in range loads the launch's first one, which is faster than to branch around its loads.
inline constexpr const char* block_strip = R"(
#pragma unroll
for (int nd_repeat = 0; nd_repeat < $repeats; ++nd_repeat) {
    const int nd_round = nd_pass * $repeats + nd_repeat;
    $deal
    $row
    const int nd_along = nd_head + nd_unit * $lanes;
    const bool nd_is_own = $in_range && nd_along + $lanes <= nd_tail;
    $work
}
)";

inline constexpr const char* block_strips = R"(
#pragma unroll 1
for (int nd_pass = 0; nd_pass < $passes; ++nd_pass) {
    $declarations
    $loads
    $items
}
)";

// The items of each row that come before its first whole strip, or after its last.
inline constexpr const char* block_row_ends = R"(
#pragma unroll 1
for (int nd_round = 0; nd_round < $rounds && $has_ends; ++nd_round) {
    $deal
    $row
    const int nd_middle = max(nd_tail - nd_head, 0) / $lanes * $lanes;
    for (int nd_end = $start + nd_unit; $in_range && nd_end < nd_tail - nd_middle; nd_end += $lanes) $item
}
)";

inline constexpr const char* strip_items = R"(
if (nd_is_own) {
    #pragma unroll
    for (int nd_lane = 0; nd_lane < $lanes; ++nd_lane) $item
    $stores
}
)";

class shared_block_writer : item_writer {
public:
    shared_block_writer(const ir::program& lowered, const operands& all, const target& device,
                        const shared_block_form& form)
        : item_writer{lowered, all, device, addressing_of(form, shape_t::sizes(form.workers))}, form_{form} {}

    generated_kernel write() {
        for (std::size_t view = 0; view < kernel_.all.size(); ++view)
            if (block_.holds(view)) hold(view);
        // In place, one work-item may store an element that another has loaded.
        const std::string barrier =
            text("barrier(CLK_LOCAL_MEM_FENCE", updates_in_place() ? " | CLK_GLOBAL_MEM_FENCE" : "", ");\n");
        const std::string bounds = block_bounds(kernel_, block_) + "const uint nd_rank = get_local_id(0);\n";
        const std::string body =
            text(bounds, fills_, fills_.empty() ? "" : barrier, all_items(), drains_.empty() ? "" : barrier, drains_);
        return finish_kernel(kernel_, body);
    }

private:
    static constexpr const char* exact = "(nd_from_$a + nd_into_$a)";

    index_t workers() const { return form_.workers; }

    /// Declares this round's `nd_unit` within its row. Spelt like this, most of the arithmetic is constant.
    std::string deal(index_t units, const char* row) const {
        return fill(
            workers() % units == 0
                ? "const uint nd_unit = nd_rank % $units, $row = nd_rank / $units + nd_round * $rows;"
                : "const uint nd_k = nd_rank + nd_round * $workers, nd_unit = nd_k % $units, $row = nd_k / $units;",
            {{"units", units}, {"row", row}, {"rows", workers() / units}, {"workers", workers()}});
    }

    std::string position(const char* into) { return each_axis(kernel_, "\n", text("const long nd_$a = ", into, ";")); }

    std::string own(std::size_t view) { return own_address(kernel_, view); }

    std::string filling(const local_rows& held, const char* along_row, const std::string& move) {
        const index_t rows = block_.extent.product() / block_.length(block_.order, held.axes);
        return fill(block_filling, {{"rounds", divide_up(rows * held.units, workers())},
                                    {"full_rounds", rows * held.units / workers()},
                                    {"last_row", text(rows - 1, "u")},
                                    {"deal", deal(held.units, "nd_dealt_row")},
                                    {"into", into(block_.order, held.axes, along_row)},
                                    {"position", position("nd_from_$a + min(nd_into_$a, nd_size_$a - 1)")},
                                    {"move", move}});
    }

    std::string into(const axis_order& order, int axes, const char* along_row) const {
        return unflattened(block_, order, 0, axes, along_row) + unflattened(block_, order, axes, block_.axes, "nd_row");
    }

    /// Gives a crossing view its local memory, where the items find their elements.
    void hold(std::size_t view) {
        const view_usage& usage = found_.views[view];
        const type& element = *kernel_.all[view].of;
        const local_rows held{form_, element, usage};
        const std::string name = kernel_.fresh(usage.name + "_block");
        kernel_.declare(
            text("local ", held.is_by_words ? "uint" : kernel_.types.name(element), " ", name, "[", held.size, "];"),
            held.bytes);
        std::string row = held.has_gaps ? text("(uint)nd_into_x / ", lanes_) : "0";
        for (int axis = 0; axis < block_.axes; ++axis)
            if (held.pitch[axis] != 0) row += text(" + nd_into_", axis_names[axis], " * ", held.pitch[axis]);
        const std::string along_row = for_axes(held.axes, " + ", [&](int place) {
            return text("nd_into_", axis_names[block_.order[place]], " * ", block_.length(block_.order, place));
        });
        if (held.is_by_words) return hold_words(view, held, name, row, along_row);

        const std::string slot = kernel_.stand_ins[view] = text(name, "[", row, " + ", along_row, "]");
        if (usage.is_read) fills_ += filling(held, "nd_unit", text(slot, " = *(", own(view), ");"));
        if (!usage.is_written) return;
        drains_ += fill(block_draining, {{"rounds", divide_up(block_.extent.product(), workers())},
                                         {"deal", deal(held.units, "nd_row")},
                                         {"into", into(block_.order, 1, "nd_unit")},
                                         {"position", position(exact)},
                                         {"in_range", is_in_range(0)},
                                         {"address", own(view)},
                                         {"element", slot}});
    }

    /// A row keeps its place within its first word, which takes fewer loads than to shift it.
    void hold_words(std::size_t view, const local_rows& held, const std::string& name, const std::string& row,
                    const std::string& along_row) {
        const type& element = *kernel_.all[view].of;
        const auto skew = [&](const std::string& start) {
            return form_.is_skewed ? text("(uint)(size_t)(", start, ") % 4") : "0";
        };
        fills_ += filling(held, "0",
                          fill(word_filling, {{"address", own(view)},
                                              {"skew", skew("nd_start")},
                                              {"length", row_length(kernel_, block_.order, held.axes)},
                                              {"size", element.size},
                                              {"name", name},
                                              {"row", row}}));
        const std::string start =
            address_at(kernel_, view, [&](int axis) { return held.pitch[axis] == 0 ? "nd_from_$a" : exact; });
        kernel_.stand_ins[view] = text("((local const ", kernel_.types.name(element), "*)((local const uchar*)(", name,
                                       " + (", row, ")) + ", skew(start), "))[", along_row, "]");
    }

    std::string is_in_range(int first_axis) {
        return first_axis == block_.axes
                   ? "nd_row == 0"
                   : for_places(kernel_, item_order, first_axis, block_.axes, " && ", "nd_into_$a < nd_size_$a");
    }

    std::string item_row() {
        return unflattened(block_, item_order, block_.row_axes, block_.axes, "nd_row") +
               row_span(kernel_, block_, lanes_, exact);
    }

    /// Runs `body` at the item that is this far along its row.
    std::string at(const std::string& along_row, const std::string& body, const char* coordinate = exact) {
        return fill("{\n    $into\n    $position\n    $body\n}\n",
                    {{"into", unflattened(block_, item_order, 0, block_.row_axes, along_row)},
                     {"position", position(coordinate)},
                     {"body", body}});
    }

    std::string strips(bool is_interior) {
        const index_t strips_in_row = block_.own_length() / lanes_;
        const auto over_repeats = [&](const std::string& work) {
            return fill(block_strip, {{"repeats", form_.strip.repeats},
                                      {"deal", deal(strips_in_row, "nd_row")},
                                      {"row", item_row()},
                                      {"lanes", lanes_},
                                      {"in_range", is_in_range(block_.row_axes)},
                                      {"work", work}});
        };
        const strip_moves strip = moves_of_strip(kernel_, {form_.strip, ""}, [&] { return item_body(is_interior); });
        const std::string items =
            fill(strip_items, {{"lanes", lanes_},
                               {"item", at("nd_along + nd_lane", strip.body)},
                               {"stores", strip.stores.empty() ? "" : at("nd_along", strip.stores)}});
        // Another work-item may be writing the launch's first strip.
        const std::string loads =
            updates_in_place() ? "if (nd_is_own) " + at("nd_along", strip.loads)
                               : at("nd_along", strip.loads, "nd_is_own ? nd_from_$a + nd_into_$a : $first_item");
        return fill(block_strips,
                    {{"passes", divide_up(block_.rows() * strips_in_row, workers() * form_.strip.repeats)},
                     {"declarations", strip.declarations},
                     {"loads", strip.loads.empty() ? "" : over_repeats(loads)},
                     {"items", over_repeats(items)}}) +
               row_ends(is_interior);
    }

    std::string row_ends(bool is_interior) {
        if (lanes_ == 1 && block_.period == 0) return {};
        const std::string length = row_length(kernel_, item_order, block_.row_axes);
        const char* const has_ends = block_.period > 0 ? "(nd_from_$a == $first_item || nd_size_$a < $size)"
                                     : block_.realigned != no_operand ? "true"
                                                                      : "$length % $lanes != 0";
        const int axis = block_.row_axes - 1;
        return fill(block_row_ends,
                    {{"rounds", divide_up(block_.rows() * lanes_, workers())},
                     {"has_ends", along(kernel_, axis, has_ends,
                                        {{"size", block_.extent[axis]}, {"length", length}, {"lanes", lanes_}})},
                     {"deal", deal(lanes_, "nd_row")},
                     {"row", item_row()},
                     {"start", own_start(kernel_, block_)},
                     {"lanes", lanes_},
                     {"in_range", is_in_range(block_.row_axes)},
                     {"item", at("nd_end < nd_head ? nd_end : nd_end + nd_middle", item_body(is_interior))}});
    }

    bool updates_in_place() const { return form_.has_aliases || found_.reads_what_it_writes(); }

    std::string all_items() {
        std::string fast = strips(true);
        if (!kernel_.has_edge()) return fast;
        const std::string is_interior = is_box_in_interior(kernel_, 0, "nd_from_$a", "nd_from_$a + nd_size_$a - 1");
        return interior_or_edge(is_interior, fast, strips(false));
    }

    const shared_block_form& form_;
    const block_layout& block_ = form_.block;
    const int lanes_ = form_.strip.lanes;
    std::string fills_, drains_;
};

inline generated_kernel write_kernel(const shared_block_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return shared_block_writer{lowered, all, device, form}.write();
}

inline traits traits_of(const shared_block_form& form) {
    const block_layout& block = form.block;
    return {{"shared blocks", true},
            {"shared blocks that reach beyond z", block.extent.product(grid_rank) > 1},
            {"shared blocks in place", form.has_aliases},
            {"shared blocks in 64 bits", !form.is_narrow},
            {"shared blocks of dense rows", block.has_dense_rows},
            {"shared blocks of skewed words", block.has_dense_rows && form.is_skewed},
            {"shared blocks of joined rows", block.row_axes > 1},
            {"shared blocks of joined crossing rows", block.crossed_axes > 1},
            {"shared blocks of aligned lanes", form.strip.lanes > 1 && !form.strip.is_unaligned},
            {"shared blocks of unaligned lanes", form.strip.is_unaligned},
            {"shared blocks of lanes that share an element", form.has_broadcast && form.strip.lanes > 1},
            {"shared blocks shifted to the output", block.realigned != no_operand},
            {"shared blocks walked across the rows", block.walk[0] != 0},
            {"shared blocks that overlap", block.period > 0}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

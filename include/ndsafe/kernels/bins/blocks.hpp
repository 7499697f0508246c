#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/bins/writer.hpp>
#include <ndsafe/kernels/parts/prefetch.hpp>

#include <cstddef>
#include <string>

// A kernel of bins on a CPU. A work-item takes a chunk, a block of items at a time. It finds their bins and settles any
// guesses in loops that vectorise, and then adds them one by one, to each copy in turn.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* binned_blocks = R"(
for (long nd_at_x = nd_from_x; nd_at_x < nd_to_x; nd_at_x += $block) {
    const long nd_count = min(nd_to_x - nd_at_x, (long)$block);
    int nd_found[$block];
    $value nd_values[$block];
    int nd_any = 0;
    $prefetch
    for (long nd_slot = 0; nd_slot < nd_count; ++nd_slot) {
        const long nd_x = nd_at_x + nd_slot;
        $item
        nd_any |= nd_found[nd_slot];
    }
    $settle
    long nd_slot = 0;
    while (nd_slot + $turn <= nd_count) {
        #pragma unroll
        for (int nd_turn = 0; nd_turn < $turn; ++nd_turn, ++nd_slot) {
            $add_in_turn
        }
    }
    for (; nd_slot < nd_count; ++nd_slot) {
        $add_rest
    }
}
)";

class bin_block_writer : bin_writer {
public:
    bin_block_writer(const ir::program& lowered, const operands& all, const target& device, const bin_block_form& form)
        : bin_writer{lowered, all, device, form, 1}, block_{form.block} {}

    generated_kernel write() {
        std::string row = fill(binned_blocks, {{"block", block_},
                                               {"value", value_type()},
                                               {"prefetch", prefetches()},
                                               {"item", item("nd_found[nd_slot]", "nd_values[nd_slot]")},
                                               {"settle", settle_block()},
                                               {"turn", std::max(table_.copies, unrolled_items)},
                                               {"add_in_turn", add_slot("nd_turn")},
                                               {"add_rest", add_slot("nd_slot")}});
        for (int axis = 1; axis < kernel_.form.axes(); ++axis)
            row = braced(along(kernel_, axis, "for (long nd_$a = nd_from_$a; nd_$a < nd_to_$a; ++nd_$a)"), row);
        return around(row);
    }

private:
    static constexpr index_t unrolled_items = 8; // an addition takes as long as a turn of the loop

    std::string settle_block() {
        const std::string lines = settle("nd_found[nd_slot]", "nd_values[nd_slot]");
        return lines.empty() ? lines
                             : braced("for (long nd_slot = 0; nd_any < 0 && nd_slot < nd_count; ++nd_slot)", lines);
    }

    std::string add_slot(const char* turn) {
        return text("int nd_bin = nd_found[nd_slot];\nconst ", value_type(), " nd_value = nd_values[nd_slot];\n",
                    add(text("(", turn, " & ", table_.copies - 1, ")"), rule_ == bin_rule::count ? "1u" : "nd_value"));
    }

    /// Nothing is loaded while a block is being added, so the hardware falls behind.
    std::string prefetches() {
        std::string lines;
        for (std::size_t view = 0; view < kernel_.all.size(); ++view) {
            const operand& part = kernel_.all[view];
            if (!can_move_in_bulk(part, kernel_.found.views[view]) || fixed_stride(part) < 1) continue;
            const std::string first =
                address_at(kernel_, view, [](int axis) { return axis == 0 ? "nd_at_x" : "nd_$a"; });
            lines += prefetch_lines(kernel_, first, text("nd_count * ", fixed_stride(part) * part.of->size),
                                    tuning::prefetch_bytes);
        }
        return lines;
    }

    const index_t block_;
};

inline generated_kernel write_kernel(const bin_block_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return bin_block_writer{lowered, all, device, form}.write();
}

inline traits traits_of(const bin_block_form& form) {
    return {{"bins in blocks", true},
            {"bins in blocks of several rows", form.axes() > 1},
            {"bins in blocks with copies", form.table.copies > 1},
            {"bins in blocks with spills", form.rule == bin_rule::add_exactly},
            {"bins in blocks with a cache", form.table.is_cache()},
            {"bins in blocks with windows", form.table.has_windows()}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

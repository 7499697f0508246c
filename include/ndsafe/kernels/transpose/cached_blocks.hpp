#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/row_writer.hpp>
#include <ndsafe/kernels/transpose/block.hpp>
#include <ndsafe/kernels/transpose/cached_block.hpp>
#include <ndsafe/kernels/transpose/cached_block_placement.hpp>

#include <cstddef>
#include <string>

// An item kernel with crossing views on a CPU. A work-item moves its block of each into an array, runs the rows of
// items, and moves back what they have written.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

class cached_block_writer : row_writer {
public:
    cached_block_writer(const ir::program& lowered, const operands& all, const target& device,
                        const cached_block_form& form)
        : row_writer{lowered, all, device, addressing_of(form), form.streamed}, block_{form.block} {}

    /// A row that joins several axes runs on past the end of x, which a kernel that ignores its axes cannot tell.
    generated_kernel write() {
        std::string before = block_bounds(kernel_, block_), after;
        for (int axis = 1; axis < kernel_.form.rank; ++axis)
            before += along(kernel_, axis,
                            axis < block_.row_axes ? "const long nd_to_$a = nd_from_$a + 1;\n"
                                                   : "const long nd_to_$a = nd_from_$a + nd_size_$a;\n");
        for (std::size_t view = 0; view < kernel_.all.size(); ++view) {
            if (!block_.holds(view)) continue;
            cached_block held{kernel_, block_, view, found_.views[view]};
            if (found_.views[view].is_read) before += held.move(true);
            if (found_.views[view].is_written) after += held.move(false);
        }
        int next = block_.row_axes;
        while (next + 1 < block_.axes && block_.extent[next] == 1)
            ++next;
        const std::string loops = rows([&] { return own_items(); }, {.axis = next, .are_short = true});
        return finish_kernel(kernel_, text(before, loops, "\n", after));
    }

private:
    std::string own_items() {
        return text(row_span(kernel_, block_, 1, "nd_$a"), "\nconst long nd_row_from = nd_from_x + min(",
                    own_start(kernel_, block_), ", nd_tail), nd_row_to = nd_from_x + nd_tail;");
    }

    const block_layout& block_;
};

inline generated_kernel write_kernel(const cached_block_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return cached_block_writer{lowered, all, device, form}.write();
}

inline traits traits_of(const cached_block_form& form) {
    return {{"cached blocks", true},
            {"cached blocks that reach beyond z", form.block.extent.product(grid_rank) > 1},
            {"cached blocks in place", form.has_aliases},
            {"cached blocks of dense rows", form.block.has_dense_rows},
            {"cached blocks of joined rows", form.block.row_axes > 1},
            {"cached blocks of joined crossing rows", form.block.crossed_axes > 1},
            {"cached blocks past the cache", form.streamed != no_operand},
            {"cached blocks walked across the rows", form.block.walk[0] != 0},
            {"cached blocks that overlap", form.block.period > 0}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

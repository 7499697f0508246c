#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/map/chunk_placement.hpp>
#include <ndsafe/kernels/parts/row_writer.hpp>

#include <string>

// An item kernel on a CPU. A work-item runs a chunk of rows.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

class chunk_writer : row_writer {
public:
    chunk_writer(const ir::program& lowered, const operands& all, const target& device, const chunk_form& form)
        : row_writer{lowered, all, device, addressing_of_rows(form), form.streamed}, form_{form} {}

    generated_kernel write() {
        const std::string loops =
            rows([&] { return own_items(); }, {.axis = form_.row_width > 0 ? 0 : 1, .are_short = false});
        return finish_kernel(kernel_, chunk_bounds(kernel_) + loops);
    }

private:
    static addressing addressing_of_rows(const chunk_form& form) {
        addressing how = addressing_of(form);
        if (form.channels > 1) how.packed_row = form.channels;
        return how;
    }

    std::string own_items() const {
        if (form_.channels > 1) return "const long nd_row_from = nd_from_y, nd_row_to = nd_to_y;";
        return text("const long nd_row_from = nd_from_x, nd_row_to = ",
                    form_.row_width > 0 ? text("nd_from_x + ", form_.row_width) : "nd_to_x", ";");
    }

    const chunk_form& form_;
};

inline generated_kernel write_kernel(const chunk_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return chunk_writer{lowered, all, device, form}.write();
}

inline traits traits_of(const chunk_form& form) {
    return {{"chunks", true},
            {"chunks on a folded grid", form.axes() > grid_rank},
            {"chunks as one row", form.is_flat},
            {"chunks in place", form.has_aliases},
            {"chunks past the cache", form.streamed != no_operand},
            {"chunks with a broadcast", form.has_broadcast},
            {"chunks of short rows", form.row_width > 0},
            {"chunks of channels", form.channels > 1}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <bit>
#include <string>

// Totals are combined in halves: in each round, those below `nd_half` take in the ones that lie `nd_half` further on.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The loop over the rounds that leave `kept` of `count` totals.
inline std::string halving_rounds(index_t count, index_t kept, const std::string& round) {
    const index_t first_half = kept * static_cast<index_t>(std::bit_ceil(to_size(count / kept)) / 2);
    return braced(text("for (int nd_half = ", first_half, "; nd_half >= ", kept, "; nd_half /= 2)"), round);
}

/// One work-item runs `combine` for each `nd_column` that takes in another.
inline std::string tree_in_loops(index_t count, index_t kept, const std::string& combine) {
    const std::string columns =
        text("for (int nd_column = 0; nd_column < min(nd_half, ", count, " - nd_half); ++nd_column)");
    return "#pragma unroll\n" + halving_rounds(count, kept, braced(columns, combine));
}

/// Each work-item has one total, and runs `combine` in the rounds in which it `takes_another`.
inline std::string tree_in_work_group(index_t count, const std::string& takes_another, const std::string& combine,
                                      const char* barrier) {
    return halving_rounds(count, 1, braced(text("if (", takes_another, ")"), combine) + barrier);
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

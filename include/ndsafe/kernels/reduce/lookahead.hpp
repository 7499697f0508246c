#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/kernels/parts/prefetch.hpp>
#include <ndsafe/kernels/parts/strip.hpp>
#include <ndsafe/kernels/reduce/cell_placement.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// What is read next lies some rows further on, unless those are very far apart.
inline constexpr const char* lookahead_distance = R"(
long nd_lookahead(long pitch, long rows, long along_row) {
    const long size = max(pitch, -pitch);
    return size == 0 || size * rows > $band ? along_row : pitch * max(rows, $least / size + 1);
}
)";

/// Asks for cache lines ahead of a CPU's reads. Its own prefetcher stops at each page, and misses short rows.
class lookahead {
public:
    /// Covers the views before `end` that are read in order. `rows` along `axis` are read together.
    lookahead(kernel_text& kernel, const survey& known, const cell_form& form, std::size_t end, int axis,
              const std::string& rows, index_t along_row)
        : kernel_{kernel}, form_{form} {
        for (std::size_t view = 0; view < end && form.is_sequential; ++view) {
            const operand& source = kernel.all[view];
            if (!can_move_in_bulk(source, known.views[view]) || repeats_along_x(source)) continue;
            views_.push_back(view);
            pitch_ = std::max(pitch_, source.of->size * std::abs(fixed_stride(source)));
            kernel.types.require(fill(lookahead_distance, {{"band", band_bytes}, {"least", tuning::prefetch_bytes}}));
            declarations_ += text("const long nd_ahead", view, " = nd_lookahead(",
                                  axis < form.axes() ? kernel.stride_of(view, axis) : "0", " * ", source.of->size, ", ",
                                  rows, ", ", fixed_stride(source) < 0 ? -along_row : along_row, ");\n");
        }
    }

    const std::string& declarations() const { return declarations_; }
    index_t elements_per_line() const { return power_of_two_below(tuning::cache_line / pitch_); }

    /// The requests to make on reaching a strip of `repeats` positions, `step` apart.
    std::string at_strip(index_t repeats, index_t step) const {
        std::string fetches;
        for (const std::size_t view : views_)
            fetches += prefetch_line(kernel_, own_address(kernel_, view), text("nd_ahead", view));
        const strip_shape strip{{.repeats = static_cast<int>(repeats), .axis = form_.axis}, text(step)};
        return fetches.empty() ? fetches : over_strip(kernel_, strip, 1, fetches);
    }

private:
    static constexpr index_t band_bytes = 131072; // of rows that are read together: two bands fit the second cache

    kernel_text& kernel_;
    const cell_form& form_;
    lean_vector<std::size_t> views_;
    index_t pitch_ = 1; // the most bytes between neighbours along x
    std::string declarations_;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/kernels/map/policy.hpp>
#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <cstddef>

// How a CPU shares out the items of a launch: each work-item takes a chunk, which is a box of them.

namespace ndsafe::detail::codegen {

struct chunk_form : base_form {
    std::size_t streamed = no_operand; // the view that is written past the cache
    int row_width = 0;                 // if rows are short enough to unroll
    int channels = 1; // the length of rows that have no gaps between them, and are too short to be taken singly

    bool operator==(const chunk_form&) const = default;
};

static_assert(tuning::most_channels * tuning::cache_line < tuning::streamed_row_bytes, "channels never stream");

inline chunk_form place_chunks(const situation& s, const map_policy& policy, chunk_form form, placement& result) {
    const shape_t items = extent_of(result.provable);
    const shape_t unit = s.shape.range.has_group_size()
                             ? s.shape.range.group
                             : shape_t::sizes(s.found.has_long_loops ? 1 : tuning::cache_line);
    const index_t most = s.found.has_long_loops ? policy.chunk_items_with_loops : items.product();
    const index_t wanted = std::min(items_per_chunk(s, items.product()), most);
    result.span = chunk_of(items, wanted, unit);
    form.streamed = choose_streamed(s, items, items[0], tuning::streamed_row_bytes);
    const bool is_large = items.product() * s.found.operations >= tuning::chunk_operations;
    if (is_large && is_light(s.found) && items[0] <= std::min(policy.chunk_short_row, result.span[0]))
        form.row_width = static_cast<int>(items[0]);
    if (form.row_width > 0 && form.axes() > 1 && items[0] <= tuning::most_channels && result.provable.first[0] == 0 &&
        has_packed_rows(s, s.all.size(), items[0]))
        form.channels = form.row_width;
    result.numbers[setting::chunk] = result.span;
    result.work_items.extent = count_groups(items, result.span);
    result.work_items.group = shape_t::all(1);
    return form;
}

} // namespace ndsafe::detail::codegen

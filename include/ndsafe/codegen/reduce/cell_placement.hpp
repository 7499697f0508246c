#pragma once

#include <ndsafe/codegen/reduce/roles.hpp>
#include <ndsafe/codegen/sharing.hpp>
#include <ndsafe/codegen/tuning.hpp>

#include <algorithm>
#include <cstdlib>

namespace ndsafe::detail::codegen {

/// How many accumulators a CPU work-item has.
inline index_t column_count(const type& accumulator) {
    return power_of_two_below(tuning::reduce_column_bytes / accumulator.size);
}

/// A CPU work-item keeps a row of accumulators, so that its loops vectorise. Either each stands for one column of some
/// tiles, or, where a tile is a few long rows, they take the elements of a row in turn. A *cell* is a part of a tile.
inline void place_cells(const situation& s, const triple& extent, const triple& tile, placement& result) {
    variant& form = result.form;
    const reduction_roles roles{s.all};
    const index_t columns = column_count(*s.all[roles.identity].of);
    // One cache line at a time keeps the reads in order, for the prefetcher. A gather is faster unvectorised.
    const index_t per_line =
        power_of_two_below(tuning::cache_line / std::max(widest_element(s, roles.results), s.all[0].of->size));
    const auto has_gaps = [](const operand& part) { return std::abs(fixed_stride(part)) != 1; };
    const bool is_contiguous =
        is_all_stageable(s, roles.results) && std::none_of(s.all.data(), s.all.data() + roles.results, has_gaps);
    const index_t lanes = is_contiguous ? std::min(per_line, columns) : 1;
    const index_t wanted = std::max<index_t>(items_per_chunk(s, extent.product()), 1024);
    const triple tiles = count_groups(extent, tile);
    const bool has_few_rows = tile[1] * tile[2] < tuning::reduce_batch;
    triple part{}, at_once{1, 1, 1};
    if (tile[0] > columns ||
        (has_few_rows && tile[0] >= std::max(tuning::reduce_long_row, lanes * tuning::reduce_batch))) {
        form.lanes = static_cast<int>(lanes);
        part = chunk_of(tile, std::min(wanted, longest_accumulation * lanes), {lanes * tuning::reduce_batch, 1, 1});
    } else {
        at_once = chunk_of({tiles[0], 1, 1}, columns / tile[0], at_once);
        const index_t rows = std::clamp<index_t>(wanted / (at_once[0] * tile[0]), 64, longest_accumulation);
        part = chunk_of(tile, rows * tile[0], {tile[0], 1, 1});
        form.axis = form.axes() == 1 ? -1 : part[1] >= tuning::reduce_batch ? 1 : longest_axis(part, 1);
    }
    form.repeats = is_light(s.found) && form.axis >= 0 ? tuning::reduce_batch : 1;

    const triple parts = count_groups(tile, part);
    result.partials = times(tiles, parts);
    form.is_last_pass = parts.product() == 1;
    result.span = chunk_of(result.partials, wanted / std::min(part.product(), tile.product()), at_once);
    result.work_items = {form.axes(), count_groups(result.partials, result.span), {1, 1, 1}};
    result.numbers[setting::parts] = parts;
    result.numbers[setting::part] = part;
    result.numbers[setting::chunk] = result.span;
    result.numbers[setting::at_once] = at_once;
    result.numbers[setting::end] = result.partials;
}

} // namespace ndsafe::detail::codegen

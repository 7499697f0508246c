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
    const auto has_gaps = [](const operand& part) {
        return tuning::x_gaps ? fixed_stride(part) == 0 : std::abs(fixed_stride(part)) != 1;
    };
    const bool is_contiguous =
        is_all_stageable(s, roles.results) && std::none_of(s.all.data(), s.all.data() + roles.results, has_gaps);
    const index_t lanes = is_contiguous ? std::min(per_line, columns) : 1;
    const index_t wanted = std::max<index_t>(items_per_chunk(s, extent.product()), 1024);
    const triple tiles = count_groups(extent, tile);
    const index_t rows = tile[1] * tile[2];
    const bool has_few_rows = rows < tuning::x_few_rows;
    const index_t batch = is_light(s.found) ? tuning::reduce_batch : 1;
    triple part{}, at_once{1, 1, 1};
    if (has_few_rows && batch > 1 && tile[0] >= tuning::x_least_unrolled && tile[0] <= tuning::x_unrolled) {
        part = tile;
        form.repeats = static_cast<int>(tile[0]);
    } else if (tile[0] > columns || (has_few_rows && tile[0] >= tuning::reduce_long_row)) {
        form.lanes = static_cast<int>(std::min(lanes, power_of_two_below(tile[0])));
        part = chunk_of(tile, std::min(wanted, longest_accumulation * form.lanes),
                        {form.lanes * tuning::reduce_batch, 1, 1});
        form.repeats = static_cast<int>(std::min(batch, tile[0] / form.lanes));
    } else {
        at_once = chunk_of({tiles[0], 1, 1}, columns / tile[0], at_once);
        const index_t width = std::min(at_once[0] * tile[0], extent[0]);
        part = chunk_of(tile, std::clamp<index_t>(wanted / width, 64, longest_accumulation) * tile[0], {tile[0], 1, 1});
        form.axis = form.axes() == 1 ? -1 : part[1] >= tuning::reduce_batch ? 1 : longest_axis(part, 1);
        form.tile_width = tile[0] == 1 ? 1 : 0;
        if (form.axis > 0) {
            form.lanes = static_cast<int>(lanes);
            form.repeats = static_cast<int>(part[form.axis] < 4 * batch ? even_piece(part[form.axis], batch) : batch);
        }
    }

    form.is_staged =
        is_all_stageable(s, roles.results) && std::none_of(s.all.data(), s.all.data() + roles.results,
                                                           [](const operand& part) { return fixed_stride(part) == 0; });
    const triple parts = count_groups(tile, part);
    for (int axis = 0; axis < 3; ++axis)
        form.is_split[axis] = parts[axis] > 1 ? 1 : 0;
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

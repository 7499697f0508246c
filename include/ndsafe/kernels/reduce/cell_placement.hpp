#pragma once

#include <ndsafe/kernels/parts/sharing.hpp>
#include <ndsafe/kernels/reduce/policy.hpp>
#include <ndsafe/kernels/reduce/roles.hpp>
#include <ndsafe/kernels/tuning.hpp>

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace ndsafe::detail::codegen {

/// A CPU's work-item adds `lanes` neighbours along x to its accumulators, in batches of `repeats` along `axis`.
struct cell_form : reduction_form {
    int lanes = 1;
    int repeats = 1;
    int axis = 0;               // 0 for row cells; for column cells a later one, or -1 if there is only one row
    bool is_sequential = false; // every view is read in order along x, so it can be prefetched and loaded in vectors
    index_t few_rows = 0;       // of row cells: the rows of a lower tile are read together
    int end_block = 1;          // of column cells: the columns in which the end of a row is taken
    bool is_one_wide = false;   // of column cells: each tile is one column

    bool operator==(const cell_form&) const = default;
};

/// How many accumulators a CPU work-item has.
inline index_t column_count(const type& accumulator) {
    return power_of_two_below(tuning::column_bytes / accumulator.size);
}

/// How a CPU's work-items cut up the tiles.
struct cell_shape {
    shape_t part;                      // of one tile
    shape_t at_once = shape_t::all(1); // the tiles of a cell
};

/// The elements to load as one vector. One cache line at a time keeps the reads in order, for the prefetcher.
inline index_t cell_lanes(const situation& s, const cell_form& form) {
    const reduction_roles roles{s.all};
    // A gather is faster unvectorised, and so are steps over all but narrow elements.
    const auto has_gaps = [](const operand& part) {
        return std::abs(fixed_stride(part)) != 1 && !repeats_along_x(part) && !is_below_word(*part.of);
    };
    // A kernel's reads away from the item are mostly a stencil's, which vectorise as they would in a map.
    const bool may_vectorise = form.is_sequential || (is_kernel(s) && !s.found.has_long_loops);
    if (!may_vectorise || std::any_of(s.all.data(), s.all.data() + roles.results, has_gaps)) return 1;
    const index_t per_line = tuning::cache_line / std::max(widest_element(s, roles.results), s.all[0].of->size);
    return power_of_two_below(std::min(per_line, column_count(*s.all[roles.identity].of)));
}

/// Shapes the cells that take one row after another. `form` comes with the most lanes and repeats, and is cut to fit.
inline cell_shape shape_row_cells(const cell_policy& policy, const shape_t& tile, index_t wanted, bool has_narrow_sums,
                                  cell_form& form) {
    // Each channel has a power of two of the columns, and all together fill whole vectors.
    const index_t vector = std::min<index_t>(form.lanes, tuning::vector_items);
    const index_t each =
        std::max(power_of_two_below(form.lanes / form.channels), vector / std::gcd<index_t>(form.channels, vector));
    form.lanes = form.channels * static_cast<int>(std::min(each, power_of_two_below(tile[0] / form.channels)));
    form.repeats = static_cast<int>(std::min<index_t>(form.repeats, tile[0] / form.lanes));
    // Narrow sums stay narrow until a channel's columns have been added up.
    const index_t most = longest_accumulation * (has_narrow_sums ? 2 * form.channels : form.lanes);
    return {chunk_of(tile, std::min(wanted, most), shape_t::sizes(form.lanes * policy.batch))};
}

/// The same for cells that take several tiles side by side.
inline cell_shape shape_column_cells(const cell_policy& policy, const shape_t& extent, const shape_t& tile,
                                     index_t columns, index_t wanted, cell_form& form) {
    const shape_t tiles = count_groups(extent, tile);
    cell_shape cell{{}, chunk_of(shape_t::sizes(tiles[0]), columns / tile[0], shape_t::all(1))};
    index_t width = std::min(cell.at_once[0] * tile[0], extent[0]);
    form.is_one_wide = tile[0] == 1;
    form.lanes = form.axes() == 1 ? 1 : static_cast<int>(std::min<index_t>(form.lanes, power_of_two_below(width)));
    // The last block of a row repeats some of its elements.
    form.end_block = form.has_effects ? 1 : static_cast<int>(std::min<index_t>(form.lanes, policy.end_block));
    if (tile[1] == 1 && tile.product(2) > 1 && cell.at_once[0] == tiles[0]) {
        const index_t pitch = round_up(width, index_t{form.end_block});
        cell.at_once[1] = even_piece(tiles[1], std::max<index_t>(columns / pitch, 1));
        width *= cell.at_once[1];
    }
    const index_t rows = std::clamp(wanted / width, policy.least_rows, longest_accumulation);
    cell.part = chunk_of(tile, rows * tile[0], shape_t::sizes(tile[0]));
    form.axis = form.axes() == 1 ? -1 : cell.part[1] >= policy.batch ? 1 : longest_axis(cell.part, 1);
    const index_t height = form.axis < 0 ? 1 : cell.part[form.axis];
    if (height < index_t{4} * form.repeats) form.repeats = static_cast<int>(even_piece(height, form.repeats));
    return cell;
}

inline cell_form place_cells(const situation& s, const cell_policy& policy, cell_form form, const shape_t& extent,
                             const shape_t& tile, placement& result) {
    const reduction_roles roles{s.all};
    const type& accumulator = *s.all[roles.identity].of;
    const auto is_scattered = [](const operand& part) { return fixed_stride(part) == 0 && !repeats_along_x(part); };
    form.is_sequential = can_move_all_in_bulk(s, roles.results) &&
                         std::none_of(s.all.data(), s.all.data() + roles.results, is_scattered);
    form.lanes = static_cast<int>(cell_lanes(s, form));
    form.repeats = is_light(s.found) ? static_cast<int>(policy.batch) : 1;
    form.few_rows = policy.few_rows;

    const index_t wanted = std::max<index_t>(items_per_chunk(s, extent.product()), 1024);
    const bool has_few_rows = tile.product(1) < policy.few_rows;
    const bool is_unrolled = has_few_rows && form.repeats > 1 && tile[0] >= policy.least_unrolled &&
                             tile[0] <= longest_batch && tile[0] * s.found.operations <= ir::unrolled_operations &&
                             accumulator.size <= tuning::cache_line / 2;
    cell_shape cell{tile};
    if (is_unrolled && form.channels == 1) { // a row is one batch
        form.lanes = 1;
        form.repeats = static_cast<int>(tile[0]);
    } else if (form.channels > 1 || tile[0] > column_count(accumulator) ||
               (has_few_rows && tile[0] >= policy.long_row)) {
        cell = shape_row_cells(policy, tile, wanted, roles.has_narrow_sums(s.all), form);
    } else {
        // A light stencil takes a whole row in one loop, as in a map, so that only the items at its ends are checked.
        if (is_kernel(s) && !form.is_sequential && is_light(s.found)) form.lanes = form.repeats = 1;
        cell = shape_column_cells(policy, extent, tile, column_count(accumulator), wanted, form);
    }

    const auto& [part, at_once] = cell;
    const shape_t parts = count_groups(tile, part);
    for (int axis = 0; axis < max_rank; ++axis)
        form.is_split[axis] = parts[axis] > 1;
    result.partials = times(count_groups(extent, tile), parts);
    result.is_last_pass = form.is_last_pass = parts.product() == 1;
    result.span = chunk_of(result.partials, wanted / std::min(part.product(), tile.product()), at_once);
    result.work_items = {form.axes(), count_groups(result.partials, result.span), shape_t::all(1)};
    result.numbers[setting::parts] = parts;
    result.numbers[setting::part] = part;
    result.numbers[setting::chunk] = result.span;
    result.numbers[setting::at_once] = at_once;
    result.numbers[setting::end] = result.partials;
    return form;
}

} // namespace ndsafe::detail::codegen

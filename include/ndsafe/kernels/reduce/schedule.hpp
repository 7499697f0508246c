#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/kernels/reduce/column_cells.hpp>
#include <ndsafe/kernels/reduce/placement.hpp>
#include <ndsafe/kernels/reduce/row_cells.hpp>
#include <ndsafe/kernels/reduce/teams.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline generated_kernel generate_reduction(const ir::program& lowered, const operands& all, const target& device,
                                           const general_form& form) {
    if (!device.is_cpu) return team_writer{lowered, all, device, form}.write();
    return form.axis == 0 ? row_cell_writer{lowered, all, device, form}.write()
                          : column_cell_writer{lowered, all, device, form}.write();
}

inline traits describe_reduction(const general_form& form, const target& device) {
    const bool rows = device.is_cpu && form.axis == 0, columns = device.is_cpu && !rows, teams = !device.is_cpu;
    return {{"row cells", rows},
            {"row cells of one batch", rows && form.lanes == 1},
            {"row cells of channels", rows && form.channels > 1},
            {"row cells that leave partial results", rows && !form.is_last_pass},
            {"row cells of shuffled numbers", rows && form.is_shuffled},
            {"column cells", columns},
            {"column cells of one row", columns && form.axis < 0},
            {"column cells in vectors", columns && form.lanes > 1},
            {"column cells one wide", columns && form.tile_width == 1},
            {"column cells along z", columns && form.axis == 2},
            {"column cells that skip rows", columns && form.skips_rows},
            {"column cells that leave partial results", columns && !form.is_last_pass},
            {"teams", teams},
            {"teams of one work-item", teams && form.team.product() == 1},
            {"teams of aligned lanes", teams && form.lanes > 1 && !form.is_loose},
            {"teams of unaligned lanes", teams && form.is_loose},
            {"teams of ragged strips", teams && form.is_ragged},
            {"teams of thin tiles", teams && form.tile_width > 0},
            {"teams of channels", teams && form.channels > 1},
            {"teams repeated across rows", teams && form.axis > 0},
            {"teams that leave partial results", teams && !form.is_last_pass},
            {"teams of shuffled numbers", teams && form.is_shuffled}};
}

using reduce_form = family_form<generate_reduction, describe_reduction>;

NDSAFE_DETAIL_ENTRY_DATA schedule reduce_schedule{lower_reduction, place_as<reduce_form, place_reduction>,
                                                  traits_of_all<reduce_form>, plainest_as<reduce_form, false>, false};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

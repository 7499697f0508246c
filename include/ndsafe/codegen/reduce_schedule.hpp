#pragma once

#include <ndsafe/codegen/reduce/column_cells.hpp>
#include <ndsafe/codegen/reduce/placement.hpp>
#include <ndsafe/codegen/reduce/row_cells.hpp>
#include <ndsafe/codegen/reduce/teams.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline generated_kernel generate_reduction(const operands& all, const target& device, const survey& known,
                                           const variant& form) {
    if (!device.is_cpu) return team_writer{all, device, known, form}.write();
    return form.axis == 0 ? row_cell_writer{all, device, known, form}.write()
                          : column_cell_writer{all, device, known, form}.write();
}

NDSAFE_DETAIL_ENTRY_DATA schedule reduce_schedule{place_reduction, generate_reduction};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/codegen/items/chunks.hpp>
#include <ndsafe/codegen/items/placement.hpp>
#include <ndsafe/codegen/items/shared_blocks.hpp>
#include <ndsafe/codegen/items/strips.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline generated_kernel generate_items(const operands& all, const target& device, const survey& known,
                                       const variant& form) {
    if (device.is_cpu && !form.is_spread) return chunk_writer{all, device, known, form}.write();
    return form.block.crossed != 0 ? shared_block_writer{all, device, known, form}.write()
                                   : strip_writer{all, device, known, form}.write();
}

NDSAFE_DETAIL_ENTRY_DATA schedule item_schedule{place_items, generate_items};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

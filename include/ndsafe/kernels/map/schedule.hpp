#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/kernels/map/chunks.hpp>
#include <ndsafe/kernels/map/placement.hpp>
#include <ndsafe/kernels/map/strips.hpp>
#include <ndsafe/kernels/parts/lower_kernel.hpp>
#include <ndsafe/kernels/transpose/shared_blocks.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline generated_kernel generate_items(const ir::program& lowered, const operands& all, const target& device,
                                       const general_form& form) {
    if (device.is_cpu && !form.is_spread) return chunk_writer{lowered, all, device, form}.write();
    return form.block.crossed != 0 ? shared_block_writer{lowered, all, device, form}.write()
                                   : strip_writer{lowered, all, device, form}.write();
}

inline traits describe_items(const general_form& form, const target& device) {
    const block_form& block = form.block;
    const bool has_blocks = block.crossed != 0, is_realigned = form.realigned != no_operand;
    const bool chunks = device.is_cpu && !form.is_spread && !has_blocks, cached = device.is_cpu && has_blocks;
    const bool strips = !device.is_cpu && !has_blocks, shared = !device.is_cpu && has_blocks;
    return {{"chunks", chunks},
            {"chunks as one row", chunks && form.is_flat},
            {"chunks in place", chunks && form.has_aliases},
            {"chunks past the cache", chunks && form.streamed != no_operand},
            {"chunks of short rows", chunks && form.row_width > 0},
            {"chunks of channels", chunks && form.channels > 1},
            {"items spread over a CPU", form.is_spread},
            {"cached blocks", cached},
            {"cached blocks in place", cached && form.has_aliases},
            {"cached blocks of dense rows", cached && block.has_dense_rows},
            {"cached blocks of joined rows", cached && block.row_axes > 1},
            {"cached blocks of joined crossing rows", cached && block.crossed_axes > 1},
            {"cached blocks past the cache", cached && form.streamed != no_operand},
            {"cached blocks that overlap", cached && block.period > 0},
            {"strips", strips},
            {"strips as one row", strips && form.is_flat},
            {"strips in place", strips && form.has_aliases && form.is_staged},
            {"strips in 64 bits", strips && !form.is_narrow},
            {"strips loaded first", strips && form.is_staged},
            {"strips of aligned lanes", strips && form.lanes > 1 && !form.is_loose},
            {"strips of unaligned lanes", strips && form.is_loose},
            {"strips shifted to the output", strips && is_realigned},
            {"strips repeated along x", strips && form.repeats > 1 && form.axis == 0},
            {"strips repeated across rows", strips && form.repeats > 1 && form.axis > 0},
            {"shared blocks", shared},
            {"shared blocks in place", shared && form.has_aliases},
            {"shared blocks in 64 bits", shared && !form.is_narrow},
            {"shared blocks of dense rows", shared && block.has_dense_rows},
            {"shared blocks of skewed words", shared && block.has_dense_rows && block.is_skewed},
            {"shared blocks of joined rows", shared && block.row_axes > 1},
            {"shared blocks of joined crossing rows", shared && block.crossed_axes > 1},
            {"shared blocks of aligned lanes", shared && form.lanes > 1 && !form.is_loose},
            {"shared blocks of unaligned lanes", shared && form.is_loose},
            {"shared blocks shifted to the output", shared && is_realigned},
            {"shared blocks that overlap", shared && block.period > 0}};
}

using item_form = family_form<generate_items, describe_items>;

NDSAFE_DETAIL_ENTRY_DATA schedule item_schedule{lower_kernel, place_as<item_form, place_items>,
                                                traits_of_all<item_form>, plainest_as<item_form, false>, false};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

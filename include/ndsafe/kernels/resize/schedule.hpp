#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/kernels/resize/column_walk.hpp>
#include <ndsafe/kernels/resize/plane_walk.hpp>
#include <ndsafe/kernels/resize/policy.hpp>
#include <ndsafe/kernels/resize/row_ring.hpp>
#include <ndsafe/kernels/resize/single_row.hpp>
#include <ndsafe/kernels/resize/variant.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/opencl/preamble.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

// The resize kernels as a family like any other, though no user's code goes into them.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// The positions of a resize's operands: three whole buffers, and the `resize_geometry` that says what lies where.
struct resize_operand {
    static constexpr std::size_t destination = 0, source = 1, tables = 2, geometry = 3;
};

/// A kernel's variant says what the buffers hold, so here they are bytes, and all resizes are one family.
inline operands blank_resize_operands() {
    operands all(resize_operand::geometry, {.kind = operand_kind::view, .of = &type_of<std::uint8_t>, .rank = 1});
    append_value(all, resize_geometry{});
    return all;
}

inline std::string resize_source(const resize_variant& variant, const resize_policy& policy) {
    if (variant.kernel == resize_kernel::column_walk) return column_walk_source(variant, policy.column);
    if (variant.kernel == resize_kernel::plane_walk) return plane_walk_source(variant, policy.plane);
    return variant.kernel == resize_kernel::row_ring ? row_ring_source(variant, policy.cpu)
                                                     : single_row_source(variant);
}

inline codegen::generated_kernel write_kernel(const resize_variant& variant, const ir::program& lowered,
                                              const operands& all, const codegen::target& device) {
    const resize_policy policy = resize_policy_for(device);
    const type& geometry = *all[resize_operand::geometry].of;
    codegen::preamble types;
    types.keeps_names = true;
    if (variant.uses_doubles()) types.require_doubles();

    codegen::generated_kernel made;
    made.arguments.add({argument::source::bytes, resize_operand::geometry}, geometry, types.name(geometry));
    // The tables are passed twice, as firsts and as weights.
    made.buffers = {resize_operand::destination, resize_operand::source, resize_operand::tables,
                    resize_operand::tables};
    made.source = types.source() + resize_source(variant, policy);
    made.where = lowered.where;
    made.uses_doubles = types.uses_doubles();
    if (variant.kernel == resize_kernel::plane_walk && variant.accepts_ptx)
        made.options = text(" -cl-nv-maxrregcount=", policy.plane.most_registers);
    return made;
}

inline codegen::traits traits_of(const resize_variant& form) {
    using enum resize_kernel;
    const bool columns = form.kernel == column_walk, planes = form.kernel == plane_walk;
    const bool ring = form.kernel == row_ring, row = form.kernel == single_row;
    const bool is_cpu = form.is_cpu(), has_depth = form.taps[2] != 1, has_alpha = form.alpha.any();
    const bool has_narrow_lanes = form.blends && form.from.lane_bytes < 4 && !form.from.is_half();
    return {{"column walk", columns},
            {"column walk that copies", columns && !form.blends},
            {"column walk with alpha", columns && has_alpha},
            {"column walk through a volume", columns && has_depth},
            {"column walk of shifted words", columns && form.is_shifted},
            {"column walk from strided rows", columns && !form.from.is_dense},
            {"column walk that keeps a window", columns && form.spread == 0},
            {"column walk that keeps sums", columns && form.spread > 0},
            {"column walk that skips rows", columns && form.skips_rows},
            {"column walk of blocks", columns && form.block > 1},
            {"column walk of several strips", columns && form.run > form.strip},
            {"column walk that stores pixels", columns && form.store == resize_store::pixels},
            {"column walk that stores strips", columns && form.store == resize_store::strips},
            {"column walk that stores lines", columns && form.store == resize_store::lines},
            {"column walk past the cache, in PTX", columns && form.streams},
            {"plane walk", planes},
            {"plane walk with alpha", planes && has_alpha},
            {"plane walk through a volume", planes && has_depth},
            {"plane walk of packed lanes", planes && form.word_bytes > form.from.lane_bytes},
            {"plane walk that reads rows again", planes && form.spread == 0},
            {"plane walk with gaps", planes && form.gap_period > 0},
            {"plane walk of several rows at once", planes && form.rows > 1},
            {"plane walk of few taps along x", planes && form.taps[0] > 0},
            {"plane walk of many taps along x", planes && form.taps[0] == 0},
            {"GPU resize in doubles", !is_cpu && form.uses_doubles()},
            {"GPU resize to another type", !is_cpu && form.from.kind != form.to.kind},
            {"GPU resize to strided rows", !is_cpu && !form.to.is_dense},
            {"GPU resize of subnormals, in PTX", form.reads_subnormals()},
            {"GPU resize of signed lanes, in PTX", form.accepts_ptx && has_narrow_lanes && !form.reads_subnormals()},
            {"GPU resize with alpha, in PTX", form.accepts_ptx && has_narrow_lanes && form.alpha.divides},
            {"row ring", ring},
            {"row ring that copies", ring && !form.blends},
            {"row ring with alpha", ring && has_alpha},
            {"row ring that looks for opaque rows", ring && opaque_alpha(form) > 0},
            {"row ring through a volume", ring && has_depth},
            {"row ring by pixels", ring && form.run == 0},
            {"row ring by shuffles", ring && form.run > 0},
            {"row ring from strided rows", ring && !form.from.is_dense},
            {"row ring past the cache", ring && form.streams},
            {"single row", row},
            {"single row with alpha", row && has_alpha},
            {"single row through a volume", row && has_depth},
            {"single row of three lanes", row && form.lanes == 3},
            {"single row of one vector of taps", row && form.run == 1},
            {"single row of several vectors of taps", row && form.run == 0},
            {"CPU resize in doubles", is_cpu && form.uses_doubles()},
            {"CPU resize to another type", is_cpu && form.from.kind != form.to.kind},
            {"CPU resize to strided rows", is_cpu && !form.to.is_dense}};
}

namespace codegen {

inline ir::program lower_resize(const operands& /*all*/, const launch_shape& /*shape*/, const target& /*device*/) {
    ir::program lowered;
    lowered.where = "nd::interpolate";
    return lowered;
}

/// It has no `place`, because its tables and geometry are operands that follow from the plan. `plan_resize` comes
/// first.
inline constexpr schedule resize_schedule{lower_resize, nullptr, traits_of_all<resize_variant>};

} // namespace codegen

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END

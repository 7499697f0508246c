#pragma once

#include <ndsafe/algorithm/interpolation/axis_map.hpp>
#include <ndsafe/algorithm/interpolation/resize_cache.hpp>
#include <ndsafe/core/half.hpp>
#include <ndsafe/kernels/resize/plan.hpp>
#include <ndsafe/kernels/resize/policy.hpp>
#include <ndsafe/kernels/resize/schedule.hpp>
#include <ndsafe/kernels/resize/tuning.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/runtime/launch/kernel_cache.hpp>
#include <ndsafe/runtime/launch/shortcut.hpp>
#include <ndsafe/runtime/queue/submission.hpp>
#include <ndsafe/runtime/transfer/copy_layout.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>

// A resize from one device view to another by the kernels in kernels/resize, which read their weights from tables.

namespace ndsafe::detail {

/// Float sums of more taps than this need the compensation that only the fused form has.
inline constexpr index_t max_tabled_taps = 1024;

/// The kernels count the lanes of a row in 32 bits.
inline constexpr index_t max_tabled_size = index_t{1} << 26;

/// The one type of an element's scalars, if they are alike, adjacent, and blend as plain floating numbers.
inline const type* uniform_lane(const type& element) {
    if (is_floating_number(element) || (element.is_integer() && element.size < 8)) return &element;
    if (element.is_scalar()) return nullptr;
    if (element.kind != type_kind::structure) return uniform_lane(*element.element);
    const type* const lane = uniform_lane(*element.fields[0].of);
    index_t bytes = 0;
    for (const field& member : std::span{element.fields, to_size(element.count)}) {
        const type* const other = uniform_lane(*member.of);
        if (lane == nullptr || other == nullptr || !same_type(*lane, *other)) return nullptr;
        bytes += member.of->size;
    }
    return bytes == element.size ? lane : nullptr;
}

/// How the kernels see the elements of two views, if they can. Without blending, they move the widest words that fit.
inline std::optional<resize_variant> pixel_formats(const operand& source, const operand& destination, bool blends,
                                                   const alpha_steps& alpha) {
    const auto format_of = [&](const operand& view) -> std::optional<pixel_format> {
        const index_t bits =
            view.of->size | source.memory->alignment() | destination.memory->alignment() | tuning::load_bytes;
        const index_t alignment = bits & -bits;
        const type* const lane = blends ? uniform_lane(*view.of) : &word_type(std::min<index_t>(alignment, 4));
        if (lane == nullptr) return std::nullopt;
        return pixel_format{is_half(*lane) ? type_kind::floating : lane->kind, lane->size, view.of->size,
                            std::max<index_t>(alignment, lane->size), view.shape.stride[0] == 1};
    };
    const std::optional<pixel_format> from = format_of(source), to = format_of(destination);
    if (!from || !to) return std::nullopt;
    const index_t lanes = from->bytes / from->lane_bytes;
    if (lanes != 3 && (!std::has_single_bit(to_size(lanes)) || lanes > widest_vector)) return std::nullopt;
    // A lane finds its alpha in the same vector, and a CPU's vectors start where the destination's cache lines do.
    if (alpha.any() && (lanes == 1 || lanes == 3 || destination.memory->alignment() % to->bytes != 0))
        return std::nullopt;
    return resize_variant{.from = *from, .to = *to, .lanes = lanes, .blends = blends, .alpha = alpha};
}

/// The largest power of two that the address of each of a view's rows is a multiple of.
inline index_t row_alignment(const operand& view) {
    index_t bits = view.memory->alignment() | view.shape.offset * view.of->size;
    for (int axis = 1; axis < 3; ++axis)
        if (view.shape.extent[axis] > 1) bits |= view.shape.stride[axis] * view.of->size;
    return bits & -bits;
}

/// Whether the kernels can count that far, and tables would be read often enough to repay them.
inline bool suits_tables(const resize_request& request) {
    const shape_t &source_extent = request.source_extent, &extent = request.extent;
    for (int axis = 0; axis < 3; ++axis)
        if (std::max(source_extent[axis], extent[axis]) > max_tabled_size) return false;
    const index_t rows = std::max(source_extent[1] * source_extent[2], extent[1] * extent[2]);
    return rows >= tuning::resize_least_rows && request.most_taps() <= max_tabled_taps;
}

/// The part of a variant that the elements settle, unless they or the extents rule these kernels out.
inline std::optional<resize_variant> tabled_format(const operand& source, const operand& destination,
                                                   const resize_request& request, const device_limits& limits) {
    const bool blends = request.most_taps() > 1 || request.alpha.any() || !same_type(*source.of, *destination.of);
    const std::optional<resize_variant> format = pixel_formats(source, destination, blends, request.alpha);
    if (!format || !suits_tables(request) || (format->uses_doubles() && !limits.fp64)) return std::nullopt;
    return format;
}

inline resize_plan describe_resize(const operand& source, const operand& destination, resize_variant format,
                                   const resize_request& request, const resize_policy& policy) {
    format.accepts_ptx = policy.accepts_ptx;
    const auto axis = [&](int k) {
        const auto narrow = [k](const shape_t& sizes) { return static_cast<std::int32_t>(sizes[k]); };
        return resize_axis{source.shape.stride[k],           destination.shape.stride[k], narrow(request.source_extent),
                           narrow(destination.shape.extent), narrow(request.taps),        narrow(request.taps)};
    };
    const auto step = [&](int k) {
        const axis_map& map = request.maps[k];
        const bool are_apart = map.taps <= map.step / map.element || map.step == 0;
        return resize_step{map.step, map.element, are_apart ? 1 : divide_up(2 * map.reach, map.step)};
    };
    return {
        .policy = &policy,
        .variant = format,
        .geometry = {axis(0), axis(1), axis(2), source.shape.offset, destination.shape.offset, source.memory->bytes},
        .step_x = step(0),
        .step_y = step(1),
        .step_z = step(2),
        .source_alignment = source.memory->alignment(),
        .source_row_alignment = row_alignment(source),
        .destination_row_alignment = row_alignment(destination)};
}

/// Describes the tables, and tells the plan where they lie. A slab of the destination reads a part of those for the
/// whole.
inline table_request request_tables(resize_plan& plan, const resize_request& request, const operand& destination) {
    resize_geometry& g = plan.geometry;
    const int y = plan.swaps_y_and_z ? 2 : 1;
    resize_axis& cut = destination.rank - 1 == y ? g.y : g.z;
    const std::int32_t size = cut.size;
    if (destination.is_slab) cut.size = static_cast<std::int32_t>(request.extent[destination.rank - 1]);
    place_tables(g, plan.variant.uses_doubles());
    table_request tables{request.method,
                         plan.variant.uses_doubles(),
                         plan.variant.is_cpu() ? 1 : interleaved_entries,
                         {request.maps[0], request.maps[y], request.maps[3 - y]},
                         {g.x, g.y, g.z}};
    for (resize_axis& axis : tables.axes)
        axis.source_stride = axis.destination_stride = axis.tile = 0;
    if (destination.is_slab) {
        static_assert(shortcut::slab_grain % interleaved_entries == 0);
        cut.size = size;
        cut.firsts_at += static_cast<std::int32_t>(destination.held_first);
        cut.weights_at += static_cast<std::int32_t>(destination.held_first * entry_weights(cut));
    }
    return tables;
}

/// What a queue keeps from one resize to the next. A submission guards it.
struct resize_state {
    resize_cache tables;
    operands all = blank_resize_operands(); // filled in by each launch, which then allocates nothing
};

/// A kernel loops over its tasks, so it gets as many groups as one enqueue can take. Their items are counted in 31
/// bits, or fewer on a small device.
inline range_plan task_groups(index_t tasks, index_t group, const device_limits& limits) {
    const index_t most_items = (index_t{1} << (std::min(limits.address_bits, 32) - 1)) - 1;
    const index_t count = std::min({tasks, limits.max_groups[0], std::max<index_t>(most_items / group, 1)});
    return {1, {group, 1, 1}, {count * group, 1, 1}, {count, 1, 1}, {count, 1, 1}, 1};
}

/// Passes of those kernels, which are all planned and built before any is enqueued. It has the queue to itself.
class tabled_resize {
public:
    explicit tabled_resize(const queue& q)
        : queue_{q}, work_{q}, state_{cache_in<resize_state>(q.state().resize_cache, work_)},
          family_{kernel_cache::of(work_, q).family_for(codegen::resize_schedule, {}, state_.all)} {}

    /// Adds a pass between device views that have elements and do not overlap. If the elements, the extents or the
    /// device do not suit, it drops all the passes and returns false.
    bool add_pass(const operand& source, const operand& destination, const resize_request& request) {
        if (try_pass(source, destination, request)) return true;
        passes_.clear();
        return false;
    }

    void enqueue() {
        auto& [cache, all] = state_;
        for (const pass& each : passes_) {
            all[resize_operand::destination].memory = borrowed(each.destination.get());
            all[resize_operand::source].memory = borrowed(each.source.get());
            all[resize_operand::tables].memory = borrowed(&cache.tables_for(queue_, each.tables));
            std::memcpy(all[resize_operand::geometry].bytes.data(), &each.geometry, sizeof each.geometry);
            work_.use(*each.source, false);
            work_.use(*each.destination, true);
            each.kernel->bind_local_memory(each.local_bytes);
            static const codegen::placement in_geometry{}; // all the numbers are there
            each.kernel->run(work_, queue_, all, in_geometry, each.groups, {});
        }
    }

private:
    struct pass {
        std::shared_ptr<storage> source, destination;
        device_kernel* kernel;
        table_request tables;
        resize_geometry geometry;
        index_t local_bytes;
        range_plan groups;
    };

    /// A kernel's own limit on groups is known only once it is built, and may call for another plan.
    bool try_pass(const operand& source, const operand& destination, const resize_request& request) {
        device_limits limits = queue_.limits();
        const std::optional<resize_variant> format = tabled_format(source, destination, request, limits);
        if (!format) return false;
        const resize_policy policy = resize_policy_for(family_.device());
        const operand held = destination.is_slab ? slab_of(destination, destination.rank - 1, destination.held_first,
                                                           destination.held_end)
                                                 : destination;
        const resize_plan job = describe_resize(source, held, *format, request, policy);
        while (auto plan = plan_resize(job, limits)) {
            const table_request tables = request_tables(*plan, request, destination);
            if (table_bytes(tables) > std::min(tuning::resize_table_bytes, limits.max_allocation)) return false;
            device_kernel& kernel = family_.variant_for(state_.all, codegen::variant{plan->variant});
            limits.max_group_size = kernel.max_group_size(work_, queue_);
            if (plan->group > limits.max_group_size) continue;
            passes_.push_back({source.memory, destination.memory, &kernel, tables, plan->geometry, plan->local_bytes,
                               task_groups(plan->geometry.tasks, plan->group, limits)});
            return true;
        }
        return false;
    }

    const queue& queue_;
    submission work_;
    resize_state& state_;
    kernel_family& family_;
    lean_vector<pass> passes_;
};

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/algorithm/cast.hpp>
#include <ndsafe/algorithm/destination.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/materialise.hpp>
#include <ndsafe/algorithm/numbers.hpp>
#include <ndsafe/algorithm/on_device.hpp>
#include <ndsafe/algorithm/pipeline.hpp>
#include <ndsafe/algorithm/repeats.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/launch/nested_filters.hpp>
#include <ndsafe/runtime/memory/array.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace ndsafe {

namespace detail {

inline void copy_on_host(const operand& source, const operand& destination) {
    const host_elements from{*source.memory, source.shape, source.of->size};
    const host_elements to{*destination.memory, destination.shape, source.of->size};
    if (!views_overlap(source, destination)) {
        if (to.contiguous() != nullptr) return from.pack(0, from.size(), to.contiguous());
        if (from.contiguous() != nullptr) return to.unpack(0, to.size(), from.contiguous());
    }
    std::vector<std::byte> packed(to_size(from.size() * from.element_size()));
    from.pack(0, from.size(), packed.data());
    to.unpack(0, to.size(), packed.data());
}

/// `copy_device` for a source on the device that has parts to materialise.
NDSAFE_DETAIL_COLD inline void copy_materialising(const queue& q, const operands& source, const operand& destination) {
    const operands kernel = copy_kernel(source, destination);
    if (overlaps_hazardously(q, items_of(destination), kernel)) {
        const operand temporary = temporary_like(q, destination);
        copy_materialising(q, source, temporary);
        return copy_view(q, temporary, destination);
    }
    materialisation plan =
        plan_materialisation(kernel, survey_of(q, items_of(destination), kernel), destination, q.limits());
    if (plan.thickness == 0) return copy_device(q, source, destination);
    pipeline work = materialising_pipeline(q, plan);
    work.add_step([&](index_t first, index_t end) { dispatch(q, items_of(destination, first, end), plan.rest); });
    work.run(q, destination.shape.extent[destination.rank - 1], plan.thickness);
}

NDSAFE_DETAIL_ENTRY void compute_into(const queue& q, const operands& source, const operand& destination) {
    if (const deferred_storage* const deferred = first_deferred(source)) {
        if (!deferred->write_directly(q, source, destination)) compute_into(q, resolved(q, source), destination);
        return;
    }
    if (has_shortcut(source[0]) && !has_slabs(source)) {
        operands input = shortcut_input(source, 0);
        return source[0].faster->write(q, input, destination);
    }
    const auto write = [&](const operands& given) {
        const operands marked = has_repeats(given) ? with_repeats_marked(given) : operands{};
        const operands& parts = marked.empty() ? given : marked;
        if (destination.shape.size() > 0 && may_materialise(parts, q.limits()))
            return copy_materialising(q, parts, destination);
        copy_device(q, parts, destination);
    };
    // The copy may take a launch for each slab, and those share the evaluated inputs.
    if (has_nested_filters(source)) return write(on_device(q, unnested(q, source, destination.shape.size())));
    if (std::none_of(source.begin(), source.end(), is_host_view)) return write(source);
    write(on_device(q, source));
}

/// A new dense device view of the elements.
NDSAFE_DETAIL_ENTRY operand evaluated(const queue& q, const operands& source) {
    if (is_host_view(source[0])) return uploaded(q, source[0]);
    operand result = temporary_like(q, source[0]);
    compute_into(q, source, result);
    return result;
}

/// Copies between any mix of host and device. The extents and types are equal.
NDSAFE_DETAIL_ENTRY void copy_parts(const queue& q, const operands& source, const operand& destination) {
    const operand& root = source[0];
    if (is_host_view(root))
        return is_host_view(destination) ? copy_on_host(root, destination) : copy_to_device(q, root, destination);
    if (!is_host_view(destination)) return compute_into(q, source, destination);
    const bool is_stored = root.kind == operand_kind::view && !is_off_device(root);
    copy_to_host(q, is_stored ? root : evaluated(q, source), destination);
}

/// Gives a plain host range the extent of the other side, if their sizes agree.
inline void adopt_extent(operand& range, const operand& other) {
    if (range.shape.size() != other.shape.size()) return;
    range.rank = other.rank;
    range.shape = layout::dense(other.shape.extent);
}

enum class plain_range : std::uint8_t { neither, source, destination };

template <class Source, class Destination>
inline constexpr plain_range plain_range_of = host_range<Source>        ? plain_range::source
                                              : host_range<Destination> ? plain_range::destination
                                                                        : plain_range::neither;

template <class Source, class Destination>
using copy_check =
    destination_check<stored_type<element_of<Source>, Destination>,
                      plain_range_of<Source, Destination> == plain_range::neither ? rank_of<Source>
                                                                                  : view_type<Destination>::rank,
                      Destination>;

inline void check_equal_extents(const operand& source, const operand& destination, const char* where = "nd::copy") {
    if (source.shape.extent != destination.shape.extent)
        throw argument_error{text(where, " needs equal extents, but the source has ", extent_text(source),
                                  " and the destination ", extent_text(destination), "; slice or reshape one of them")};
}

inline void match_extents(operand& source, operand& destination, plain_range flexible) {
    if (flexible == plain_range::source) adopt_extent(source, destination);
    if (flexible == plain_range::destination) adopt_extent(destination, source);
    check_equal_extents(source, destination);
}

NDSAFE_DETAIL_ENTRY void checked_copy(const queue& q, const operands& source, operand destination,
                                      plain_range flexible) {
    if (flexible == plain_range::neither && same_type(*source[0].of, *destination.of)) {
        check_equal_extents(source[0], destination);
        return copy_parts(q, source, destination);
    }
    operands matched = source;
    match_extents(matched[0], destination, flexible);
    copy_parts(q, converted(*destination.of, matched), destination);
}

} // namespace detail

/// Writes the elements of `source` to `destination`, each on the host or the device and with any strides.
/// The types must agree, except that `float` and `nd::half` convert to each other. So must the extents, but a plain
/// host range needs only the same size. If the two overlap, it is as if the source were read first. Host memory is free
/// again on return; a copy within the device does not wait.
template <expression_like Source, viewable Destination>
void copy(const queue& q, Source&& source, Destination&& destination) {
    if constexpr (detail::copy_check<Source, Destination>::value) {
        const auto& elements = detail::as_expression(source);
        detail::checked_copy(q, elements.parts(), detail::destination_operand(destination),
                             detail::plain_range_of<Source, Destination>);
    }
}

/// A new array of the elements of `source`.
template <expression_like Source>
array<detail::element_of<Source>, detail::rank_of<Source>> evaluate(const queue& q, Source&& source) {
    const auto& elements = detail::as_expression(source);
    array<detail::element_of<Source>, detail::rank_of<Source>> result{q, elements.extent(), detail::uninitialized};
    detail::copy_parts(q, elements.parts(), detail::destination_operand(result));
    return result;
}

} // namespace ndsafe

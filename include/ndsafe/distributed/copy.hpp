#pragma once

#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/fill.hpp>
#include <ndsafe/distributed/deferred.hpp>
#include <ndsafe/distributed/device_group.hpp>
#include <ndsafe/distributed/dispatch.hpp>
#include <ndsafe/distributed/piece_sources.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace ndsafe {

namespace detail {

inline void copy_to_slabs(const group_state& group, const operands& source, const operand& destination) {
    slab_storage& array = *slabs_of(destination);
    piece_sources pieces{group, source, destination, "nd::copy"};
    const auto place_of = [&](const piece_source& local) {
        return trimmed(array.view_from(array.owner_of(local.covered.first), destination), local.covered);
    };
    const auto is_destination = [&](const operand& part) { return slabs_of(part) == &array; };
    const bool reads_around_itself =
        !pieces.is_pointwise() && std::any_of(source.begin(), source.end(), is_destination);

    if (pieces.all().size() > 1 && source[0].kind == operand_kind::computed)
        group.together({"nd::copy's checks"}, [&] {
            for (piece_source& local : pieces.local()) {
                local.parts = on_device(local.on, std::move(local.parts));
                if (reads_around_itself) local.parts = {evaluated(local.on, local.parts)};
                const operand place = place_of(local);
                rehearse({local.on, items_of(place), copy_kernel(local.parts, place)});
            }
        });
    array.note_write();
    group.together({"nd::copy's writes"}, [&] {
        for (const piece_source& local : pieces.local()) {
            copy_parts(local.on, local.parts, place_of(local));
            start_now(local.on);
        }
    });
}

inline void copy_to_every_host(const group_state& group, const operands& source, const operand& destination) {
    piece_sources pieces{group, source, destination, "nd::copy"};
    if (source[0].kind == operand_kind::computed)
        group.together({"nd::copy's kernels"}, [&] {
            for (piece_source& local : pieces.local()) {
                local.parts = {evaluated(local.on, local.parts)};
                start_now(local.on);
            }
        });
    group.finish(); // so that a fault on any device leaves host memory as it was
    group.together({"nd::copy's downloads"}, [&] {
        for (const piece_source& local : pieces.local())
            copy_parts(local.on, local.parts, trimmed(destination, local.covered));
    });
    if (group.links->size() == 1) return;
    for (const piece& part : pieces.all())
        share(group, trimmed(destination, part.covered), group.rank_of(part.member));
}

inline void copy_in_group(const group_state& group, operands source, operand destination, plain_range flexible) {
    group.together({"nd::copy's extents"}, [&] {
        match_extents(source[0], destination, flexible);
        if (slabs_of(destination) == nullptr && !is_host_view(destination))
            throw argument_error{
                "a device group copies to an nd::partitioned or to host memory, not to one device's array"};
    });
    source = converted(*destination.of, resolved(group, std::move(source)));
    if (slabs_of(destination) != nullptr) return copy_to_slabs(group, source, destination);
    if (is_host_view(source[0])) return copy_on_host(source[0], destination);
    copy_to_every_host(group, source, destination);
}

} // namespace detail

/// Like `copy` on one queue, to an `nd::partitioned` or to host memory. Each device takes its own layers.
/// Under MPI, every rank gives a whole host source, and every rank's host destination gets all the elements.
template <expression_like Source, viewable Destination>
void copy(const device_group& devices, Source&& source, Destination&& destination) {
    if constexpr (detail::copy_check<Source, Destination>::value)
        detail::copy_in_group(*devices.state(), detail::as_expression(source).parts(),
                              detail::operand_of(view_of(destination)), detail::plain_range_of<Source, Destination>);
}

/// Like `fill` on one queue, for an `nd::partitioned`, or a member or lane of one.
template <viewable Destination, element Value = detail::element_of<Destination>>
void fill(const device_group& devices, Destination&& destination, const Value& value) {
    ndsafe::copy(devices, detail::constant_like(destination, value), destination);
}

} // namespace ndsafe

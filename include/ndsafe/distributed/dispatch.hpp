#pragma once

#include <ndsafe/algorithm/on_device.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/distributed/deferred.hpp>
#include <ndsafe/distributed/pieces.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/races/guarded_dispatch.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

namespace ndsafe::detail {

inline void check_writes_are_partitioned(const operands& all, const survey& found, const std::string& where) {
    for (std::size_t k = 0; k < all.size(); ++k)
        if (found.views[k].is_written && all[k].memory && slabs_of(all[k]) == nullptr)
            throw argument_error{text(where, " writes `", found.views[k].name,
                                      "` on a device group, so that must be an nd::partitioned")};
}

/// No device sees what another's items touch, so a race cannot be watched for, and has to be ruled out.
inline void check_writes_are_at_the_item(const queue& q, const range_shape& range, const operands& all,
                                         const survey& found) {
    const std::string& where = all[0].code->where();
    bool reads_neighbours = false;
    for (const view_usage& view : found.views) {
        if (view.is_written && !view.is_written_at_item)
            throw argument_error{text(where, " writes `", view.name,
                                      "` on a device group, so it may do that only by the item, as in ", view.name,
                                      "[i]")};
        reads_neighbours |= view.is_written && !view.is_only_at_item;
    }
    if (!reads_neighbours || range.extent.empty()) return;
    if (const std::string name = unproved_view(q, {range}, all); !name.empty())
        throw argument_error{text(where, " may race on `", name, "`, as it reads elements that other items may write, ",
                                  "and a device group cannot watch for that; write to another array")};
}

/// Makes every check that a launch would, so that no device starts unless all can.
inline void rehearse(const local_piece& local, const codegen::schedule& plan = codegen::item_schedule) {
    pending_launch launch{local.on, plan, local.shape, local.all};
    launch.prepare();
    for (const operand& part : local.all)
        if (part.memory) launch.work().check_reachable(*part.memory);
}

/// Checks a launch, and brings its halos up to date. Returns the pieces for this process to enqueue.
template <class Rehearse>
lean_vector<local_piece> ready_pieces(const group_state& group, const range_shape& range, const operands& all,
                                      Rehearse rehearse_piece) {
    const std::string& where = all[0].code->where();
    survey found;
    lean_vector<local_piece> pieces;
    group.together({"launch", range.extent}, [&] {
        found = survey_of(group.queues.front(), {range}, all);
        check_writes_are_partitioned(all, found, where);
        check_writes_are_at_the_item(group.queues.front(), range, all, found);
        pieces = local_pieces(group, range, all, where);
        for (local_piece& local : pieces) {
            local.all = on_device(local.on, std::move(local.all));
            if (local.shape.range.extent != range.extent) rehearse_piece(local);
        }
    });
    refresh_halos(all, found);
    for (std::size_t k = 0; k < all.size(); ++k)
        if (slab_storage* array = slabs_of(all[k]); array != nullptr && found.views[k].is_written) array->note_write();
    return pieces;
}

inline void dispatch_pieces(const group_state& group, const range_shape& range, const operands& all) {
    const lean_vector<local_piece> pieces =
        ready_pieces(group, range, all, [](const local_piece& local) { rehearse(local); });
    group.together({"enqueue", range.extent}, [&] {
        for (const local_piece& local : pieces) {
            dispatch(local.on, local.shape, local.all);
            start_now(local.on);
        }
    });
}

/// With one device and one slab of each array there is nothing to cut or exchange, so a launch need cost no more than
/// on a plain queue.
inline void dispatch_whole(const group_state& group, const range_shape& range, operands& all) {
    const std::string& where = all[0].code->where();
    for (operand& part : all) {
        if (!part.memory) continue;
        check_partitioned(group, part, range, where);
        part.memory = std::shared_ptr{slabs_of(part)->slabs.front().memory};
    }
    const launch_shape shape{range};
    pending_launch launch{group.queues.front(), schedule_for(shape, all), shape, all};
    check_writes_are_at_the_item(group.queues.front(), range, all, launch.found());
    launch.run();
}

/// Runs the item kernel at position 0 of `all` on every device of a group, each over its own layers.
NDSAFE_DETAIL_ENTRY void dispatch(const group_state& group, const range_shape& range, operands all) {
    all = resolved(group, std::move(all));
    const auto is_in_one_slab = [](const operand& part) {
        return !part.memory || (slabs_of(part) != nullptr && slabs_of(part)->slabs.size() == 1);
    };
    if (group.weights.size() == 1 && !range.extent.empty() && std::all_of(all.begin(), all.end(), is_in_one_slab))
        group.together({"launch"}, [&] { dispatch_whole(group, range, all); });
    else
        dispatch_pieces(group, range, all);
}

} // namespace ndsafe::detail

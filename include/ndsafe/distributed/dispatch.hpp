#pragma once

#include <ndsafe/algorithm/on_device.hpp>
#include <ndsafe/distributed/pieces.hpp>
#include <ndsafe/runtime/dispatch.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace ndsafe::detail {

inline void check_writes(const operands& all, const codegen::survey& found, const std::string& where) {
    for (std::size_t k = 0; k < all.size(); ++k) {
        const codegen::view_usage& view = found.views[k];
        if (!view.is_written || !all[k].memory) continue;
        if (slabs_of(all[k]) == nullptr)
            throw argument_error{
                text(where, " writes `", view.name, "` on a device group, so that must be an nd::partitioned")};
        if (!view.is_only_at_item)
            throw argument_error{text(where, " writes `", view.name,
                                      "` on a device group, so it may index that only by the item, as in ", view.name,
                                      "[i]")};
    }
}

/// Makes every check that a launch would, so that no device starts unless all can.
inline void rehearse(const local_piece& local) {
    pending_launch launch{local.on, schedule_for(local.shape, local.all), local.shape, local.all};
    launch.prepare();
    for (const operand& part : local.all)
        if (part.memory) launch.work().check_reachable(*part.memory);
}

/// Runs the item kernel at position 0 of `all` on every device of a group, each over its own layers.
inline void dispatch(const group_state& group, const range_shape& range, const operands& all) {
    const std::string& where = all[0].code->where();
    codegen::survey found;
    std::vector<local_piece> pieces;
    group.together({"launch", range.extent}, [&] {
        found = survey_of(group.queues.front(), {range}, all);
        check_writes(all, found, where);
        pieces = local_pieces(group, range, all, where);
        for (local_piece& local : pieces) {
            local.all = on_device(local.on, std::move(local.all));
            if (local.shape.range.extent != range.extent) rehearse(local);
        }
    });
    refresh_halos(all, found);
    for (std::size_t k = 0; k < all.size(); ++k)
        if (slab_storage* array = slabs_of(all[k]); array != nullptr && found.views[k].is_written) array->note_write();
    group.together({"enqueue", range.extent}, [&] {
        for (const local_piece& local : pieces) {
            dispatch(local.on, local.shape, local.all);
            if (group.weights.size() > 1) start_now(local.on);
        }
    });
}

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/distributed/halo_exchange.hpp>
#include <ndsafe/distributed/slab_storage.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/ir/survey.hpp>
#include <ndsafe/kernels/schedule.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

// Turns work on partitioned arrays into ordinary work on single queues.
namespace ndsafe::detail {

/// Layers of a range that lie in one slab of each array.
struct piece {
    std::size_t member;
    layers covered;
};

inline void check_partitioned(const group_state& group, const operand& part, const range_shape& range,
                              const std::string& where) {
    const slab_storage& array = *slabs_of(part);
    if (array.group.get() != &group)
        throw argument_error{
            text(where, " was given an nd::partitioned of another device group; use the one it was made on")};
    if (!array.is_shown_whole_by(part))
        throw argument_error{text(
            where, " was given a slice or another view of an nd::partitioned; pass it whole, or a member or lane")};
    if (array.depth() != range.extent[range.rank - 1])
        throw argument_error{
            text(where, " runs over extent ", join(range.extent, range.rank, "x"),
                 " but was given an nd::partitioned of extent ", join(array.extent, array.rank, "x"),
                 "; their last axes must agree",
                 array.depth() == 1 ? ", so keep what is broadcast along that axis in host memory" : "")};
}

/// The largest piece that starts at `layer`.
inline piece piece_at(index_t layer, const lean_vector<const slab_storage*>& arrays, const std::string& where) {
    const slab& leader = arrays.front()->owner_of(layer);
    piece found{leader.member, {layer, leader.owned.end}};
    for (const slab_storage* array : arrays) {
        const slab& owner = array->owner_of(layer);
        if (owner.member != found.member)
            throw argument_error{text(where, " was given arrays that have layer ", layer, " on devices ", found.member,
                                      " and ", owner.member, "; set or balance the weights before making any of them")};
        found.covered.end = std::min(found.covered.end, owner.owned.end);
    }
    return found;
}

/// The pieces of all processes, in order. Arrays too large for one allocation may be cut at different layers.
inline lean_vector<piece> cut_into_pieces(const group_state& group, const range_shape& range, const operands& all,
                                          const std::string& where) {
    lean_vector<const slab_storage*> arrays;
    for (const operand& part : all) {
        if (slabs_of(part) == nullptr) continue;
        check_partitioned(group, part, range, where);
        if (part.shape.size() > 0) arrays.push_back(slabs_of(part));
    }
    if (range.extent.empty()) return {};

    lean_vector<piece> pieces;
    const index_t depth = range.extent[range.rank - 1];
    if (arrays.empty()) {
        const std::vector<layers> shares = shares_by_weight(depth, group.weights);
        for (std::size_t member = 0; member < shares.size(); ++member)
            if (!shares[member].empty()) pieces.push_back({member, shares[member]});
    } else {
        for (index_t layer = 0; layer < depth; layer = pieces.back().covered.end)
            pieces.push_back(piece_at(layer, arrays, where));
    }
    return pieces;
}

/// A piece that this process runs.
struct local_piece {
    queue on;
    launch_shape shape;
    operands all;
};

inline local_piece localize(const group_state& group, const piece& part, const range_shape& range,
                            const operands& all) {
    local_piece local{group.queue_of(part.member), {.range = range, .whole = range.extent}, all};
    local.shape.first[range.rank - 1] = part.covered.first;
    local.shape.range.extent[range.rank - 1] = part.covered.count();
    local.shape.range.exact = range.exact && local.shape.range.extent == range.extent;
    for (operand& each : local.all) {
        const slab_storage* array = slabs_of(each);
        if (array == nullptr) continue;
        if (array->slabs.empty())
            each.memory = no_storage();
        else
            each = array->view_from(array->owner_of(part.covered.first), each);
    }
    return local;
}

inline lean_vector<local_piece> local_pieces(const group_state& group, const range_shape& range, const operands& all,
                                             const std::string& where) {
    lean_vector<local_piece> local;
    for (const piece& part : cut_into_pieces(group, range, all, where))
        if (group.is_local(part.member)) local.push_back(localize(group, part, range, all));
    return local;
}

/// Exchanges the stale halos of the arrays that are read away from the item.
inline void refresh_halos(const operands& all, const survey& found) {
    for (std::size_t k = 0; k < all.size(); ++k) {
        slab_storage* array = slabs_of(all[k]);
        if (array != nullptr && array->has_stale_halos && !found.views[k].is_only_at_item) halo_exchange{*array}.run();
    }
}

/// Drivers may hold work back until somebody waits, and then the devices would take turns.
inline void start_now(const queue& q) {
    check_status(clFlush(q.stream().native.get()), "clFlush");
}

} // namespace ndsafe::detail

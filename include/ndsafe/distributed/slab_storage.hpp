#pragma once

#include <ndsafe/core/ownership.hpp>
#include <ndsafe/distributed/group_state.hpp>
#include <ndsafe/distributed/partition.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>
#include <ndsafe/runtime/memory/storage.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace ndsafe::detail {

struct slab : slab_layers {
    std::shared_ptr<storage> memory{}; // null on other processes
};

/// Layers that one slab owns and another holds a copy of.
struct halo_link {
    std::size_t from;
    std::size_t to;
    layers copied;
    std::vector<std::byte> in_transit{};
};

/// The memory of a partitioned array. Views and expressions hold it like any storage, and so need not know about it.
struct slab_storage : storage {
    std::shared_ptr<group_state> group;
    const type* element = nullptr;
    int rank = 1;
    shape_t extent{};
    std::vector<slab> slabs;
    std::vector<halo_link> halo_links; // those with an end on this process, in the order that all processes agree on
    bool has_stale_halos = false;

    index_t depth() const { return extent[rank - 1]; }

    void note_write() { has_stale_halos = !slabs.empty() && slabs.front().held != slabs.front().owned; }

    /// The slab that owns a layer.
    const slab& owner_of(index_t layer) const {
        return *std::partition_point(slabs.begin(), slabs.end(), [&](const slab& s) { return s.owned.end <= layer; });
    }

    /// Some of the layers that a local slab holds, as an ordinary view.
    operand view_of_layers(const slab& holder, const layers& wanted) const {
        layout shape = layout::dense(extent);
        shape.offset = (wanted.first - holder.held.first) * shape.stride[rank - 1];
        shape.extent[rank - 1] = wanted.count();
        return {.kind = operand_kind::view, .of = element, .rank = rank, .shape = shape, .memory = holder.memory};
    }

    /// Whether a view has every element in its place, or the same member of each. It may be broadcast.
    bool is_shown_whole_by(const operand& view) const {
        const layout dense = layout::dense(extent);
        bool is_whole = view.rank == rank;
        for (int axis = 0; axis < max_rank; ++axis) {
            const index_t size = view.shape.extent[axis], bytes = view.shape.stride[axis] * view.of->size;
            is_whole &= extent[axis] == 1
                            ? size == 1 || bytes == 0
                            : size == extent[axis] && (extent.empty() || bytes == dense.stride[axis] * element->size);
        }
        return is_whole;
    }

    /// Such a view as the device of a local slab sees it.
    operand view_from(const slab& holder, operand whole) const {
        const index_t layer_bytes = layout::dense(extent).stride[rank - 1] * element->size;
        whole.shape.offset -= holder.held.first * (layer_bytes / whole.of->size);
        whole.memory = holder.memory;
        whole.is_slab = holder.held != layers{0, depth()};
        whole.held_first = holder.held.first;
        whole.held_end = holder.held.end;
        return whole;
    }
};

/// Null unless the operand is a partitioned array.
inline slab_storage* slabs_of(const operand& part) {
    const bool is_partitioned = part.memory && part.memory->kind == storage_kind::partitioned;
    return is_partitioned ? static_cast<slab_storage*>(part.memory.get()) : nullptr;
}

inline void link_halos(slab_storage& array) {
    for (std::size_t to = 0; to < array.slabs.size(); ++to) {
        const slab& holder = array.slabs[to];
        for (index_t layer = holder.held.first; layer < holder.held.end;) {
            const slab& owner = array.owner_of(layer);
            if (&owner != &holder && (owner.memory || holder.memory))
                array.halo_links.push_back(
                    {to_size(&owner - array.slabs.data()), to, common_layers(owner.owned, holder.held)});
            layer = owner.owned.end;
        }
    }
}

inline void add_slabs(slab_storage& array, index_t halo) {
    if (halo < 0) throw argument_error{text("a halo of ", halo, " layers is negative; use 0 for none")};
    const group_state& group = *array.group;
    const index_t bytes = bytes_of(array.extent.product(), array.element->size);
    const layer_sizes sizes{array.depth(), bytes == 0 ? 0 : bytes / array.depth(), halo};
    for (const slab_layers& cut : cut_into_slabs(sizes, group.weights, group.memories)) {
        slab& added = array.slabs.emplace_back(slab{cut});
        if (group.is_local(cut.member))
            added.memory = allocate_zeroed(group.queue_of(cut.member), cut.held.count() * sizes.bytes);
    }
    link_halos(array);
}

/// Filled with zeros.
inline std::shared_ptr<slab_storage> allocate_slabs(const std::shared_ptr<group_state>& group, const type& element,
                                                    int rank, const shape_t& extent, index_t halo) {
    auto array = share(new slab_storage);
    array->kind = storage_kind::partitioned;
    array->root = array.get();
    array->home = group->queues.front();
    array->context = array->home->stream().context;
    array->group = group;
    array->element = &element;
    array->rank = rank;
    array->extent = extent;
    group->together({"nd::partitioned", shape_t::position(fingerprint(extent.values), element.size, halo)},
                    [&] { add_slabs(*array, halo); });
    return array;
}

} // namespace ndsafe::detail

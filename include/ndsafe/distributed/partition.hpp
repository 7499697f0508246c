#pragma once

#include <ndsafe/core/error.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/text.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

// How an array is cut along its last axis, into *layers*. This needs no device.
namespace ndsafe::detail {

/// From `first` up to `end`.
struct layers {
    index_t first = 0;
    index_t end = 0;

    constexpr index_t count() const { return end - first; }
    constexpr bool empty() const { return end <= first; }
    constexpr bool operator==(const layers&) const = default;
};

constexpr layers common_layers(const layers& a, const layers& b) {
    return {std::max(a.first, b.first), std::min(a.end, b.end)};
}

/// The layers of each member of a group, in proportion to the weights. Some may be empty.
inline std::vector<layers> shares_by_weight(index_t depth, const std::vector<double>& weights) {
    const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
    std::vector<layers> shares;
    long double so_far = 0;
    for (const double weight : weights) {
        so_far += weight;
        const long double cut = so_far / total * static_cast<long double>(depth) + 0.5L;
        shares.push_back({shares.empty() ? 0 : shares.back().end,
                          cut >= static_cast<long double>(depth) ? depth : static_cast<index_t>(cut)});
    }
    return shares;
}

/// What one allocation of a partitioned array holds.
struct slab_layers {
    std::size_t member;
    layers owned;
    layers held; // with copies of its neighbours' nearest layers
};

struct member_memory {
    index_t max_allocation;
    index_t global_memory;
};

struct layer_sizes {
    index_t depth;
    index_t bytes; // of one layer
    index_t halo;

    constexpr layers with_halo(const layers& owned) const {
        return {owned.first - std::min(halo, owned.first), owned.end + std::min(halo, depth - owned.end)};
    }
};

/// How many slabs a member needs for its share.
inline index_t count_slabs(const layer_sizes& sizes, const layers& share, const member_memory& memory,
                           std::size_t member) {
    const index_t held = sizes.with_halo(share).count();
    if (held > memory.global_memory / sizes.bytes)
        throw limit_error{text("device ", member, " of the group would hold ", held * sizes.bytes,
                               " bytes of the array, but has ", memory.global_memory,
                               "; add devices, or give it a lower weight")};
    const index_t most_held = memory.max_allocation / sizes.bytes;
    if (held <= most_held) return 1;
    if (sizes.halo >= divide_up(most_held, 2))
        throw limit_error{text("one layer of ", sizes.bytes, " bytes and a halo of ", sizes.halo,
                               " exceed the limit of ", memory.max_allocation, " bytes for one allocation on device ",
                               member, " of the group; make the last axis the longest, or narrow the halo")};
    return divide_up(share.count(), most_held - 2 * sizes.halo);
}

/// In order of their layers. An array without elements has none.
inline std::vector<slab_layers> cut_into_slabs(const layer_sizes& sizes, const std::vector<double>& weights,
                                               const std::vector<member_memory>& memories) {
    if (sizes.bytes == 0) return {};
    std::vector<slab_layers> slabs;
    const std::vector<layers> shares = shares_by_weight(sizes.depth, weights);
    for (std::size_t member = 0; member < shares.size(); ++member) {
        layers rest = shares[member];
        if (rest.empty()) continue;
        for (index_t left = count_slabs(sizes, rest, memories[member], member); left > 0; --left) {
            const layers owned{rest.first, rest.first + divide_up(rest.count(), left)};
            slabs.push_back({member, owned, sizes.with_halo(owned)});
            rest.first = owned.end;
        }
    }
    return slabs;
}

} // namespace ndsafe::detail

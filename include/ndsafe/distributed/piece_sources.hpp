#pragma once

#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/position_text.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/distributed/pieces.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

// Turns an expression over partitioned arrays into ordinary expressions, which the algorithms take as they are.
namespace ndsafe::detail {

inline operand trimmed(const operand& part, const layers& kept) {
    return slab_of(part, part.rank - 1, kept.first, kept.first + kept.count());
}

/// Some layers of any expression, which goes on seeing whole arrays and their indices.
inline operands window(const operands& source, const layers& shown) {
    const int rank = source[0].rank;
    const auto shifted = [&] {
        return text("[](nd::index<Rank> i) { return source(", for_each_axis(rank, ", ", "i[$n]"), " + first); }");
    };
    return computed_view({"a device group's piece", shifted}, *source[0].of,
                         {rank, trimmed(source[0], shown).shape.extent},
                         {{"source", source}, {"first", value_parts(shown.first)}});
}

/// Gives every process the elements that one of them has.
inline void share(const group_state& group, const operand& on_host, int owner) {
    const host_elements elements{*on_host.memory, on_host.shape, on_host.of->size};
    if (elements.contiguous() != nullptr)
        return group.links->broadcast({owner, {elements.contiguous(), to_size(elements.bytes())}});
    std::vector<std::byte> packed(to_size(elements.bytes()));
    elements.pack(0, elements.size(), packed.data());
    group.links->broadcast({owner, packed});
    elements.unpack(0, elements.size(), packed.data());
}

/// The layers of an expression that one queue computes.
struct piece_source {
    queue on;
    layers covered;
    operands parts;
};

/// How a group evaluates `source`. Making one checks the arrays and brings their halos up to date, on every process.
class piece_sources {
public:
    /// If `destination` is partitioned, each piece lies in one of its slabs.
    piece_sources(const group_state& group, const operands& source, const operand& destination,
                  const std::string& where) {
        const range_shape range{source[0].rank, source[0].shape.extent};
        const operands all = copy_kernel(source, destination);
        const std::size_t first = all.size() - source.size();
        survey found;
        group.together({where, source[0].shape.extent}, [&] {
            found = survey_of(group.queues.front(), {range}, all);
            all_ = cut_into_pieces(group, range, all, where);
            is_pointwise_ = looks_only_at_the_item(all, found);
            for (const piece& part : all_) {
                if (!group.is_local(part.member)) continue;
                const local_piece local = localize(group, part, range, all);
                add(local.on, part.covered, {local.all.begin() + static_cast<std::ptrdiff_t>(first), local.all.end()});
            }
        });
        refresh_halos(all, found);
        if (all_.size() > 1 && std::any_of(source.begin(), source.end(), is_costly_broadcast))
            group.together({"the inputs that are broadcast"}, [&] {
                for (piece_source& local : local_)
                    local.parts = with_broadcasts_evaluated(local, found, first);
            });
    }

    const lean_vector<piece>& all() const { return all_; }
    lean_vector<piece_source>& local() { return local_; }

    /// Whether each element comes from the same position of each array, without the position itself being used.
    bool is_pointwise() const { return is_pointwise_; }

private:
    static bool looks_only_at_the_item(const operands& all, const survey& found) {
        for (std::size_t k = 0; k < all.size(); ++k)
            if (all[k].has_shape() && !(found.is_at_item(k) && found.views[k].is_only_at_item)) return false;
        return !found.reads_coordinates;
    }

    /// One queue cannot evaluate all of a costly input that reads partitioned arrays. But if it is broadcast only
    /// within its layers, the piece's own layers are enough. The piece is a `window`, and `found` has its source at
    /// `first`.
    static operands with_broadcasts_evaluated(const piece_source& local, const survey& found, std::size_t first) {
        const operands& all = local.parts;
        const std::size_t source = input_position(0);
        operands result;
        for (std::size_t k = 0; k < all.size();) {
            const operand& part = all[k];
            const operands input = is_costly_broadcast(part) ? shortcut_input(all, k) : operands{};
            const int last = part.rank - 1;
            if (!has_slabs(input) || !found.is_at_item(first + k - source) ||
                !found.views[first + k - source].is_only_at_item ||
                input[0].shape.extent[last] != part.shape.extent[last]) {
                result.push_back(all[k++]);
                continue;
            }
            operand slab = evaluated(local.on, window(input, local.covered));
            slab.shape.offset = -local.covered.first * slab.shape.stride[last];
            slab.shape.extent[last] = part.shape.extent[last];
            slab.is_slab = true;
            slab.held_first = local.covered.first;
            slab.held_end = local.covered.end;
            append_in_place_of(result, part, stretched_view(slab, part.rank, part.shape.extent));
            k = next_sibling(all, k);
        }
        return result;
    }

    void add(const queue& on, const layers& covered, operands parts) {
        for (operand& part : parts) {
            if (part.memory && !part.memory->is_on_host()) submission{on}.check_reachable(*part.memory);
            if (is_pointwise_ && part.has_shape()) part = trimmed(part, covered);
        }
        const bool needs_window = !is_pointwise_ && all_.size() > 1;
        local_.push_back({on, covered, needs_window ? window(parts, covered) : std::move(parts)});
        local_.back().parts[0].is_shifted = covered.first > 0;
    }

    lean_vector<piece> all_;
    lean_vector<piece_source> local_;
    bool is_pointwise_ = false;
};

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/ir/argument.hpp>
#include <ndsafe/ir/interval.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

// How checks are proved needless. Each integer in a kernel gets a *term*: a recipe for its bounds in
// terms of the kernel's arguments and the item. Some checks fall to the bounds that hold for any launch. Others become
// obligations, and each launch works out on the host the box of items for which all of those hold: the *interior*.
// The kernel has one copy of its body for the interior, without those checks, and one for the rest, with them.
//
// Arithmetic on positions and arguments overflows in hardly any launch, so no copy checks it. It becomes an
// *assumption*, which the host proves for the whole launch. If it cannot, that check is *doubted*, and a kernel that
// has it runs instead.

namespace ndsafe::detail::ir {

enum class term_id : std::uint32_t { none = 0xffffffff };

/// A set of checks, with a bit for each site. Sites that lie 64 apart share one, and so are doubted together.
using site_set = std::uint64_t;

inline site_set site_set_of(wide site) {
    return site_set{1} << static_cast<unsigned>(site % 64);
}

class proof {
public:
    term_id constant(wide number) {
        return add({.kind = kind::constant, .limits = {number, number}, .typically = {number, number}});
    }

    /// Any value of this type: one that comes from memory, or whose history is not followed.
    term_id unknown(const type& integer, bool from_data = true) {
        return add({.kind = kind::constant,
                    .limits = values_of(integer),
                    .from_data = from_data,
                    .typically = values_of(integer)});
    }

    /// Any of the `count` integers that an argument holds.
    term_id given(const type& integer, const argument& source, int count = 1) {
        return add({.kind = kind::argument,
                    .limits = values_of(integer),
                    .size = integer.size,
                    .source = source,
                    .count = count,
                    .typically = {1, integer.size < 8 ? typical_extent : typical_extent * typical_extent}});
    }

    /// An argument that is the size of something, and is at least `least`.
    term_id extent(const argument& source, index_t least) {
        return add({.kind = kind::argument,
                    .limits = {least, INT64_MAX},
                    .size = sizeof(index_t),
                    .source = source,
                    .count = 1,
                    .typically = {typical_extent, typical_extent}});
    }

    /// The coordinate along `axis` of the item, or of the group if each has `items` along it.
    term_id position(int axis, index_t items = 1) {
        constexpr wide margin = 16;
        const wide last = std::max(margin, typical_extent / items - margin);
        return add({.kind = kind::position,
                    .limits = {0, INT64_MAX},
                    .source = {.axis = axis},
                    .from_position = true,
                    .typically = {margin, last}});
    }

    /// `a op b`, wrapped into `limits`.
    term_id apply(operation op, term_id a, term_id b, const interval& limits = unbounded) {
        return add({.kind = kind::apply, .limits = limits, .op = op, .a = a, .b = b});
    }

    term_id plus(term_id a, wide number, const interval& limits = unbounded) {
        return apply(operation::add, a, constant(number), limits);
    }

    /// The same bounds, for a value that a fault could spoil, and that is therefore trusted no more than data.
    term_id fallible(term_id a) {
        const term_id nothing = add({.kind = kind::constant, .limits = {0, 0}, .from_data = true});
        return apply(operation::add, a, nothing);
    }

    /// One of two values, chosen by something that is not followed.
    term_id either(term_id a, term_id b) { return add({.kind = kind::either, .a = a, .b = b, .is_swayed = true}); }

    /// Each of two values in turn.
    term_id both(term_id a, term_id b) { return add({.kind = kind::either, .a = a, .b = b}); }

    /// `condition ? a : b`.
    term_id choice(term_id condition, term_id a, term_id b) {
        return add({.kind = kind::either, .a = a, .b = b, .condition = condition});
    }

    /// Something that is at least `low` and at most `high`.
    term_id between(term_id low, term_id high) { return add({.kind = kind::between, .a = low, .b = high}); }

    /// The bounds that hold in every launch.
    const interval& always(term_id id) const { return at(id).always; }
    bool is_from_data(term_id id) const { return at(id).from_data; }
    /// Whether data may have had a say in it, if only in choosing between values that are not data.
    bool is_swayed(term_id id) const { return at(id).is_swayed || at(id).from_data; }

    /// Whether it is made of constants and single arguments alone, and so has one value throughout a launch.
    bool is_fixed(term_id id) const { return at(id).is_fixed; }

    /// Whether the launch has to work out its bounds anyway.
    bool is_needed(term_id id) const { return at(id).is_needed; }

    bool is_always_below(term_id index, term_id limit) const { return is_below(always(index), always(limit)); }

    /// Makes `0 <= index < limit` a condition of the interior, unless that would probably leave no interior at all.
    /// An index that `may_stray` is one that the kernel's author expects to be out of bounds at times.
    bool oblige(term_id index, term_id limit, bool may_stray) {
        const term& k = at(index);
        if (k.from_data && !interval{0, 2 * typical_extent}.contains(k.typically)) return false;
        if (may_stray && (k.from_data || !k.from_position) && !is_below(k.typically, at(limit).typically)) return false;
        require({index, limit});
        return true;
    }

    /// Makes it a condition of the interior that a number lies within `limits`, unless it comes from memory.
    bool oblige_within(term_id number, const interval& limits) {
        if (at(number).from_data) return false;
        require({plus(number, -limits.low), constant(limits.high - limits.low + 1)});
        return true;
    }

    /// Assumes for the check at `site` that a number lies within `limits` throughout a launch, unless even a small
    /// launch could not show that.
    bool assume_within(term_id number, const interval& limits, site_set site) {
        if (!limits.contains(at(number).modestly)) return false;
        assumptions_.push_back({number, limits, site});
        mark(number, &term::is_assumed);
        return true;
    }

    /// The checks whose assumptions cannot be shown for these items and arguments.
    site_set doubts(const box& region, const launch_values& arguments) const {
        if (assumptions_.empty()) return 0;
        const lean_vector<interval> now = evaluate(region, arguments, &term::is_assumed);
        site_set failed = 0;
        for (const assumption& each : assumptions_)
            if (!each.limits.contains(now[static_cast<std::size_t>(each.number)])) failed |= each.site;
        return failed;
    }

    /// Sets these flags if any assumption depends on a position, or on an extent.
    void note_assumed_geometry(bool& has_positions, bool& has_extents) const {
        for (const term& t : terms_) {
            has_positions |= t.is_assumed && t.kind == kind::position;
            has_extents |= t.is_assumed && t.kind == kind::argument && t.source.from != argument::source::bytes;
        }
    }

    /// If a comparison probably has one outcome away from the edges, as `x == 0` has, makes that a condition of the
    /// interior. Returns the comparison's term, or the outcome's.
    term_id assume_usual(term_id comparison) {
        const term test = at(comparison);
        if (!test.from_position || test.from_data || !test.typically.is_single() || test.always.is_single())
            return comparison;
        require({plus(comparison, -test.typically.low), constant(1)});
        return constant(test.typically.low);
    }

    /// Whether a value may be computed in 32 bits. Unless that is certain, `fits_32_bits` must hold for each launch.
    bool narrow(term_id id) {
        if (in_32_bits.contains(always(id))) return true;
        if (at(id).from_data || !in_32_bits.contains(at(id).typically)) return false;
        narrowed_.push_back(id);
        mark(id, &term::is_needed);
        return true;
    }

    bool fits_32_bits(const box& region, const launch_values& arguments) const {
        const lean_vector<interval> now = narrowed_.empty() ? lean_vector<interval>{} : evaluate(region, arguments);
        return std::all_of(narrowed_.begin(), narrowed_.end(),
                           [&](term_id id) { return in_32_bits.contains(now[static_cast<std::size_t>(id)]); });
    }

    /// Whether any answer depends on the value of the operand at `position`.
    bool reads(std::size_t position) const {
        for (const term& t : terms_)
            if ((t.is_needed || t.is_assumed) && t.source.from == argument::source::bytes && t.source.which == position)
                return true;
        return false;
    }

    bool has_obligations() const { return !obligations_.empty(); }

    /// A large box within `all` where every obligation holds for these arguments. It may be empty.
    box interior(const box& all, const launch_values& arguments) const {
        if (holds(all, arguments)) return all;
        box found;
        for (int axis = 0; axis < max_rank; ++axis) {
            found.first[axis] = all.first[axis] + (all.end[axis] - all.first[axis]) / 2;
            found.end[axis] = found.first[axis] + 1;
        }
        if (!holds(found, arguments)) return {};
        for (const int axis : growing_order(all).values) {
            push_out(found, found.first[axis], all.first[axis], arguments);
            push_out(found, found.end[axis], all.end[axis], arguments);
        }
        return found;
    }

private:
    /// Guesses about a launch use this for every extent. A wrong guess costs speed, never safety.
    static constexpr wide typical_extent = wide{1} << 20;

    /// A small launch has this for each argument, extent and position. One whose values are 0 or 1 would rule out too
    /// much, and a program's next launch would then need another kernel.
    static constexpr wide modest_value = 2;

    static constexpr interval in_32_bits{-INT32_MAX, INT32_MAX};

    enum class kind : std::uint8_t { constant, argument, position, apply, either, between };

    struct term {
        proof::kind kind;
        interval limits = unbounded;
        operation op = operation::none;
        term_id a = term_id::none;
        term_id b = term_id::none;
        term_id condition = term_id::none;
        index_t size = 0;
        argument source{}; // of a position, only the axis
        int count = 0;
        bool from_data = false;
        bool from_position = false;
        bool is_swayed = false;
        bool is_fixed = false;
        bool is_needed = false;  // by an obligation, or by a value computed in 32 bits
        bool is_assumed = false; // an assumption depends on it
        interval typically{};
        interval modestly{};
        interval always{};
    };

    struct obligation {
        term_id index;
        term_id limit;
    };

    struct assumption {
        term_id number;
        interval limits;
        site_set site;
    };

    static bool is_below(const interval& index, const interval& limit) {
        return index.low >= 0 && index.high < limit.low;
    }

    /// The bounds of a term that has operands, given a way to get theirs.
    template <class Bounds>
    static interval combine(const term& t, Bounds bounds) {
        const interval a = bounds(t.a), b = bounds(t.b);
        const interval condition = t.condition == term_id::none ? interval{0, 1} : bounds(t.condition);
        if (t.kind == kind::either) return condition.low == 1 ? a : condition.high == 0 ? b : hull(a, b);
        if (t.kind == kind::between) return {a.low, std::max(a.low, b.high)};
        const interval exact = ir::apply(t.op, a, b);
        return t.limits.contains(exact) ? exact : t.limits;
    }

    static interval read(const term& t, const launch_values& arguments) {
        interval result{};
        index_t room = 0;
        const auto* const bytes = static_cast<const char*>(arguments.bytes_of(t.source, t.size, room));
        for (int k = 0; k < t.count; ++k) {
            std::uint64_t bits = 0; // hosts and devices are little-endian
            std::memcpy(&bits, bytes + k * t.size, static_cast<std::size_t>(t.size));
            const wide number = bits > t.limits.high ? bits - (wide{1} << (8 * t.size)) : bits;
            result = k == 0 ? interval{number, number} : hull(result, {number, number});
        }
        return result;
    }

    const term& at(term_id id) const { return terms_[static_cast<std::size_t>(id)]; }

    void require(const obligation& added) {
        obligations_.push_back(added);
        mark(added.index, &term::is_needed);
        mark(added.limit, &term::is_needed);
    }

    void mark(term_id root, bool term::*flag) {
        for (lean_vector<term_id> pending{root}; !pending.empty();) {
            const term_id id = pending.back();
            pending.pop_back();
            if (id == term_id::none || at(id).*flag) continue;
            terms_[static_cast<std::size_t>(id)].*flag = true;
            for (const term_id part : {at(id).a, at(id).b, at(id).condition})
                pending.push_back(part);
        }
    }

    term_id add(term t) {
        if (t.a == term_id::none) {
            t.always = t.limits;
            t.modestly = t.kind == kind::constant ? t.limits : interval{modest_value, modest_value};
            t.is_fixed = t.kind == kind::argument ? t.count == 1 : t.limits.is_single() && !t.from_data;
        } else {
            t.always = combine(t, [&](term_id id) { return at(id).always; });
            t.typically = combine(t, [&](term_id id) { return at(id).typically; });
            t.modestly = combine(t, [&](term_id id) { return at(id).modestly; });
            t.is_fixed = t.kind == kind::apply && at(t.a).is_fixed && at(t.b).is_fixed;
            t.from_data = at(t.a).from_data || at(t.b).from_data;
            t.is_swayed |= is_swayed(t.a) || is_swayed(t.b) || (t.condition != term_id::none && is_swayed(t.condition));
            t.from_position = at(t.a).from_position || at(t.b).from_position;
        }
        terms_.push_back(t);
        return static_cast<term_id>(terms_.size() - 1);
    }

    /// The bounds in one launch of the terms that have `flag`.
    lean_vector<interval> evaluate(const box& region, const launch_values& arguments,
                                   bool term::*flag = &term::is_needed) const {
        lean_vector<interval> now(terms_.size());
        const auto bounds = [&](term_id id) -> const interval& { return now[static_cast<std::size_t>(id)]; };
        for (std::size_t k = 0; k < terms_.size(); ++k) {
            const term& t = terms_[k];
            if (!(t.*flag)) continue;
            const int axis = t.source.axis;
            switch (t.kind) {
            case kind::constant: now[k] = t.limits; break;
            case kind::argument: now[k] = read(t, arguments); break;
            case kind::position: now[k] = {region.first[axis], region.end[axis] - 1}; break;
            case kind::apply:
            case kind::either:
            case kind::between: now[k] = combine(t, bounds);
            }
        }
        return now;
    }

    bool holds(const box& region, const launch_values& arguments) const {
        const lean_vector<interval> now = evaluate(region, arguments);
        return std::all_of(obligations_.begin(), obligations_.end(), [&](const obligation& o) {
            return is_below(now[static_cast<std::size_t>(o.index)], now[static_cast<std::size_t>(o.limit)]);
        });
    }

    /// Growing the interior along one axis may hold it back along another. Among many axes a short one often picks a
    /// lattice's direction, and so the step along the others. It goes first, as a margin costs it far more.
    static axis_order growing_order(const box& all) {
        layout lengths{0, all.end};
        for (int axis = 0; axis < max_rank; ++axis)
            lengths.stride[axis] = all.end[axis] - all.first[axis];
        return all.end.product(grid_rank) > 1 ? lengths.order() : natural_order;
    }

    /// Moves `side` of `region` as near to `goal` as the obligations allow, to within a factor of two.
    void push_out(const box& region, index_t& side, index_t goal, const launch_values& arguments) const {
        const index_t start = side;
        const index_t direction = goal > start ? 1 : -1;
        for (wide margin = 0; margin < (goal - start) * direction; margin = std::max<wide>(1, 2 * margin)) {
            side = goal - direction * static_cast<index_t>(margin);
            if (holds(region, arguments)) return;
        }
        side = start;
    }

    lean_vector<term> terms_;
    lean_vector<obligation> obligations_;
    lean_vector<term_id> narrowed_;
    lean_vector<assumption> assumptions_;
};

} // namespace ndsafe::detail::ir

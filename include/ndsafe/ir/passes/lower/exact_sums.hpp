#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/lower/arithmetic.hpp>
#include <ndsafe/ir/passes/lower/meaning.hpp>

#include <array>
#include <cstdint>

// A group's sums of signed integers. Their terms meet in any order, so a partial sum may overflow where the true one
// fits. The additions therefore wrap round with no check, and only what they come to is checked.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

inline bool has_signed_lanes(const type& of) {
    return lane_type_of(of).kind == type_kind::signed_integer;
}

/// `a op b` for numbers or vectors of them, where integers wrap round.
inline id wrapping(walker& walk, operation op, id a, id b) {
    const bool outer = std::exchange(walk.checks_arithmetic, false);
    const id result = arithmetic(walk, op, a, b);
    walk.checks_arithmetic = outer;
    return result;
}

/// The bounds that an integer has by its form alone, as a narrower one that is converted has, or `c ? 1 : 0`.
inline interval evident_bounds(const body& code, id value) {
    const instruction& made = code[value];
    const interval all = values_of(*made.of);
    if (made.code == opcode::integer) return {made.number, made.number};
    if (made.code == opcode::branch)
        return hull(evident_bounds(code, made.regions[0].result), evident_bounds(code, made.regions[1].result));
    if (made.code != opcode::convert || code[made.operands[0]].of->kind == type_kind::floating) return all;
    const interval converted = evident_bounds(code, made.operands[0]);
    return all.contains(converted) ? converted : all;
}

/// Whether the sum of a value over a group's items may be a signed one that does not fit its type.
inline bool may_overflow_in_group(const body& code, id term) {
    const type& of = *code[term].of;
    if (!has_signed_lanes(of) || !of.is_scalar()) return has_signed_lanes(of);
    return !values_of(of).contains(apply(operation::multiply, evident_bounds(code, term), {1, code.group.product()}));
}

/// The sum of fewer than 2^31 values of one type, in 64-bit words that add up lane by lane. A narrower lane has one
/// word. A 64-bit lane has two: its sum as it wraps round, and the sum of its upper halves.
class exact_sum {
public:
    exact_sum(walker& walk, const type& of)
        : walk_{walk}, of_{of}, lane_{lane_type_of(of)}, lanes_{of.is_scalar() ? 1 : of.count},
          words_per_lane_{lane_.size == 8 ? 2 : 1} {}

    const type& words() const {
        constexpr std::size_t most_words = 32;
        static constexpr auto vectors = [] {
            std::array<type, most_words + 1> all{};
            for (int count = 0; type & each : all) {
                each = {type_kind::vector, index_t{8} * count, 8, &type_of<std::int64_t>, count};
                ++count;
            }
            return all;
        }();
        return lanes_ * words_per_lane_ == 1 ? type_of<std::int64_t> : vectors[to_size(lanes_ * words_per_lane_)];
    }

    /// A region that gives the words for the result of `term`.
    region widened(const region& term) const {
        return walk_.nest([&] {
            walk_.current() = term;
            return assembled(words(), [&](int k) {
                const id whole = walk_.convert(lane_of(walk_, term.result, k / words_per_lane_), type_of<std::int64_t>);
                return k % words_per_lane_ == 0 ? whole : upper_half(whole);
            });
        });
    }

    /// The sum that some words stand for, with the check that it fits.
    id narrowed(id total) const {
        return assembled(of_, [&](int k) {
            const id wrapped = lane_of(walk_, total, k * words_per_lane_);
            const id is_fitting = words_per_lane_ == 1 ? fits_type(walk_, wrapped, lane_)
                                                       : fits_long(wrapped, lane_of(walk_, total, 2 * k + 1));
            check_total(walk_, is_fitting, "the total of g.sum", lane_);
            return walk_.convert(wrapped, lane_);
        });
    }

private:
    template <class Function>
    id assembled(const type& whole, Function part) const {
        return whole.is_scalar() ? part(0) : lane_wise(walk_, whole, part);
    }

    id upper_half(id word) const { return walk_.binary(operation::shift_right, word, walk_.index(32)); }

    /// The true sum's upper half exceeds `upper` only by the carries from the lower halves, of which there are fewer
    /// than 2^31. Each time that the sum wraps round moves its upper half by 2^32.
    id fits_long(id wrapped, id upper) const {
        const id carries = walk_.binary(operation::subtract, upper_half(wrapped), upper);
        return fits_type(walk_, carries, type_of<std::int32_t>);
    }

    walker& walk_;
    const type &of_, &lane_;
    int lanes_, words_per_lane_;
};

/// Checks two neighbours among prefix sums that have wrapped round. Up to the first that is wrong, they differ by one
/// of the elements. That one differs from the sum before it by more than its type can hold.
inline void check_prefix_sums(walker& walk, id earlier, id later) {
    const type &of = walk.type_of_value(later), &lane = lane_type_of(of);
    for (int k = 0; k < (of.is_scalar() ? 1 : of.count); ++k) {
        const id a = walk.convert(lane_of(walk, later, k), lane.size < 4 ? type_of<int> : lane);
        const id b = walk.convert(lane_of(walk, earlier, k), walk.type_of_value(a));
        const id is_fitting = lane.size < 4 ? fits_type(walk, walk.binary(operation::subtract, a, b), lane)
                                            : fits(walk, operation::subtract, a, b);
        check_total(walk, is_fitting, "a sum of g.scan", lane);
    }
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END

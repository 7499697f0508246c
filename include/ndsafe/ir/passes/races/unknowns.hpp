#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/linear.hpp>
#include <ndsafe/ir/passes/races/slice.hpp>

#include <algorithm>
#include <cstdint>

// A kernel's arithmetic as linear sums. A comparison, a choice, or a quotient by a constant is a new unknown, which
// constraints define. Anything else is a new unknown of which only the bounds are known. A bool is 0 or 1.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// From what to what a number may differ.
enum class varies : std::uint8_t { never, by_unit, by_member };

/// Where a number comes from.
struct origin {
    varies how = varies::never;
    inputs given = 0;  // those that it was computed from, without their values being known
    inputs wanted = 0; // those whose values would let more be known of it

    origin operator|(const origin& other) const {
        return {std::max(how, other.how), given | other.given, wanted | other.wanted};
    }
};

class unknowns {
public:
    struct unknown {
        interval bounds;
        origin from;
        alternatives definition{}; // holds wherever the kernel gets to, unless it is empty
    };

    const unknown& operator[](std::size_t which) const { return all_[which]; }
    std::size_t size() const { return all_.size(); }

    linear any(const interval& bounds, const origin& from) {
        if (bounds.is_single()) return {bounds.low};
        all_.push_back({bounds, from});
        return linear::of_unknown(all_.size() - 1);
    }

    /// Says what holds of a result of `any`.
    linear defined(linear made, alternatives definition) {
        if (!made.is_constant()) all_[made.terms[0].unknown].definition = std::move(definition);
        return made;
    }

    origin origin_of(const linear& sum) const {
        origin all;
        for (const linear::term& each : sum.terms)
            all = all | all_[each.unknown].from;
        return all;
    }

    interval bounds_of(const linear& sum) const {
        interval all{sum.constant, sum.constant};
        for (const auto& [which, factor] : sum.terms) {
            const interval& own = all_[which].bounds;
            if (!can_multiply(factor, own.magnitude())) return {-limitless, limitless};
            all.low += factor * (factor < 0 ? own.high : own.low);
            all.high += factor * (factor < 0 ? own.low : own.high);
        }
        return all;
    }

    /// Whether `sum >= 0`.
    linear is_at_least_zero(const linear& sum) {
        const interval bounds = bounds_of(sum);
        const linear holds = any(truth(bounds.low >= 0, bounds.high < 0), origin_of(sum));
        return defined(holds, {{equal(holds, {1}), at_most({}, sum)}, {equal(holds, {}), below(sum, {})}});
    }

    linear is_zero(const linear& sum) {
        const linear holds = any(apply(operation::equal, bounds_of(sum), {}), origin_of(sum));
        return defined(holds, {{equal(holds, {1}), equal(sum, {})},
                               {equal(holds, {}), below(sum, {})},
                               {equal(holds, {}), below({}, sum)}});
    }

    /// `condition ? yes : no`.
    linear choice(const linear& condition, const linear& yes, const linear& no) {
        if (condition.is_constant() || (yes - no).is(0)) return condition.is(0) ? no : yes;
        if (yes.is(1) && no.is(0)) return condition;
        const linear chosen =
            any(hull(bounds_of(yes), bounds_of(no)), origin_of(condition) | origin_of(yes) | origin_of(no));
        return defined(chosen,
                       {{equal(condition, {1}), equal(chosen, yes)}, {equal(condition, {}), equal(chosen, no)}});
    }

    linear both(const linear& a, const linear& b) { return choice(a, b, {}); }
    linear either(const linear& a, const linear& b) { return choice(a, {1}, b); }

    struct division {
        linear quotient, remainder;
    };

    /// Rounds down, as a shift does. `divisor` is positive.
    division divide_down(const linear& sum, wide divisor) {
        const interval bounds = bounds_of(sum);
        const linear quotient = any({floor_of(bounds.low, divisor), floor_of(bounds.high, divisor)}, origin_of(sum));
        if (quotient.is_constant()) return {quotient, sum - quotient * divisor};
        const linear remainder = any({0, divisor - 1}, origin_of(sum));
        const alternatives definition{{equal(sum, quotient * divisor + remainder)}};
        return {defined(quotient, definition), defined(remainder, definition)};
    }

    /// Rounds towards zero, as `/` does.
    division divide(const linear& sum, wide divisor) {
        const linear correction = (linear{1} - is_at_least_zero(sum)) * (divisor - 1);
        const division down = divide_down(sum + correction, divisor);
        return {down.quotient, down.remainder - correction};
    }

    /// What a sum comes to in a type whose values wrap round.
    linear wrapped(const linear& sum, const interval& values) {
        if (values.contains(bounds_of(sum))) return sum;
        return divide_down(sum + -values.low, values.high - values.low + 1).remainder + values.low;
    }

    /// `sum & mask`, as each run of the mask's ones picks a digit.
    linear masked(const linear& sum, wide mask) {
        linear result;
        for (wide place = 1; mask != 0; place *= 2, mask >>= 1) {
            if ((mask & 1) == 0) continue;
            const linear upper = divide_down(sum, place).quotient;
            if (mask == -1) return result + upper * place;
            const wide base = ~mask & (mask + 1);
            result = result + divide_down(upper, base).remainder * place;
            mask -= base - 1;
        }
        return result;
    }

    /// Sums are kept within this, so that no arithmetic on them overflows.
    static constexpr wide limitless = wide{1} << 120;

private:
    lean_vector<unknown> all_;
};

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END

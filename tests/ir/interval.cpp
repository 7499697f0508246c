#include <ndsafe/ir/interval.hpp>

#include <support/random.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace interval_tests {

using ndsafe::detail::operation;
using ndsafe::detail::ir::interval;
using ndsafe::detail::ir::wide;

/// `a op b` in exact arithmetic, where that is defined.
std::optional<wide> exactly(operation op, wide a, wide b) {
    const bool is_shift = op == operation::shift_left || op == operation::shift_right;
    const bool divides = op == operation::divide || op == operation::remainder;
    if ((is_shift && (b < 0 || b > 40)) || (divides && b == 0)) return std::nullopt;
    switch (op) {
    case operation::add: return a + b;
    case operation::subtract: return a - b;
    case operation::multiply: return a * b;
    case operation::divide: return a / b;
    case operation::remainder: return a % b;
    case operation::shift_left: return a * (wide{1} << b);
    case operation::shift_right: return a >> b;
    case operation::bit_and: return a & b;
    case operation::bit_or: return a | b;
    case operation::bit_xor: return a ^ b;
    case operation::less: return a < b;
    case operation::less_equal: return a <= b;
    case operation::greater: return a > b;
    case operation::greater_equal: return a >= b;
    case operation::equal: return a == b;
    case operation::not_equal: return a != b;
    case operation::minimum: return std::min(a, b);
    case operation::maximum: return std::max(a, b);
    default: return std::nullopt;
    }
}

TEST_CASE("the bounds of an operation hold every result of it") {
    support::random_source random;
    const auto draw = [&] {
        const std::int64_t reach = random.one_of<std::int64_t>({2, 12, 40, 1 << 20, std::int64_t{1} << 61});
        const std::int64_t low = random.between(random.one_in(2) ? 0 : -reach, reach);
        return interval{low, random.one_in(4) ? low : random.between(low, reach)};
    };
    const auto within = [&](const interval& bounds) {
        const auto low = static_cast<std::int64_t>(bounds.low), high = static_cast<std::int64_t>(bounds.high);
        return random.one_of({low, high, random.between(low, high)});
    };
    std::int64_t bounded = 0, escaped = 0;
    for (std::int64_t k = 0; k < support::cases(200'000); ++k) {
        const auto op = static_cast<operation>(random.between(1, static_cast<int>(operation::maximum)));
        const interval a = draw(), b = draw(), bounds = apply(op, a, b);
        const std::optional<wide> result = exactly(op, within(a), within(b));
        if (!result || bounds.contains(ndsafe::detail::ir::unbounded)) continue;
        ++bounded;
        if (!bounds.contains({*result, *result})) ++escaped;
    }
    CHECK(escaped == 0);
    CHECK(bounded > 100'000);
}

} // namespace interval_tests

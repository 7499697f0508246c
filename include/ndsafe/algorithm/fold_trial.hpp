#pragma once

#include <ndsafe/algorithm/on_device.hpp>
#include <ndsafe/algorithm/position_text.hpp>
#include <ndsafe/algorithm/reduction_job.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/language/combine.hpp>
#include <ndsafe/opencl/skeleton.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <string>
#include <vector>

// Tries whether a fold's function is commutative and associative. It runs on the device, and each try takes different
// elements of one tile, so the function meets only values that the reduction itself could give it.

namespace ndsafe::detail {

struct trial_findings {
    index_t tries = 0;                                // none if an element could not be read
    index_t not_commutative = 0, not_associative = 0; // how many tries showed it
    bool had_variety = false;                         // of elements, so that passing means something
    bool may_tie = false; // it picks members, perhaps by a key, and a trial seldom meets two equal keys
};

// Each try draws a tile, and three different elements of it. Every other try has the fold's first value in place of
// one, which is only ever on the left.
inline constexpr const char* fold_trial_text = R"(
[](nd::item<1> i, nd::out<Total, 2> seen, nd::in<T, Rank> source) {
    const nd::index_t n = i.x();
    auto state = static_cast<std::uint64_t>(n) * 0x9e3779b97f4a7c15u;
    const auto below = [&](nd::index_t bound) {
        state = (state ^ (state >> 32)) * 6364136223846793005u + 1442695040888963407u;
        return static_cast<nd::index_t>((state ^ (state >> 32)) % static_cast<std::uint64_t>(bound));
    };
    nd::index_t first[$rank] = {};
    for (int axis = 0; axis < $rank; ++axis)
        first[axis] = below(source.extent(axis) / tile[axis]) * tile[axis];
    const nd::index_t count = tile.size();
    const nd::index_t at_b = below(count), at_c = (at_b + 1 + below(count - 1)) % count;
    const bool opens = n % 2 == 1 || count == 2;
    nd::index_t at_a = below(count);
    while (!opens && (at_a == at_b || at_a == at_c))
        at_a = (at_a + 1) % count;
    const auto element = [&](nd::index_t k) { return lift(source($position), 0); };
    const Total a = opens ? opening : element(at_a), b = element(at_b), c = element(at_c);
    seen(0, n) = a;
    seen(1, n) = b;
    seen(2, n) = c;
    if (!combines) return;
    const Total ab = combine(a, b), bc = combine(b, c);
    seen(3, n) = ab;
    seen(4, n) = bc;
    seen(5, n) = combine(c, b);
    seen(6, n) = combine(ab, c);
    seen(7, n) = combine(a, bc);
})";

/// The accumulators that one try has seen, in the order of the text above.
class fold_try {
public:
    enum slot : std::uint8_t { a, b, c, ab, bc, cb, ab_c, a_bc, slots };

    fold_try(const type& of, const char* bytes) : of_{of}, bytes_{bytes} {}

    /// The largest finite floating scalar in some of them.
    double magnitude(std::initializer_list<slot> among) const {
        double largest = 0;
        for_each_scalar(of_, 0, [&](const type& scalar, index_t offset) {
            for (const slot each : among)
                if (double value = 0; read_finite(scalar, at(each, offset), value))
                    largest = std::max(largest, std::abs(value));
        });
        return largest;
    }

    /// Whether two differ by more than rounding at this magnitude. Infinities and NaN show nothing, as one order may
    /// overflow where another does not.
    bool differ(slot first, slot second, double magnitude) const {
        return differs_from(first, *this, second, magnitude);
    }

    bool differs_from(slot first, const fold_try& other, slot second, double magnitude) const {
        bool found = false;
        for_each_scalar(of_, 0, [&](const type& scalar, index_t offset) {
            const char *p = at(first, offset), *q = other.at(second, offset);
            if (!is_floating_number(scalar)) {
                found = found || std::memcmp(p, q, to_size(scalar.size)) != 0;
            } else if (double x = 0, y = 0; read_finite(scalar, p, x) && read_finite(scalar, q, y)) {
                found = found || std::abs(x / 2 - y / 2) > tolerance_at(scalar, magnitude) / 2;
            }
        });
        return found;
    }

    /// Whether combining two gave one's scalar at `offset`, unchanged.
    bool picks(const type& scalar, index_t offset) const {
        const auto is_from = [&](slot one) {
            return std::memcmp(at(bc, offset), at(one, offset), to_size(scalar.size)) == 0;
        };
        return is_from(b) || is_from(c);
    }

private:
    const char* at(slot which, index_t offset) const { return bytes_ + index_t{which} * of_.size + offset; }

    template <class T>
    static double rounding_at(double magnitude) {
        return std::max(magnitude * double{std::numeric_limits<T>::epsilon()}, double{std::numeric_limits<T>::min()});
    }

    /// A function of halves computes in floats, so it rounds to a half just once, and that is coarse enough as it is.
    static double tolerance_at(const type& scalar, double magnitude) {
        if (is_half(scalar)) return 4 * rounding_at<half>(magnitude);
        return 256 * (scalar.size == 4 ? rounding_at<float>(magnitude) : rounding_at<double>(magnitude));
    }

    static bool read_finite(const type& scalar, const char* bytes, double& value) {
        const auto read = [&](auto number) {
            std::memcpy(&number, bytes, sizeof number);
            value = double{number};
            return is_finite(value);
        };
        if (is_half(scalar)) return read(half{});
        return scalar.kind == type_kind::floating && (scalar.size == 4 ? read(0.0f) : read(0.0));
    }

    const type& of_;
    const char* bytes_;
};

/// Runs the tries and waits. Returns the bytes of what they saw, which is only elements unless it `combines`.
inline std::string run_tries(const queue& q, const reduction_job& job, const reduction& steps, index_t tries,
                             bool combines) {
    std::string bytes(to_size(tries * fold_try::slots * steps.accumulator().size), '\0');
    const operand on_host = host_operand(steps.accumulator(), 2, shape_t::sizes(fold_try::slots, tries), bytes.data());
    const operand seen = temporary_like(q, on_host);

    const auto write = [&] {
        const int rank = job.source[0].rank;
        std::string position;
        for (int axis = 0; axis < rank; ++axis)
            position +=
                text(axis == 0 ? "" : ", ", "first[", axis, "] + ", numbered_coordinate("k", "tile[$n]", rank, axis));
        return fill(fold_trial_text, {{"rank", rank}, {"position", position}});
    };
    const shape_t tile = job.largest_tile();
    const operands flag = value_parts(combines), sizes = extent_parts(tile, job.source[0].rank);
    const capture captures[]{{"opening", steps.opening},
                             {"lift", steps.lift},
                             {"combine", steps.combine},
                             {"combines", flag},
                             {"tile", sizes}};
    const type signature[]{type_of<void>, position_type(type_kind::item, 1)};
    const operands source = on_device(q, job.source);
    const builtin_argument arguments[]{{type_kind::out, seen}, {type_kind::in, source}};
    operands all;
    append_builtin(all, {{"nd::fold", write}, signature, arguments, captures});
    dispatch(q, {{1, shape_t::sizes(tries)}}, all);
    copy_to_host(q, seen, on_host);
    return bytes;
}

/// An accumulator starts with its `value`.
inline trial_findings judge_tries(const type& accumulator, const std::string& bytes, index_t tries) {
    using enum fold_try::slot;
    const type& value = *accumulator.fields[0].of;
    const auto try_number = [&](index_t n) {
        return fold_try{accumulator, bytes.data() + n * slots * accumulator.size};
    };
    const auto count = [&](auto shows) {
        index_t found = 0;
        for (index_t n = 0; n < tries; ++n)
            found += shows(try_number(n)) ? 1 : 0;
        return found;
    };
    const index_t swaps = count([](const fold_try& seen) {
        return seen.differ(bc, cb, seen.magnitude({b, c, bc, cb}));
    });
    // Terms that cancel leave errors that are large beside their sum. A function that is known to be no plain sum is
    // not allowed for that, so that a + b * b shows on small values too.
    const index_t regroupings = count([&](const fold_try& seen) {
        return seen.differ(ab_c, a_bc,
                           swaps > 0 ? seen.magnitude({ab_c, a_bc}) : seen.magnitude({a, b, c, ab, bc, ab_c, a_bc}));
    });
    constexpr std::size_t enough_values = 8;
    std::vector<fold_try> distinct;
    for (index_t n = 0; n < tries && distinct.size() < enough_values; ++n) {
        const auto is_new = [&](const fold_try& earlier) { return earlier.differs_from(b, try_number(n), b, 0); };
        if (std::all_of(distinct.begin(), distinct.end(), is_new)) distinct.push_back(try_number(n));
    }
    const index_t unlike_pairs = count([](const fold_try& seen) { return seen.differ(b, c, 0); });
    bool may_tie = false;
    for_each_scalar(accumulator, 0, [&](const type& scalar, index_t offset) {
        may_tie = may_tie || (scalar.size < value.size && offset < value.size &&
                              count([&](const fold_try& seen) { return seen.picks(scalar, offset); }) == tries);
    });
    return {tries, swaps, regroupings, distinct.size() == enough_values && 2 * unlike_pairs >= tries, may_tie};
}

/// Tries a fold whose tiles have at least two elements, and waits.
NDSAFE_DETAIL_COLD inline trial_findings try_fold(const queue& q, const reduction_job& job, const reduction& steps) {
    constexpr index_t most_tries = 128;
    const index_t bytes_per_try = fold_try::slots * std::max<index_t>(steps.accumulator().size, 16);
    const index_t tries = std::clamp<index_t>(q.limits().max_allocation / bytes_per_try, 1, most_tries);
    q.finish(); // so that any fault below is the trial's own
    for (const bool combines : {true, false}) {
        try {
            const std::string seen = run_tries(q, job, steps, tries, combines);
            // Otherwise the function has faulted, as a / (b / c) may where (a / b) / c does not.
            return combines ? judge_tries(steps.accumulator(), seen, tries) : trial_findings{tries, 0, 1};
        } catch (const bounds_error&) { // NOLINT(bugprone-empty-catch): the reduction reports it, with the right item
        }
    }
    return {};
}

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/opencl/skeleton.hpp>
#include <ndsafe/runtime/queue/queue.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>

// Floating totals that many items add to at once, and that stay accurate at any length. The texts are parts of the
// kernels in scatter_sum.hpp. A total is a few neighbouring words of `totals`, and starts as zeros.

namespace ndsafe::detail {

// A total of doubles. An atomic addition returns the old value, from which its rounding error follows exactly, and that
// goes to the next word. Multiplying by `one`, which is known only at run time, keeps a driver from fusing a product in
// `value` with the addition below, which would then round differently from the atomic one.
inline constexpr const char* add_to_doubles = R"(
Word term = one * value;
for (int k = 0; k < $words; ++k) {
    const Word old = totals[slot * $words + k].fetch_add(term);
    const Word sum = old + term;
    term = std::abs(old) >= std::abs(term) ? term - (sum - old) : old - (sum - term);
    if (term == 0 || !std::isfinite(term)) break;
}
)";

inline constexpr const char* total_of_doubles = R"(
Word total = 0;
for (int k = $words - 1; k >= 0; --k)
    total += totals[slot * $words + k];
)";

// A total in fixed point is a signed integer of four 32-bit words, and needs a first pass to find the bits of the
// largest magnitude, its peak. The unit is 2^-38 of the peak's last place, so a value loses less than 2^-61 of the
// peak.
inline constexpr const char* measure_peak = "peaks[slot].fetch_max(std::bit_cast<std::uint32_t>(value) & 0x7fffffffu);";

inline constexpr const char* add_to_fixed_point = R"(
const Word bits = std::bit_cast<Word>(value), exponent = (bits >> 23) & 0xffu;
const std::int64_t mantissa = (bits & 0x7fffffu) | (exponent > 0 ? 0x800000u : 0u);
const Word below_peak = std::max(peaks[slot] >> 23, 1u) - std::max(exponent, 1u);
std::int64_t rest = (mantissa << 38) >> std::min(below_peak, 63u);
if (std::signbit(value)) rest = -rest;
for (int k = 0; k < 4 && rest != 0; ++k) {
    const Word digit = static_cast<Word>(rest);
    rest >>= 32;
    if (digit == 0) continue;
    const Word old = totals[slot * 4 + k].fetch_add(digit);
    if (old + digit < old) ++rest;
}
)";

inline constexpr const char* total_of_fixed_point = R"(
std::uint64_t low = totals[slot * 4] | (std::uint64_t{totals[slot * 4 + 1]} << 32);
std::uint64_t high = totals[slot * 4 + 2] | (std::uint64_t{totals[slot * 4 + 3]} << 32);
const bool is_negative = (high >> 63) != 0;
if (is_negative) {
    low = ~low + 1;
    high = ~high + (low == 0 ? 1u : 0u);
}
const float units = static_cast<float>(high) * 0x1p64f + static_cast<float>(low);
const int last_place = static_cast<int>(std::max(peaks[slot] >> 23, 1u)) - 150;
const float total = std::ldexp(is_negative ? -units : units, last_place - 38);
)";

/// How a device keeps the totals of `count` values of one type. Doubles take one pass, and for floats one atomic
/// addition a value. Fixed point is for floats on a device that cannot add doubles atomically.
struct totals_form {
    bool is_fixed_point;
    int words;

    totals_form(const queue& q, const type& element, index_t count)
        : is_fixed_point{element.size == 4 && !(q.limits().fp64 && q.stream().features.int64_atomics)},
          words{is_fixed_point ? 4 : doubles_for(element, count)} {}

    const type& word() const { return is_fixed_point ? type_of<std::uint32_t> : type_of<double>; }
    operands one() const { return is_fixed_point ? value_parts(std::uint32_t{1}) : value_parts(1.0); }

    /// Of one total, with its peak.
    index_t bytes() const { return word().size * (is_fixed_point ? words + 1 : words); }

    /// Adds `value` to the total in `slot`.
    std::string add_text() const {
        return fill(is_fixed_point ? add_to_fixed_point : add_to_doubles, {{"words", words}});
    }

    /// Defines `total`, a floating number, from `slot`.
    std::string total_text() const {
        return fill(is_fixed_point ? total_of_fixed_point : total_of_doubles, {{"words", words}});
    }

private:
    /// The errors of `count` additions come to at most `count` x 2^-53 of the magnitudes added, so each word gains that
    /// factor. Together they have to reach half of the error that `nd::sum` allows.
    static int doubles_for(const type& element, index_t count) {
        const int needed_bits = element.size == 4 ? 21 : 50;
        const int gained_bits = std::max(std::countl_zero(static_cast<std::uint64_t>(count)) - (64 - 53), 1);
        return (needed_bits + gained_bits - 1) / gained_bits;
    }
};

} // namespace ndsafe::detail

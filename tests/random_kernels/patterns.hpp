#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

// Code with holes. A hole is a `$` and a letter, and `expression_writer::filled` puts random code in its place:
//   $i  an int of magnitude at most 1000      $b  a condition           $k  a literal from 1 to 5
//   $s  an int of magnitude at most 7         $t  an integer type
// The other letters are those of `sorts`. Floating results are exact, or are rounded to an integer that they are within
// a few last bits of, so the host and the device must agree to the bit.

namespace random_kernels {

using patterns = std::vector<std::string>;

/// The first pattern of each sort has no hole of its own sort, which ends the recursion.
inline const std::map<char, patterns> sorts{
    // A vector of two lanes of some integer type, each of magnitude at most 1000.
    {'V',
     {"nd::int2{$i, $i}",
      "nd::uchar2($V)",
      "nd::char2($V)",
      "nd::long2($V)",
      "nd::short2($V)",
      "($V * $V % 997)",
      "(($V + $V) / 2)",
      "(($i - $V) >> 1)",
      "($V % ($V | 1))",
      "($V / ($V | 1))",
      "(($V ^ $V) / 2)",
      "(~$V & 511)",
      "(($V & 15) << ($V & 3))",
      "($V >> ($V & 7))",
      "nd::min($V, $V)",
      "nd::max($i, $V)",
      "nd::clamp($V, -$k, 200)",
      "nd::abs($V)",
      "nd::int2(nd::uint2($V) * $V % 997u)",
      "nd::saturate_cast<nd::char2>($V)"}},
    // An nd::float3 whose lanes are whole, and of magnitude at most 7.
    {'F',
     {"nd::float3(nd::int3{$s, $s, $k})", "nd::floor($F * 0.75f)", "nd::ceil(($F + $F) * 0.5f)",
      "nd::round($F * 0.25f)", "nd::trunc($F * 0.5f)", "nd::min($F, $F)", "nd::max($F, $s)", "nd::abs($F)", "(-$F)",
      "nd::clamp(nd::cross($F, $F), -7, 7)", "nd::copysign($F, nd::float3($s))", "nd::fmod($F * $F, 8)"}},
    // An nd::half of magnitude at most 400.
    {'H',
     {"nd::half($i * 0.37f)", "nd::half($i * 0.001)", "nd::half($i * 1e-7f)", "nd::half(($H + $H) * 0.5f)",
      "nd::half($H * $H * 0x1p-9f)", "nd::half(-$H)", "std::min<nd::half>($H, $H)", "($b ? $H : $H)",
      "nd::half(std::abs($H))"}},
    // A std::complex<float> whose parts are whole, and of magnitude at most 7.
    {'C',
     {"std::complex<float>($s, $s)", "std::conj($C)", "(-$C)", "std::complex<float>($s)",
      "($C * std::complex<float>{0, 1})", "std::complex<float>(std::complex<double>($C))", "($b ? $C : $C)"}},
    // A std::pair whose first member is an integer of magnitude at most 1000.
    {'P',
     {"std::make_pair($i, $s)", "std::pair{short($i), $H}", "std::pair<std::int8_t, $t>($i, $i)",
      "std::make_pair($V, $P).second", "std::pair<std::int64_t, bool>{$P.first, $b}"}},
};

// Each of the rest is an int of magnitude at most 1000.

inline const patterns library_values{
    "int($V.x)",
    "int($V[int($b)])",
    "int($V == $V)",
    "int(nd::dot($V, $V) % 997)",
    "int(nd::dot($F, $F))",
    "int($F.y)",
    "int(std::lround(std::pow(nd::length($F), 2.0f)))",
    "int(std::lround(15 * nd::normalize(nd::float2{3, -4} * float($k)).y))",
    "int(std::lround(60 * nd::rsqrt(std::pow(float($k), 2.0f))))",
    "int($H)",
    "int($H < $H)",
    "(std::bit_cast<std::uint16_t>($H) % 997)",
    "int(($C * $C + $C).real())",
    "int(std::imag(float($s) - $C * float($s)))",
    "int(std::norm($C - $C))",
    "int($C == $C)",
    "int($C != float($s))",
    "int(std::lround(std::real($C * 25.0f / std::complex<float>{3, -4})))",
    "int(std::lround(std::log(std::exp($C)).real()))",
    "[](auto z) { return int(std::lround(std::sqrt(z * z).real())); }($C)",
    "[](auto z) { return int(std::lround(std::polar(std::abs(z), std::arg(z)).imag())); }($C)",
    "int($P.first)",
    "int(nd::philox{$i, $i}() % 997)",
    "int(nd::philox($i, $t($i), $k).uniform() * 512)",
};

/// For where there is an `nd::in<int, 2> source`.
inline const patterns source_values{
    "source.clamped($i, $s)",
    "source.value_or(7, $s, $s)",
    "source.wrapped($i, $s)",
    "source.mirrored($s, $i)",
    "source[nd::int2($V) & int(source.extent(0) > 1 && source.extent(1) > 1)]",
    "int(16 * source.sample(nd::float2(nd::int2{$s, $i}) * 0.25f))",
};

/// For where there is the item `i` too, and its own row of the `nd::inout<int, 3> scratch`.
inline const patterns item_values{
    "source.wrapped(i + nd::index{$s, $i})",
    "int((i - nd::index{$s, $k}).y())",
    "[](nd::index<2> p, int k) { p += nd::index{k, 1}; p -= p - p; return int(p.x() - p.y()); }(i, $s)",
    "[](nd::in<int, 3> from, nd::index<2> p, int k) { return from.mirrored(k, p.x(), p.y()); }(scratch, i, $i)",
};

/// How to declare, read and change a variable of some type. An `@` stands for its name.
struct object_kind {
    std::string declaration;
    patterns values; // the first has no holes
    patterns changes;
};

inline const std::vector<object_kind> library_objects{
    {"nd::char2 @ = $V", {"(@.x - @.y)", "int(@[int($b)])"}, {"@ += $V", "@ ^= $i", "@ >>= $V & 3", "@ %= $V | 1"}},
    {"nd::half @ = $H", {"(std::bit_cast<std::int16_t>(@) % 997)"}, {"@ = $i", "@ *= 0.3f", "@ = (@ - $H) * 0.5"}},
    {"auto @ = $C",
     {"int(@.real() - 9 * @.imag())", "int(std::norm(@ + $C))"},
     {"@ *= std::complex<float>(0, -1)", "@.real($s)", "@.imag(@.real())", "@ = float($s)", "@ -= @"}},
    {"std::pair<short, std::uint8_t> @($i, $i)",
     {"(@.first / 2 + @.second)"},
     {"@ = {$i, $k}", "@.second += $i", "{ auto& [one, other] = @; one = other; }"}},
    {"nd::philox @{$i, $i}", {"int(nd::philox(@)() % 997)"}, {"@()", "@.uniform()", "@.normal()"}},
};

/// The pattern with a name for each `@`.
inline std::string named(std::string pattern, const std::string& name) {
    for (std::size_t at = pattern.find('@'); at != std::string::npos; at = pattern.find('@', at))
        pattern.replace(at, 1, name);
    return pattern;
}

} // namespace random_kernels

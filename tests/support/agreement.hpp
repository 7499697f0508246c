#pragma once

#include <support/device.hpp>
#include <support/random.hpp>

#include <ndsafe.hpp>

#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

// Runs one text as plain C++ and on the device, under both schedules, and compares each value that it keeps.

/// A kernel whose statements may use and change the members of a `support::sample` as variables.
#define PROBE(...)                                                                                                     \
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<support::outcome, 2> kept, nd::in<support::sample> samples) {              \
        [[maybe_unused]] auto [a, b, u, big, huge, x, y, f, d, tiny, byte, flag] = samples[i];                         \
        int count = 0;                                                                                                 \
        const auto keep = [&](int line, int ulps, std::int64_t whole, double real) {                                   \
            kept.unchecked(count++, i.x()) = {line, ulps, whole, real};                                                \
        };                                                                                                             \
        __VA_ARGS__                                                                                                    \
    })

/// An integer that must be equal, a number whose bits must be, and one that may differ in the last bits of a float.
#define SAME(...) keep(__LINE__, 0, (__VA_ARGS__), 0)
#define EXACT(...) keep(__LINE__, 0, 0, (__VA_ARGS__))
#define CLOSE(...) keep(__LINE__, 32, 0, (__VA_ARGS__))

namespace support {

struct sample {
    int a, b; // small enough to multiply
    unsigned u;
    std::int64_t big;
    std::uint64_t huge;
    float x, y; // any float, with NaN, infinities and both zeros
    float f;    // from -100 to 100
    double d;
    std::int8_t tiny;
    std::uint8_t byte;
    bool flag;
};
NDSAFE_STRUCT(sample, a, b, u, big, huge, x, y, f, d, tiny, byte, flag)

struct outcome {
    int line; // 0 where nothing is kept
    int ulps;
    std::int64_t whole;
    double real;
};
NDSAFE_STRUCT(outcome, line, ulps, whole, real)

/// Every pair of the special floats occurs, and the integers start with their own special values.
inline std::vector<sample> make_samples() {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    constexpr float floats[] = {0.0F, -0.0F,  1.0F,     -2.5F,     0.1F,
                                3e9F, -1e30F, infinity, -infinity, std::numeric_limits<float>::quiet_NaN()};
    random_source random;
    std::vector<sample> samples;
    for (const float x : floats) {
        for (const float y : floats) {
            const bool is_special = samples.size() < 40;
            const auto integer = [&](int reach) {
                return is_special ? random.between(-3, 3) : random.between(-reach, reach);
            };
            const auto bits = [&] {
                return is_special ? random.one_of<std::uint64_t>({0, 1, ~0ULL, 1ULL << 31U, 1ULL << 63U, 0x80})
                                  : random.bits();
            };
            const double real = is_special ? static_cast<double>(random.between(-8, 8)) / 2 : random.real(-100, 100);
            samples.push_back({static_cast<int>(integer(30'000)), static_cast<int>(integer(30'000)),
                               static_cast<unsigned>(bits()), static_cast<std::int64_t>(bits()) / 65'536, bits(), x, y,
                               static_cast<float>(real), random.real(-1e6, 1e6), static_cast<std::int8_t>(bits()),
                               static_cast<std::uint8_t>(bits()), random.one_in(2)});
        }
    }
    return samples;
}

inline bool agree(const outcome& host, const outcome& device) {
    if (host.line != device.line || host.whole != device.whole) return false;
    if (std::isnan(host.real)) return std::isnan(device.real);
    if (std::bit_cast<std::uint64_t>(host.real) == std::bit_cast<std::uint64_t>(device.real)) return true;
    return host.ulps > 0 && std::isfinite(host.real) &&
           std::abs(host.real - device.real) <= host.ulps * 0x1p-24 * std::abs(host.real) + 1e-37;
}

/// Reports each line that disagrees once, with the first sample for which it does.
inline void compare(const std::vector<outcome>& host, const std::vector<outcome>& device, std::size_t room) {
    std::vector<bool> is_reported(10'000);
    for (std::size_t k = 0; k < host.size(); ++k) {
        const outcome &expected = host[k], &found = device[k];
        const auto line = static_cast<std::size_t>(expected.line);
        if (agree(expected, found) || is_reported.at(line)) continue;
        is_reported[line] = true;
        FAIL_CHECK("line " << line << ", sample " << k / room << ": the host has " << expected.whole << " and "
                           << expected.real << ", the device " << found.whole << " and " << found.real << " from line "
                           << found.line);
    }
}

template <class Probe>
void check_agreement(const Probe& probe) {
    constexpr std::size_t room = 256;
    const std::vector<sample> samples = make_samples();
    const ndsafe::nd_range<1> range{samples.size()};
    const ndsafe::extent table{room, samples.size()};
    std::vector<outcome> on_host(room * samples.size());
    ndsafe::launch(ndsafe::host, range, probe, ndsafe::view_of(on_host, table), samples);
    REQUIRE(on_host.front().line != 0);
    for (const bool is_cpu : {true, false}) {
        CAPTURE(is_cpu);
        const ndsafe::queue& q = queue_with_schedule(is_cpu);
        ndsafe::array<outcome, 2> on_device(q, table);
        ndsafe::launch(q, range, probe, on_device, ndsafe::array<sample>(q, samples));
        compare(on_host, on_device.to_vector(), room);
    }
}

} // namespace support

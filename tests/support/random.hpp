#pragma once

#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <random>
#include <string>

namespace support {

inline std::int64_t from_environment(const char* name, std::int64_t fallback) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? std::stoll(value) : fallback;
}

/// The seed of the property tests: NDSAFE_TEST_SEED, or 1.
inline std::uint64_t seed() {
    return static_cast<std::uint64_t>(from_environment("NDSAFE_TEST_SEED", 1));
}

/// How many cases a property test runs: `quick` times NDSAFE_TEST_SCALE.
inline std::int64_t cases(std::int64_t quick) {
    return quick * from_environment("NDSAFE_TEST_SCALE", 1);
}

/// Random choices that follow from `seed()` alone. The standard distributions differ between libraries.
class random_source {
public:
    std::uint64_t bits() { return engine_(); }

    /// An integer from `lowest` to `highest`, both included.
    std::int64_t between(std::int64_t lowest, std::int64_t highest) {
        return lowest + static_cast<std::int64_t>(bits() % (static_cast<std::uint64_t>(highest - lowest) + 1));
    }

    /// A number from `lowest` up to `highest`.
    double real(double lowest, double highest) {
        return lowest + (highest - lowest) * static_cast<double>(bits() >> 11U) * 0x1p-53;
    }

    bool one_in(std::int64_t chances) { return between(1, chances) == 1; }

    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[bits() % choices.size()];
    }

private:
    std::mt19937_64 engine_{seed()};
};

} // namespace support

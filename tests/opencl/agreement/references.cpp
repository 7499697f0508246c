#include <support/agreement.hpp>
#include <support/loose_arithmetic.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <vector>

// NOLINTBEGIN: the odd expressions are the point
LOOSE_ARITHMETIC_BEGIN

namespace agreement_on_references {

namespace nd = ndsafe;

/// Binds a variable and a parameter of the type `Reference` to `bound`, and changes `changed` before it reads each.
#define BIND(Reference, bound, changed)                                                                                \
    {                                                                                                                  \
        Reference variable = bound;                                                                                    \
        changed = !changed;                                                                                            \
        SAME(variable);                                                                                                \
        SAME([&](Reference parameter) { return changed = !changed, parameter + 0; }(bound));                           \
    }

TEST_CASE("a reference follows the original only where the host's does") {
    support::check_agreement(PROBE({
        long narrow = big;
        long long wide = big;
        unsigned long long bits = huge;
        char letter = tiny;
        BIND(const long long&, narrow, narrow)
        BIND(const long long&, wide, wide)
        BIND(const long&, wide, wide)
        BIND(const long&, narrow, narrow)
        BIND(long long&&, narrow, narrow)
        BIND(const std::uint64_t&, bits, bits)
        BIND(const std::size_t&, huge, huge)
        BIND(const char&, tiny, tiny)
        BIND(const char&, letter, letter)
        BIND(const signed char&, letter, letter)
        BIND(const bool&, byte, byte)
        BIND(const std::uint8_t&, flag, flag)
        BIND(const bool&, flag, flag)
        BIND(const unsigned&, a, a)
        BIND(const int&, +a, a)
        BIND(const int&, a + 0, a)
        BIND(const int&, int(a), a)
        BIND(const int&, {a}, a)
        BIND(const long long&, {narrow}, narrow)
        BIND(const long long&, flag ? narrow : wide, wide)
        auto sum = narrow + wide;
        BIND(const long&, sum, sum)
        BIND(const long long&, sum, sum)
        decltype((long long)narrow) cast = big;
        BIND(const long long&, cast, cast)

        std::array<long, 2> pair{big, 1};
        for (const long long& copy : pair) {
            pair[0] += 1, pair[1] += 1;
            SAME(copy);
        }
        auto& [first, second] = pair;
        BIND(const long long&, first, pair[0])
        BIND(const long&, second, pair[1])
        nd::vec<long, 2> lanes{big, 1};
        BIND(const long long&, lanes.x, lanes.x)
        BIND(const long&, lanes.y, lanes.y)
    }));
}

#undef BIND

template <class Original, class Referred>
void check_captured_function() {
    constexpr auto overwrite = NDSAFE_LAMBDA([](const Referred& watched, Original& changed) -> int {
        changed = 5;
        return watched;
    });
    const auto run = NDSAFE_CLOSURE((overwrite), (Original value) { return overwrite(value, value); });
    CHECK(nd::evaluate(support::queue(), nd::map(run, std::vector<Original>{1})).to_vector()[0] == run(1));
}

TEST_CASE("so does a reference parameter of a captured function") {
    check_captured_function<long, long long>();
    check_captured_function<long, long>();
    check_captured_function<char16_t, std::uint16_t>();
}

} // namespace agreement_on_references

LOOSE_ARITHMETIC_END
// NOLINTEND

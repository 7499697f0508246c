#include <ndsafe.hpp>

#include <support/device.hpp>

#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace inline_maths_tests {

namespace nd = ndsafe;

TEST_CASE("exp is within three units in the last place over all floats, and right at its ends") {
    using limits = std::numeric_limits<float>;
    std::vector<float> given{0.0F, -0.0F, limits::infinity(), -limits::infinity(), limits::max(), limits::lowest()};
    for (std::uint64_t bits = 0; bits <= UINT32_MAX; bits += 8191)
        given.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    for (const float end : {88.7F, -87.3F, -103.9F})
        for (int step = -20'000; step < 20'000; ++step)
            given.push_back(end + static_cast<float>(step) / 131'072);

    const std::vector<float> found = nd::evaluate(support::queue(), nd::exp(nd::view_of(given))).to_vector();
    CHECK(found[0] == 1);
    std::size_t wrong = 0;
    for (std::size_t k = 0; k < given.size(); ++k) {
        const auto expected = static_cast<float>(std::exp(double{given[k]}));
        const std::int64_t apart = std::int64_t{std::bit_cast<int>(found[k])} - std::bit_cast<int>(expected);
        if (std::isnan(expected) ? !std::isnan(found[k]) : std::abs(apart) > 3) ++wrong;
    }
    CHECK(wrong == 0);
}

} // namespace inline_maths_tests

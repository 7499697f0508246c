#include <support/device.hpp>
#include <support/namesakes.hpp>

#include <ndsafe.hpp>

#include <doctest/doctest.h>

#include <vector>

// Here, a bare `pixel` means this namespace's.
namespace bgr {
constexpr auto swapped = NDSAFE_LAMBDA([](rgb::pixel from, pixel tint) {
    const pixel first{1, 2, 3};
    const rgb::pixel second{1, 2, 3};
    return pixel{from.b + first.r, from.g + tint.r, from.r + second.r};
});
} // namespace bgr

namespace agreement_on_namesakes {

namespace nd = ndsafe;

TEST_CASE("one kernel holds two structs of one name") {
    const rgb::pixel from{10, 20, 30};
    const bgr::pixel tint{100, 200, 300};
    const bgr::pixel found =
        nd::evaluate(support::queue(), nd::map(bgr::swapped, std::vector{from}, tint)).to_vector()[0];
    const bgr::pixel expected = bgr::swapped(from, tint);
    CHECK(std::vector{found.r, found.g, found.b} == std::vector{expected.r, expected.g, expected.b});
}

template <class Pixel>
float red_of_enlarged(const Pixel& only) {
    constexpr auto red = NDSAFE_LAMBDA([](Pixel blended) { return blended.r; });
    return nd::evaluate(support::queue(), nd::map(red, nd::interpolate(std::vector{only}, {2}))).to_vector()[0];
}

TEST_CASE("the library's own texts are checked anew for each struct of a name") {
    CHECK(red_of_enlarged(rgb::pixel{1, 2, 3}) == 1);
    CHECK(red_of_enlarged(bgr::pixel{1, 2, 3}) == 3);
}

} // namespace agreement_on_namesakes

#include <support/agreement.hpp>
#include <support/loose_arithmetic.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <vector>

// NOLINTBEGIN: the odd expressions are the point
LOOSE_ARITHMETIC_BEGIN

namespace agreement_on_lanes {

namespace nd = ndsafe;

TEST_CASE("integer lanes promote, and convert back") {
    support::check_agreement(PROBE({
        const nd::uchar2 bytes{200, byte};
        const nd::char2 signs{-128, tiny};
        SAME(((bytes + bytes) / 2).y);
        SAME((bytes * 300 - signs).y);
        SAME((1000 / (bytes + 1)).y);
        SAME((-signs).x);
        SAME((signs * u).y);
        SAME((bytes * big).y);
        SAME(sizeof(bytes + bytes) + sizeof(signs * big));
        SAME((bytes + 256 == bytes) + 2 * (bytes + 0 == bytes) + 4 * (bytes != signs));

        nd::uchar2 kept_bytes = bytes + bytes;
        SAME(kept_bytes.y);
        SAME((kept_bytes = bytes * a).y);
        SAME((kept_bytes /= 300 - byte).y);
        SAME((kept_bytes += bytes * 3).y);
        SAME((kept_bytes /= nd::int2{1, -1}).y);
        SAME([](nd::uchar2 taken) { return taken.y; }(bytes + bytes));
        SAME([](const nd::uchar2& taken) { return taken.y; }(bytes + bytes));
        SAME([&]() -> nd::uchar2 { return -bytes; }().y);
        SAME(std::array<nd::uchar2, 2>{bytes + 100, signs}[flag].y);
        SAME(nd::saturate_cast<nd::uchar2>(bytes + bytes).y);

        nd::vec<long, 2> narrow{big, 1};
        const nd::vec<long long, 2>& copy = narrow;
        const nd::vec<long, 2>& alias = narrow;
        narrow += 1;
        SAME(copy.y + 10 * alias.y);
    }));
}

TEST_CASE("integer lanes have remainders, bit operators and shifts") {
    support::check_agreement(PROBE({
        const nd::uchar2 bytes{200, byte};
        const nd::int2 ints{a, b};
        SAME((ints % 7).y);
        SAME((1000 % (bytes + 1)).y);
        SAME((ints & bytes).y);
        SAME((u | ints).x);
        SAME((bytes ^ big).y);
        SAME((~bytes).y);
        SAME((ints >> 2u).y);
        SAME((bytes << (bytes & 7)).y);
        SAME((u >> nd::long2{1, byte % 32}).y);
        SAME(sizeof(bytes << big % 2) + sizeof(big >> bytes % 8));

        nd::char2 changed{tiny, tiny};
        SAME((changed >>= 1u).y);
        SAME((changed <<= bytes % 4).y);
        SAME((changed ^= a).y);
        SAME((changed %= nd::int2{3, 300}).y);
        SAME((changed |= bytes).y);
        SAME((changed &= b).y);
    }));
}

TEST_CASE("functions apply to each lane, and their arguments convert as those of a sum do") {
    support::check_agreement(PROBE({
        const nd::float3 any{x, y, f};
        const nd::uchar2 bytes{200, byte};
        EXACT(nd::min(any, nd::float3{y, x, 0}).x);
        EXACT(nd::max(0.1, any).y);
        EXACT(nd::clamp(any, -1, 2.5).x);
        EXACT(nd::abs(any).x);
        EXACT(nd::floor(any).z);
        EXACT(nd::copysign(2, any).y);
        CLOSE(nd::pow(nd::abs(any), 0.5f).z);
        CLOSE(nd::rsqrt(any).x);
        CLOSE(nd::rsqrt(d));
        SAME(nd::min(bytes, 300).y);
        SAME(nd::clamp(bytes * a, 0, 255).y);
        SAME(nd::abs(nd::char2{tiny, -128}).y);
        SAME(nd::max(a, big));
        SAME(sizeof(nd::max(bytes, bytes)) + sizeof(nd::sqrt(nd::double2{})) + sizeof(nd::min(f, 1)));
    }));
}

TEST_CASE("a group combines narrow lanes in the type that its phase returns") {
    constexpr auto combine = NDSAFE_LAMBDA([](nd::group<1> g, nd::out<nd::int2> totals, nd::in<nd::uchar2> bytes) {
        const auto narrow = g.sum([&](nd::item<1> i) { return bytes[i]; });
        const auto wide = g.sum([&](nd::item<1> i) { return bytes[i] + bytes[i]; });
        const auto folded = g.reduce(
            nd::uchar2{}, [](nd::uchar2 a, nd::uchar2 b) { return a + b; }, [&](nd::item<1> i) { return bytes[i]; });
        totals[0] = narrow;
        totals[1] = wide;
        totals[2] = folded;
    });
    const nd::nd_range range{nd::global<4>, nd::local<4>};
    const std::vector<nd::uchar2> bytes(4, {200, 3});
    const std::vector<nd::int2> expected{{800 % 256, 12}, {1600, 24}, {800 % 256, 12}};
    std::vector<nd::int2> on_host(3);
    nd::launch(nd::host, range, combine, on_host, bytes);
    CHECK(on_host == expected);
    const nd::queue& q = support::queue();
    nd::array<nd::int2> on_device(q, {3});
    nd::launch(q, range, combine, on_device, nd::array(q, bytes));
    CHECK(on_device.to_vector() == expected);
}

} // namespace agreement_on_lanes

LOOSE_ARITHMETIC_END
// NOLINTEND

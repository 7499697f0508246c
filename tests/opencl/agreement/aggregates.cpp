#include <support/agreement.hpp>
#include <support/loose_arithmetic.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <iterator>

// NOLINTBEGIN: the odd expressions are the point
LOOSE_ARITHMETIC_BEGIN

namespace agreement_on_aggregates {

namespace nd = ndsafe;

TEST_CASE("arrays and structs") {
    support::check_agreement(PROBE({
        int grid[2][3] = {{a, b}, {1, 2, 3}};
        int flat[2][2] = {a, 1, 2};
        const float weights[] = {0.25f, f, 0.5f};
        SAME(grid[u & 1][byte % 3]);
        SAME(flat[1][0] + flat[1][1]);
        EXACT(weights[byte % std::size(weights)]);
        for (auto& row : grid)
            for (int& cell : row)
                cell += 2;
        for (auto cell : grid[0])
            SAME(++cell);
        SAME(grid[0][2]);
        for (const int offset : {-1, a, 1})
            SAME(offset);
        std::array<std::array<int, 2>, 2> square{{{a, 2}, {3}}};
        auto turned = square;
        turned[0] = square.back();
        turned.at(1).fill(b);
        SAME(square.front()[0] + turned[0][0] + turned[0][1] + turned[1][u & 1]);
        SAME(square.size() - 3);
        std::array deduced{big, big + 1};
        deduced = {deduced[1], deduced[0]};
        SAME(deduced[0] - deduced[1]);
        auto [first, second] = flat[0];
        auto& [left, right] = deduced;
        first += second, left = right;
        SAME(first - flat[0][0] + deduced[0]);
        using pair = std::array<std::uint8_t, 2>;
        typedef pair::value_type part;
        SAME(pair{byte, part(a)}[flag]);
        SAME((flag ? square : turned)[1][0]);

        support::outcome made{.ulps = a, .real = f};
        SAME(made.line + made.ulps + made.whole);
        EXACT(made.real);
        support::outcome others[2] = {made, {1, 2}};
        others[flag].whole += big;
        made = {made.ulps, made.line};
        SAME(others[0].whole - others[1].ulps + made.line - made.ulps);
        const auto& [line, ulps, whole, real] = made;
        made.ulps = 9;
        SAME(ulps);
        SAME(samples[(i.x() + 1) % samples.size()].tiny + samples.value_or({}, i.x() - 1).byte);
        const auto shifted = [](support::outcome changed, int by) {
            changed.line += by;
            return changed;
        };
        SAME(shifted(shifted(made, 1), 2).line - made.line);
    }));
}

TEST_CASE("vectors and indices") {
    support::check_agreement(PROBE({
        nd::float4 v{f, 2, x, a};
        const nd::float4 w(0.5f);
        v += w;
        v = 2 * v;
        v.y -= 1;
        v[byte & 3] = -v[u & 3];
        for (int k = 0; k < 4; ++k)
            EXACT(v[k]);
        EXACT((v - d).x);
        EXACT((-w * f).w);
        CLOSE((1 / w / 3).z);
        SAME(v == v);
        SAME((v != w) + (w == nd::float4(0.5)));
        v = {v.w, v.z, v.y, v.x};
        EXACT(v.z);
        nd::uchar3 color(byte, a, 200);
        color += color;
        color = color * 3 - 1;
        SAME(color.x + color.y * 256 + color.z * 65536);
        SAME((color / 7).y);
        SAME((-color).z);
        SAME((color + 300).x);
        SAME(sizeof color + sizeof(nd::float3));
        SAME(nd::char2(nd::int2{a, b}).y);
        EXACT(nd::float3(color).y);
        SAME(nd::saturate_cast<nd::short4>(v).y);
        SAME((nd::int2{a, b} / nd::int2{3, b | 1}).y);
        SAME(nd::int2((a++, b)).x);
        nd::long8 wide{};
        wide[byte & 7] = big;
        wide -= a;
        SAME(wide[0] + wide[7]);
        float& lane = v.x;
        lane = 4;
        const auto [red, green, blue] = color;
        EXACT(v[0] + green);
        std::array<int, 1> source{0}, copies[2]{};
        copies[source[0]++] = source;
        SAME(copies[0][0]);
        nd::index<2> at{a, u};
        nd::index<2> copy = at;
        at = {at.y(), at.x()};
        SAME(at.x() - copy[1] + at[flag + 0]);
        SAME((at == copy) + 2 * (at != nd::index<2>{}));
        SAME((flag ? at : copy).y());
        const nd::extent box{byte, 3, 2};
        SAME(box.size() + box.z() + box[u % 3]);
        SAME(i.extent(0) + kept.extent().y() + kept.size() + (samples.extent() == i.extent()) + (i == nd::index<1>{3}));
    }));
}

} // namespace agreement_on_aggregates

LOOSE_ARITHMETIC_END
// NOLINTEND

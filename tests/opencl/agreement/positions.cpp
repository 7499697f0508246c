#include <support/agreement.hpp>
#include <support/loose_arithmetic.hpp>

#include <doctest/doctest.h>

// NOLINTBEGIN: the odd expressions are the point
LOOSE_ARITHMETIC_BEGIN

namespace agreement_on_positions {

namespace nd = ndsafe;

TEST_CASE("indices add and come apart, and an integer vector is a position") {
    support::check_agreement(PROBE({
        SAME((i + nd::index{a}).x());
        SAME((nd::index{a, b} - nd::index{1, big}).y());
        SAME(samples.clamped(i - nd::index{1}).a);
        SAME(samples[i + i - i].b);
        nd::index<3> p{a, b, byte};
        const auto [px, py, pz] = p;
        auto& [qx, qy, qz] = p;
        p += p;
        SAME((p -= nd::index{1, 2, 3}).z());
        qy = 7;
        SAME(px + py + pz + qx + qy + qz + p.y());
        auto [width, height] = kept.extent();
        const auto [own] = i;
        SAME(width + 1000 * height + own);
        kept[nd::long2{count++, own}] = {__LINE__, 0, a, 0};
        kept.clamped(nd::uchar2{count++, own}) = {__LINE__, 0, b, 0};
    }));
}

} // namespace agreement_on_positions

LOOSE_ARITHMETIC_END
// NOLINTEND

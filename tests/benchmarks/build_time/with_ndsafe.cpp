// Copies, gathers, resizes and sums. with_boost_compute.cpp is the same program.

#include <ndsafe.hpp>

#include <cstdio>
#include <vector>

namespace nd = ndsafe;

int main() {
    const nd::queue q;
    nd::array<float> values(q, {4}), picked(q, {2}), resized(q, {4});
    nd::array<int> indices(q, {2});
    nd::copy(q, std::vector<float>{1, 2, 3, 4}, values);
    nd::copy(q, std::vector<int>{3, 1}, indices);
    nd::gather(q, values, indices, picked);
    nd::interpolate(q, picked, resized, nd::linear);
    const float sum = nd::reduce(q, resized);
    std::printf("%g\n", static_cast<double>(sum));
    return sum == 12 ? 0 : 1;
}

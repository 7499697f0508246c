#include "data.hpp"
#include "harness.hpp"

#include <cmath>
#include <complex>
#include <cstddef>
#include <string>
#include <vector>

// The library's vector maths and complex numbers, beside the same arithmetic written out.

namespace bench::numbers {

using nd::index_t;

constexpr index_t count = 1 << 24;

/// Times a function of each element's number beside its twin, and checks some results against the host's.
template <class Function, class Twin>
void measure(session& s, const std::string& name, const Function& function, const Twin& twin) {
    if (!s.wants(name)) return;
    const nd::array<float> from = noisy<float>(s.q, nd::extent{count});
    nd::array<float> to(s.q, from.extent());
    const auto is_right = [&] {
        const std::vector<float> found = to.to_vector();
        for (index_t k = 0; k < count; k += 1009)
            if (!(std::abs(found[std::size_t(k)] - twin(float(noise(k)))) < 1e-3)) return false;
        return true;
    };
    s.measure({name,
               8.0 * count,
               s.finished([&] { nd::copy(s.q, nd::map(function, from), to); }),
               is_right,
               {{"written out", s.finished([&] { nd::copy(s.q, nd::map(twin, from), to); })}}});
}

void run(session& s) {
    measure(s, "dot, cross and normalize, 2^24", NDSAFE_LAMBDA([](float x) {
                return nd::dot(nd::normalize(nd::cross(nd::float3{x, 1, 2}, nd::float3{3, x, 5})), nd::float3{1, 2, 3});
            }),
            NDSAFE_LAMBDA([](float x) {
                const float a = 5 - 2 * x, b = 6 - 5 * x, c = x * x - 3, scale = 1 / std::sqrt(a * a + b * b + c * c);
                return a * scale + b * scale * 2 + c * scale * 3;
            }));
    measure(s, "four complex products, 2^24", NDSAFE_LAMBDA([](float x) {
                const std::complex<float> z{x / 1024, 0.5F}, square = z * z;
                return (square * square * z * z).real();
            }),
            NDSAFE_LAMBDA([](float x) {
                const auto times = [](nd::float2 a, nd::float2 b) {
                    return nd::float2{a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
                };
                const nd::float2 z{x / 1024, 0.5F}, square = times(z, z);
                return times(times(times(square, square), z), z).x;
            }));
}

const suite registered{"numbers", run};

} // namespace bench::numbers

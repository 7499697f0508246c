#include "data.hpp"
#include "harness.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

// Constants and functions that reach a kernel through a closure or a module, beside the same code in the body.

// clang-format off
NDSAFE_MODULE(bench_shading,
    constexpr std::size_t terms = 4;
    constexpr std::array<float, terms> weights{1, 2, 3, 4};
    struct pair { float a, b; };
    inline pair operator*(pair p, float gain) { return {p.a * gain, p.b * gain}; }
    inline float sum_of(pair p) { return p.a + p.b; }
)
// clang-format on

namespace bench::constants {

using nd::index_t;

constexpr index_t count = 1 << 24;

/// Times a kernel of one output and one input beside its twin, which has everything in its body.
template <class Kernel, class Twin, class Expected>
void measure(session& s, const std::string& name, const Kernel& kernel, const Twin& twin, Expected expected) {
    if (!s.wants(name)) return;
    const nd::array<float> from = noisy<float>(s.q, nd::extent{count});
    nd::array<float> to(s.q, from.extent());
    const nd::nd_range range{to.extent()};
    s.measure({name,
               8.0 * count,
               s.finished([&] { nd::launch(s.q, range, kernel, to, from); }),
               [&] { return has_elements(to, expected); },
               {{"in the body", s.finished([&] { nd::launch(s.q, range, twin, to, from); })}}});
}

constexpr auto box_filter(int radius) {
    return NDSAFE_CLOSURE((radius), (nd::item<1> i, nd::out<float> to, nd::in<float> from) {
        float sum = 0;
        for (int k = -radius; k <= radius; ++k)
            sum += from.clamped(i.x() + k);
        to[i] = sum;
    });
}

void filters(session& s) {
    constexpr auto literal = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> to, nd::in<float> from) {
        float sum = 0;
        for (int k = -4; k <= 4; ++k)
            sum += from.clamped(i.x() + k);
        to[i] = sum;
    });
    const auto expected = [](index_t i) {
        int sum = 0;
        for (index_t k = i - 4; k <= i + 4; ++k)
            sum += noise(std::clamp<index_t>(k, 0, count - 1));
        return sum;
    };
    constexpr auto compiled_in = box_filter(4);
    measure(s, "9 taps, radius captured at compile time, 2^24", compiled_in, literal, expected);
    measure(s, "9 taps, radius captured at run time, 2^24", box_filter(4), literal, expected);
}

void modules(session& s) {
    constexpr auto with_module = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> to, nd::in<float> from) {
        float sum = 0;
        for (std::size_t k = 0; k < bench_shading::terms; ++k)
            sum += bench_shading::sum_of(bench_shading::pair{from[i], 1} * bench_shading::weights[k]);
        to[i] = sum;
    });
    constexpr auto without = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> to, nd::in<float> from) {
        constexpr std::array<float, 4> weights{1, 2, 3, 4};
        float sum = 0;
        for (std::size_t k = 0; k < 4; ++k)
            sum += from[i] * weights[k] + 1 * weights[k];
        to[i] = sum;
    });
    measure(s, "a module's function, operator and table, 2^24", with_module, without,
            [](index_t i) { return 10 * (noise(i) + 1); });
}

void run(session& s) {
    filters(s);
    modules(s);
}

const suite registered{"constants", run};

} // namespace bench::constants

// Diffuses a 3-D field with a seven-point stencil, and compares it with the exact solution.
// Usage: stencil [side]

#include "kernels/stencil.hpp"
#include "example.hpp"

#include <cmath>
#include <numbers>
#include <utility>

constexpr auto distance = NDSAFE_LAMBDA([](float a, float b) { return std::abs(a - b); });

int main(int argc, char** argv) try {
    const nd::index_t side = example::size_argument(argc, argv, 256, 16);
    constexpr float rate = 0.1f;
    constexpr int steps = 20;

    // A product of cosines that are flat at the faces keeps its shape, and shrinks by one factor in each step.
    const nd::index_t waves = side / 16;
    const float frequency = std::numbers::pi_v<float> * static_cast<float>(waves) / static_cast<float>(side);
    const auto cosines = NDSAFE_CLOSURE((frequency), (nd::index<3> k) {
        const auto wave = [&](nd::index_t at) { return std::cos(frequency * (static_cast<float>(at) + 0.5f)); };
        return wave(k.x()) * wave(k.y()) * wave(k.z());
    });
    const double factor = 1 - 6 * double{rate} * (1 - std::cos(double{frequency}));

    const nd::queue q;
    const nd::nd_range<3> range{{side, side, side}};
    const auto start = nd::generate(range.extent(), cosines);
    nd::array<float, 3> now = nd::evaluate(q, start), next(q, range.extent());

    example::show_plan(q, range);
    const auto step = [&] {
        nd::launch(q, range, kernels::diffuse, next, now, rate);
        std::swap(now, next);
    };
    for (int k = 0; k < steps; ++k)
        step();
    const float worst = nd::reduce(q, nd::map(distance, now, start * std::pow(factor, steps)), nd::maximum);
    example::check(worst < 1e-4f, "every cell is within 0.0001 of the exact solution");
    example::measure(q, "one step", 8 * now.size(), step);
} catch (const std::exception& error) {
    return example::fail(error);
}

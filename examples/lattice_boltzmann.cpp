// A shear wave decays on a periodic D3Q19 lattice-Boltzmann grid, at the rate that its viscosity predicts.
// Usage: lattice_boltzmann [side]

#include "kernels/lattice_boltzmann.hpp"
#include "example.hpp"

#include <cmath>
#include <numbers>
#include <utility>

constexpr float omega = 1.0f;
constexpr double viscosity = (1 / omega - 0.5) / 3;
constexpr int wavelength = 32;

/// The equilibrium of density 1 and velocity (0.01 sin(2 pi z / wavelength), 0, 0).
constexpr auto shear_wave = NDSAFE_CLOSURE((wavelength), (nd::index<4> i) {
    const float phase = static_cast<float>(i.z() % wavelength) / static_cast<float>(wavelength);
    const nd::float3 u{0.01f * std::sin(2 * std::numbers::pi_v<float> * phase), 0, 0};
    return d3q19::equilibrium(static_cast<int>(i[3]), 1, u);
});

int main(int argc, char** argv) try {
    const nd::index_t side = example::size_argument(argc, argv, 128, wavelength) / wavelength * wavelength;
    const nd::queue q;
    const nd::nd_range<3> sites{{side, side, side}};
    auto now = nd::evaluate(q, nd::generate(nd::extent{side, side, side, d3q19::directions}, shear_wave));
    nd::array<float, 4> next(q, now.extent());
    nd::array<nd::float3, 3> velocity(q, sites.extent());
    nd::array<float> residual(q, {1});
    const auto step = [&] {
        nd::launch(q, sites, kernels::stream_and_collide, next, now, velocity, omega,
                   nd::reduce_into(residual, nd::sum));
        std::swap(now, next);
    };

    constexpr int steps = 50;
    for (int k = 0; k < steps; ++k)
        step();
    const double wavenumber = 2 * std::numbers::pi / wavelength, rate = viscosity * wavenumber * wavenumber;
    const double crest = nd::reduce(q, velocity.lane(0), nd::maximum), count = static_cast<double>(sites.size());
    example::check(std::abs(std::log(0.01 / crest) / (rate * steps) - 1) < 0.01,
                   "the wave decays with the right viscosity, within 1%");
    const double last_change = crest * std::expm1(rate);
    example::check(std::abs(residual.to_vector()[0] / (count / 2 * last_change * last_change) - 1) < 0.02,
                   "the residual is that of this decay, within 2%");
    example::check(std::abs(nd::reduce(q, now) / count - 1) < 1e-4, "mass is conserved");
    example::measure(q, "one step", 8 * now.size() + 24 * sites.size(), step);
} catch (const std::exception& error) {
    return example::fail(error);
}

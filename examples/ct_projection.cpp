// Windows a CT-like scan for bone, resamples its thick slices to cubic voxels, and writes the maximum along each
// front-to-back ray to ct_projection.png.
// Usage: ct_projection [width]

#include "example.hpp"
#include "image_file.hpp"

#include <cmath>
#include <cstdint>

constexpr nd::index_t slice_thickness = 4; // in pixels

/// A cylinder of soft tissue in air, holding a ball and a helix of bone, in Hounsfield units.
nd::array<std::int16_t, 3> scan_phantom(const nd::queue& q, const nd::extent<3>& extent) {
    const nd::float3 size{extent.x(), extent.y(), extent.z()};
    const auto density = NDSAFE_CLOSURE((size), (nd::index<3> i) {
        const nd::float3 p = (nd::float3{i.x(), i.y(), i.z()} + 0.5F) / size - 0.5F;
        const float to_ball = std::sqrt(p.x * p.x + p.y * p.y + p.z * p.z) - 0.12F;
        const float to_helix = std::hypot(p.x - 0.28F * std::cos(15 * p.z), p.y - 0.28F * std::sin(15 * p.z)) - 0.06F;
        const float bone =
            std::max(1000 * std::clamp(-50 * to_ball, 0.0F, 1.0F), 600 * std::clamp(-50 * to_helix, 0.0F, 1.0F));
        return std::hypot(p.x, p.y) < 0.42F ? 40 + bone : -1000.0F;
    });
    return nd::evaluate(q, nd::cast<std::int16_t>(nd::generate(extent, density)));
}

int main(int argc, char** argv) try {
    const nd::index_t width = example::size_argument(argc, argv, 512, 64);
    const nd::queue q;
    const auto scan = scan_phantom(q, {width, width, width / slice_thickness});

    const float lowest = -160, highest = 1040;
    const auto windowed = nd::cast<std::uint8_t>((scan - lowest) * 255 / (highest - lowest)); // the cast saturates
    nd::array<std::uint8_t, 3> cubic_voxels(q, {width, width, scan.extent(2) * slice_thickness});
    nd::array<std::uint8_t, 2> projection(q, {width, cubic_voxels.extent(2)});
    const auto project = [&] {
        nd::interpolate(q, windowed, cubic_voxels);
        nd::reduce(q, cubic_voxels, nd::maximum, nd::axis<1>, projection);
    };
    example::measure(q, "window, resample and project", cubic_voxels.size(), project, "Gvoxels/s");

    const std::vector<std::uint8_t> pixels = projection.flip(1).to_vector(); // the last slice is the top
    const auto across_middle = [&](nd::index_t x) { return example::at(pixels, x + projection.extent(1) / 2 * width); };
    example::check(across_middle(0) == 0 && across_middle(width / 5) == 42 && across_middle(width / 2) == 255,
                   "air is black, tissue grey and the ball white");
    example::write_png("ct_projection.png", projection.extent(), pixels);
    std::cout << "wrote:   ct_projection.png\n";
} catch (const std::exception& error) {
    return example::fail(error);
}

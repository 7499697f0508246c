// Enlarges an image four times, to at most 16384x16384, on a device whose groups hold only 256 items.
// Usage: image_upscale [input.png | input.jpg | side of a test card] [output.png]
// The output has 8 bits for each channel, and a JPEG is turned upright. No other metadata is read.

#include "example.hpp"
#include "image_file.hpp"
#include "orientation.hpp"

#include <cmath>
#include <cstdint>

struct color {
    std::uint8_t r, g, b, a;
};
NDSAFE_STRUCT(color, r, g, b, a)

constexpr auto draw_card = NDSAFE_LAMBDA([](nd::item<2> i, nd::out<color, 2> card) {
    const auto dx = i.x() - i.extent(0) / 2, dy = i.y() - i.extent(1) / 2;
    const bool on_ring = static_cast<int>(std::sqrt(static_cast<float>(dx * dx + dy * dy))) % 24 < 2;
    const int square = (i.x() / 32 + i.y() / 32) % 2 == 0 ? 200 : 60;
    const auto shade = [&](nd::index_t level) { return nd::saturate_cast<std::uint8_t>(on_ring ? 255 : level); };
    card[i] = color{shade(128 + dx / 2), shade(128 + dy / 2), shade(square), 255};
});

nd::array<color, 2> test_card(const nd::queue& q, nd::index_t side) {
    if (side < 1 || side > 4096) throw std::invalid_argument{"a test card's side is from 1 to 4096"};
    nd::array<color, 2> card(q, {side, side});
    example::show_refusal<nd::limit_error>([&] {
        nd::launch(q, nd::nd_range<2>{card.extent(), {20, 40}}, draw_card, card);
    });
    nd::launch(q, nd::nd_range{card.extent()}, draw_card, card);
    return card;
}

nd::array<color, 2> read_upright(const nd::queue& q, const std::string& path) {
    nd::array<color, 2> stored = example::read_image<color>(q, path, example::most_pixels / 16);
    return nd::evaluate(q, example::upright<color>(stored, example::read_orientation(path)));
}

/// Whether each pixel of a part of the large image is the bilinear blend of its four nearest small pixels, with their
/// colours weighted by their alphas.
bool is_bilinear(const nd::array<color, 2>& small, const std::vector<color>& part, nd::index<2> origin,
                 nd::index_t width) {
    const std::vector<color> pixels = small.to_vector();
    const auto pixel = [&](nd::index_t x, nd::index_t y) {
        const auto inside = [&](nd::index_t k, int axis) {
            return std::clamp<nd::index_t>(k, 0, small.extent(axis) - 1);
        };
        const color c = example::at(pixels, inside(x, 0) + small.extent(0) * inside(y, 1));
        return nd::int4{c.r * c.a, c.g * c.a, c.b * c.a, c.a};
    };
    for (nd::index_t k = 0; const color got : part) {
        // In eighths of a small pixel, counted from the centre of pixel -1.
        const nd::index_t u = 2 * (origin.x() + k % width) + 5, v = 2 * (origin.y() + k / width) + 5;
        const auto row = [&](nd::index_t y) { return pixel(u / 8 - 1, y) * (8 - u % 8) + pixel(u / 8, y) * (u % 8); };
        const nd::int4 sum = row(v / 8 - 1) * (8 - v % 8) + row(v / 8) * (v % 8);
        const auto is_right = [&](int channel, int total) {
            return got.a == 0 ? channel == 0 : std::abs(channel - static_cast<double>(total) / sum.w) <= 0.501;
        };
        if (std::abs(64 * got.a - sum.w) > 32) return false;
        if (!is_right(got.r, sum.x) || !is_right(got.g, sum.y) || !is_right(got.b, sum.z)) return false;
        ++k;
    }
    return true;
}

int main(int argc, char** argv) try {
    if (argc > 3) throw std::invalid_argument{"the arguments are an image or a size, and the PNG to write"};
    const std::string input = argc > 1 ? argv[1] : "4096", output = argc > 2 ? argv[2] : "upscaled.png";
    const bool is_card = input.find_first_not_of("0123456789") == std::string::npos;

    const nd::queue device;
    nd::device_limits small_groups = device.limits();
    small_groups.max_group_size = 256;
    const nd::queue q = device.restricted_to(small_groups);

    const nd::array<color, 2> small = is_card ? test_card(q, example::parse_size(input)) : read_upright(q, input);
    nd::array<color, 2> large(q, {4 * small.extent(0), 4 * small.extent(1)});
    example::show_plan(q, nd::nd_range{large.extent()});
    example::measure(q, "nd::interpolate", 4 * (small.size() + large.size()),
                     [&] { nd::interpolate(q, small, large, nd::linear, nd::alpha_weighted); });

    // All of a full-size card would take a minute to compress, so only its middle is kept.
    const nd::extent kept = is_card && large.extent(0) > 2048 ? nd::extent{2048, 2048} : large.extent();
    const nd::index origin{(large.extent(0) - kept.x()) / 2, (large.extent(1) - kept.y()) / 2};
    const std::vector<color> pixels = large.slice(origin, kept).to_vector();
    example::check(is_bilinear(small, pixels, origin, kept.x()), "each pixel kept is the rounded bilinear blend");
    example::write_png(output, kept, pixels);
    std::cout << "wrote:   " << output << ", " << kept << " of " << large.extent() << '\n';
} catch (const std::exception& error) {
    return example::fail(error);
}

// Draws the Mandelbrot set, and runs the same kernel on the host to compare.
// Usage: mandelbrot [side]

#include "kernels/mandelbrot.hpp"
#include "example.hpp"

#include <cmath>
#include <functional>
#include <numeric>

constexpr int most_steps = 256;

void draw(const nd::queue& q, const nd::array<int, 2>& steps) {
    constexpr int columns = 72;
    const std::vector<int> cells =
        nd::evaluate(q, nd::interpolate(steps, nd::extent{columns, 27}, nd::area)).to_vector();
    for (int k = 0; const int cell : cells)
        std::cout << " .:-=+*#@"[static_cast<int>(std::log2(cell + 1))] << (++k % columns == 0 ? "\n" : "");
}

int main(int argc, char** argv) try {
    const nd::index_t side = example::size_argument(argc, argv, 2048, 128);
    const nd::float2 corner{-2.0f, -1.25f};
    const float pixel_size = 2.5f / static_cast<float>(side);

    const nd::queue q;
    nd::array<int, 2> steps(q, {side, side});
    const nd::nd_range range{steps.extent()};
    const auto run = [&] { nd::launch(q, range, kernels::escape_steps, steps, corner, pixel_size, most_steps); };
    run();
    draw(q, steps);
    example::show_plan(q, range);
    example::measure(q, "Mandelbrot", nd::reduce(q, steps), run, "billion steps/s");

    const std::vector<int> got = steps.to_vector();
    std::vector<int> expected(got.size());
    nd::launch(nd::host, range, kernels::escape_steps, nd::view_of(expected, steps.extent()), corner, pixel_size,
               most_steps);
    // A device may fuse a multiply and an add, and near the set's edge one bit changes the count.
    const int different =
        std::inner_product(got.begin(), got.end(), expected.begin(), 0, std::plus{}, std::not_equal_to{});
    example::check(different < steps.size() / 100, "over 99% of the pixels equal the host's");

    const auto inside = static_cast<float>(std::count(got.begin(), got.end(), most_steps));
    example::check(std::abs(inside * pixel_size * pixel_size - 1.5066f) < 0.05f, "the set's area is about 1.51");
} catch (const std::exception& error) {
    return example::fail(error);
}

// Multiplies matrices through tiles of local memory. The sizes need not be multiples of the tile.
// Usage: matrix_product [rows]

#include "kernels/matrix_product.hpp"
#include "example.hpp"

/// A row-major matrix times a column.
std::vector<double> times(const std::vector<float>& matrix, const std::vector<double>& column) {
    std::vector<double> product(matrix.size() / column.size());
    for (std::size_t k = 0; k < matrix.size(); ++k)
        product[k / column.size()] += matrix[k] * column[k % column.size()];
    return product;
}

int main(int argc, char** argv) try {
    const nd::index_t rows = example::size_argument(argc, argv, 1000), inner = rows + 1, columns = rows + 3;
    // Small whole numbers keep every sum exact.
    const auto host_a = example::tabulate(rows * inner, [](nd::index_t k) { return static_cast<float>(k % 17 - 8); });
    const auto host_b =
        example::tabulate(inner * columns, [](nd::index_t k) { return static_cast<float>(k % 13 - 6); });

    const nd::queue q;
    const nd::array<float, 2> a(q, {inner, rows}, host_a), b(q, {columns, inner}, host_b);
    nd::array<float, 2> c(q, {columns, rows});

    const nd::nd_range range{c.extent(), nd::local<16, 16>};
    example::show_plan(q, range);
    example::measure(
        q, "product", 2 * c.size() * inner, [&] { nd::launch(q, range, kernels::multiply_tiled, c, a, b); }, "GFLOP/s");

    // Freivalds' check costs two passes instead of a second product.
    const auto v = example::tabulate(columns, [](nd::index_t k) { return static_cast<double>(k * k % 1009 + 1); });
    example::check(times(c.to_vector(), v) == times(host_a, times(host_b, v)), "c v equals a (b v)");
} catch (const std::exception& error) {
    return example::fail(error);
}

// Solves Poisson's equation on a square grid, as a sparse matrix in CSR form. The solver's scalars stay on the device,
// so the host waits only to ask whether it is done.
// Usage: conjugate_gradient [side]

#include "example.hpp"

#include <cmath>

constexpr auto multiply = NDSAFE_LAMBDA([](nd::item<1> row, nd::out<double> y, nd::in<int> starts, nd::in<int> columns,
                                           nd::in<double> values, nd::in<double> x) {
    double sum = 0;
    for (int k = starts[row.x()]; k < starts[row.x() + 1]; ++k)
        sum += values[k] * x[columns[k]];
    y[row] = sum;
});

// Once the residual is exactly 0, further steps must change nothing.
constexpr auto ratio = NDSAFE_LAMBDA([](double a, double b) { return b == 0 ? 0.0 : a / b; });

struct csr_matrix {
    nd::array<int> starts, columns;
    nd::array<double> values;

    void apply(const nd::queue& q, const nd::array<double>& x, nd::array<double>& y) const {
        nd::launch(q, nd::nd_range{y.extent()}, multiply, y, starts, columns, values, x);
    }
};

csr_matrix laplacian(const nd::queue& q, int side) {
    std::vector<int> starts{0}, columns;
    std::vector<double> values;
    for (int row = 0; row < side * side; ++row) {
        for (const int column : {row - side, row - 1, row, row + 1, row + side}) {
            const bool is_in_line = column / side == row / side || column % side == row % side;
            if (column < 0 || column >= side * side || !is_in_line) continue;
            columns.push_back(column);
            values.push_back(column == row ? 4 : -1);
        }
        starts.push_back(static_cast<int>(columns.size()));
    }
    return {{q, starts}, {q, columns}, {q, values}};
}

/// Improves `x`, which starts at 0, until a x = b. Returns the number of steps.
nd::index_t solve(const nd::queue& q, const csr_matrix& a, const nd::array<double>& b, nd::array<double>& x) {
    auto r = nd::evaluate(q, b), p = nd::evaluate(q, b);
    nd::array<double> ap(q, b.extent()), rr(q, {1}), next_rr(q, {1}), pap(q, {1}), step(q, {1});
    nd::reduce(q, r * r, nd::sum, rr);
    const double goal = 1e-24 * rr.to_vector()[0];

    for (nd::index_t steps = 1; steps <= 50 + b.size(); ++steps) {
        a.apply(q, p, ap);
        nd::reduce(q, p * ap, nd::sum, pap);
        nd::copy(q, nd::map(ratio, rr, pap), step);
        nd::copy(q, x + step * p, x);
        nd::copy(q, r - step * ap, r);
        nd::reduce(q, r * r, nd::sum, next_rr);
        nd::copy(q, nd::map(ratio, next_rr, rr), step);
        nd::copy(q, r + step * p, p);
        std::swap(rr, next_rr);
        if (steps % 25 == 0 && rr.to_vector()[0] <= goal) return steps;
    }
    throw std::runtime_error{"the solver did not converge"};
}

int main(int argc, char** argv) try {
    const nd::index_t side = example::size_argument(argc, argv, 512, 3);
    if (side > 20'000) throw std::invalid_argument{"the side is at most 20000, as the matrix has int indices"};
    const nd::queue q;
    const csr_matrix a = laplacian(q, static_cast<int>(side));
    const nd::array<double> truth(
        q, example::tabulate(side * side, [](nd::index_t k) { return std::sin(0.001 * static_cast<double>(k)); }));
    nd::array<double> b(q, truth.extent()), x(q, truth.extent());
    a.apply(q, truth, b);

    const nd::index_t steps = solve(q, a, b, x);
    std::cout << "solved:  " << x.size() << " unknowns in " << steps << " steps on " << q.name() << '\n';
    const auto distance = NDSAFE_LAMBDA([](double u, double v) { return std::abs(u - v); });
    example::check(nd::reduce(q, nd::map(distance, x, truth), nd::maximum) < 1e-7, "the solution is within 1e-7");
} catch (const std::exception& error) {
    return example::fail(error);
}

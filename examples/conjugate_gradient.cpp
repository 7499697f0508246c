// Solves Poisson's equation on a square grid, as a sparse matrix in CSR form. Each step of the solver takes three
// passes over memory, and the host waits only to ask whether it is done. Usage: conjugate_gradient [side]

#include "kernels/conjugate_gradient.hpp"
#include "example.hpp"

#include <cmath>

/// Returns the number of steps.
nd::index_t solve(kernels::conjugate_gradient& solver, const kernels::csr_matrix& a) {
    const double goal = 1e-24 * solver.rr.to_vector()[0];
    for (nd::index_t steps = 1; steps <= 50 + solver.x.size(); ++steps) {
        solver.step(a);
        if (steps % 25 == 0 && solver.rr.to_vector()[0] <= goal) return steps;
    }
    throw std::runtime_error{"the solver did not converge"};
}

int main(int argc, char** argv) try {
    const nd::index_t side = example::size_argument(argc, argv, 512, 3);
    if (side > 20'000) throw std::invalid_argument{"the side is at most 20000, as the matrix has int indices"};
    const nd::queue q;
    const kernels::csr_matrix a = kernels::laplacian(q, static_cast<int>(side));
    const nd::array<double> truth(
        q, example::tabulate(side * side, [](nd::index_t k) { return std::sin(0.001 * static_cast<double>(k)); }));
    nd::array<double> b(q, truth.extent()), energy(q, {1});
    a.apply(q, truth, b, energy);

    kernels::conjugate_gradient solver{q, b};
    const nd::index_t steps = solve(solver, a);
    std::cout << "solved:  " << b.size() << " unknowns in " << steps << " steps on " << q.name() << '\n';
    const auto distance = NDSAFE_LAMBDA([](double u, double v) { return std::abs(u - v); });
    example::check(nd::reduce(q, nd::map(distance, solver.x, truth), nd::maximum) < 1e-7,
                   "the solution is within 1e-7");
} catch (const std::exception& error) {
    return example::fail(error);
}

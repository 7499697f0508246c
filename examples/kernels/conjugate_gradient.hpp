#pragma once

#include <ndsafe.hpp>

#include <utility>
#include <vector>

namespace kernels {

namespace nd = ndsafe;

/// y = a x, where a is in CSR form. The same pass adds up x . y.
inline constexpr auto multiply_sparse =
    NDSAFE_LAMBDA([](nd::item<1> row, nd::out<double> y, nd::in<int> starts, nd::in<int> columns, nd::in<float> values,
                     nd::in<double> x, nd::reducer<double> dot) {
        double sum = 0;
        for (int k = starts[row.x()]; k < starts[row.x() + 1]; ++k)
            sum += double{values[k]} * x[columns[k]];
        y[row] = sum;
        dot.combine(x[row] * sum);
    });

// Once the residual is exactly 0, further steps must change nothing.
inline constexpr auto safe_ratio = NDSAFE_LAMBDA([](double a, double b) { return b == 0 ? 0.0 : a / b; });

struct csr_matrix {
    nd::array<int> starts, columns;
    nd::array<float> values; // a Laplacian's are small integers, which floats hold exactly in half the memory

    void apply(const nd::queue& q, const nd::array<double>& x, nd::array<double>& y, nd::array<double>& dot) const {
        nd::launch(q, nd::nd_range{y.extent()}, multiply_sparse, y, starts, columns, values, x,
                   nd::reduce_into(dot, nd::sum));
    }
};

inline csr_matrix laplacian(const nd::queue& q, int side) {
    std::vector<int> starts{0}, columns;
    std::vector<float> values;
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

/// Improves `x`, which starts at 0, towards a x = b. Its scalars stay on the device, so no step waits.
struct conjugate_gradient {
    conjugate_gradient(const nd::queue& on, const nd::array<double>& b)
        : q{on}, x{q, b.extent()}, r{q, b.extent()}, p{q, b.extent()}, ap{q, b.extent()} {
        nd::run(q, nd::assign(r, b), nd::assign(p, b), nd::assign(rr, nd::reduce(r * r)));
    }

    /// Three passes over memory.
    void step(const csr_matrix& a) {
        a.apply(q, p, ap, pap);
        nd::run(q, nd::assign(alpha, nd::map(safe_ratio, rr, pap)), nd::assign(r, r - alpha * ap),
                nd::assign(next_rr, nd::reduce(r * r)));
        nd::run(q, nd::assign(beta, nd::map(safe_ratio, next_rr, rr)), nd::assign(x, x + alpha * p),
                nd::assign(p, r + beta * p));
        std::swap(rr, next_rr);
    }

    nd::queue q;
    nd::array<double> x, r, p, ap;
    nd::array<double> rr{q, {1}}, next_rr{q, {1}}, pap{q, {1}}, alpha{q, {1}}, beta{q, {1}};
};

} // namespace kernels

// Several statements in one pass, and kernels that reduce as they write.

#include "../../examples/kernels/conjugate_gradient.hpp"
#include "../../examples/kernels/stencil.hpp"
#include "data.hpp"
#include "harness.hpp"

#include <cmath>
#include <string>
#include <tuple>
#include <utility>

namespace bench::programs {

using nd::index_t;

bool is_near(double value, double exact, double tolerance) {
    return std::abs(value - exact) <= tolerance * std::abs(exact);
}

void four_statistics(session& s) {
    const std::string name = "minimum, maximum, sum and sum of squares, 2^26";
    if (!s.wants(name)) return;
    const nd::queue& q = s.q;
    const nd::array<float> x = noisy<float>(q, nd::extent{1 << 26});
    double sum = 0, squares = 0;
    for (index_t k = 0; k < x.size(); ++k) {
        sum += noise(k);
        squares += noise(k) * noise(k);
    }
    std::tuple<float, float, float, float> found;
    const auto one_by_one = [&] {
        found = {nd::reduce(q, x, nd::minimum), nd::reduce(q, x, nd::maximum), nd::reduce(q, x), nd::reduce(q, x * x)};
    };
    s.measure({name,
               4.0 * static_cast<double>(x.size()),
               [&] {
                   found = nd::run(q, nd::reduce(x, nd::minimum), nd::reduce(x, nd::maximum), nd::reduce(x),
                                   nd::reduce(x * x));
               },
               [&] {
                   return std::get<0>(found) == 0 && std::get<1>(found) == 127 &&
                          is_near(std::get<2>(found), sum, 1e-6) && is_near(std::get<3>(found), squares, 1e-6);
               },
               {{"one by one", one_by_one}, {"one sum", [&] { nd::reduce(q, x); }}}});
}

void solver_update(session& s) {
    const std::string name = "two updates and a sum of squares, 2^24 floats";
    if (!s.wants(name)) return;
    const nd::queue& q = s.q;
    const nd::extent size{1 << 24};
    nd::array<float> x(q, size), r(q, size), rr(q, {1});
    const nd::array<float> p = noisy<float>(q, size), ap = noisy<float>(q, size), step(q, std::vector{0.5F});
    double squares = 0;
    for (index_t k = 0; k < size.size(); ++k)
        squares += 0.25 * noise(k) * noise(k);
    const work one_by_one = s.finished([&] {
        nd::copy(q, x + step * p, x);
        nd::copy(q, r - step * ap, r);
        nd::reduce(q, r * r, nd::sum, rr);
    });
    s.measure({name,
               24.0 * static_cast<double>(size.size()),
               s.finished([&] {
                   nd::run(q, nd::assign(x, x + step * p), nd::assign(r, r - step * ap),
                           nd::assign(rr, nd::reduce(r * r)));
               }),
               [&] {
                   return is_near(rr.to_vector()[0], squares, 1e-6) &&
                          has_elements(x, [](index_t k) { return 0.5 * noise(k); }) &&
                          has_elements(r, [](index_t k) { return -0.5 * noise(k); });
               },
               {{"one by one", one_by_one}}});
}

/// A step of the example's solver with a kernel for each statement.
template <class Value>
void step_one_by_one(kernels::conjugate_gradient& it, const kernels::csr_matrix& a, const nd::array<Value>& values) {
    constexpr auto multiply = NDSAFE_LAMBDA([](nd::item<1> row, nd::out<double> y, nd::in<int> starts,
                                               nd::in<int> columns, nd::in<Value> entries, nd::in<double> x) {
        double sum = 0;
        for (int k = starts[row.x()]; k < starts[row.x() + 1]; ++k)
            sum += double{entries[k]} * x[columns[k]];
        y[row] = sum;
    });
    const nd::queue& q = it.q;
    nd::launch(q, nd::nd_range{it.ap.extent()}, multiply, it.ap, a.starts, a.columns, values, it.p);
    nd::reduce(q, it.p * it.ap, nd::sum, it.pap);
    nd::copy(q, nd::map(kernels::safe_ratio, it.rr, it.pap), it.alpha);
    nd::copy(q, it.x + it.alpha * it.p, it.x);
    nd::copy(q, it.r - it.alpha * it.ap, it.r);
    nd::reduce(q, it.r * it.r, nd::sum, it.next_rr);
    nd::copy(q, nd::map(kernels::safe_ratio, it.next_rr, it.rr), it.beta);
    nd::copy(q, it.r + it.beta * it.p, it.p);
    std::swap(it.rr, it.next_rr);
}

void conjugate_gradient(session& s, int side) {
    const std::string name = "a step of conjugate gradients, " + std::to_string(side) + "^2";
    if (!s.wants(name) || !s.q.limits().fp64) return;
    const nd::queue& q = s.q;
    const kernels::csr_matrix a = kernels::laplacian(q, side);
    const nd::array<double> b = noisy<double>(q, nd::extent{side * side});
    const nd::array<double> wide = nd::evaluate(q, nd::cast<double>(a.values));
    kernels::conjugate_gradient ours{q, b}, theirs{q, b};
    const work one_by_one = s.finished([&] { step_one_by_one(theirs, a, a.values); });
    s.measure({name,
               124.0 * side * side,
               s.finished([&] { ours.step(a); }),
               [&] {
                   one_by_one();
                   return is_near(ours.rr.to_vector()[0], theirs.rr.to_vector()[0], 1e-12) &&
                          is_near(nd::reduce(q, ours.x * ours.p), nd::reduce(q, theirs.x * theirs.p), 1e-12);
               },
               {{"one by one", one_by_one},
                {"one by one, matrix of doubles", s.finished([&] { step_one_by_one(theirs, a, wide); })}}});
}

constexpr auto diffuse_and_measure = NDSAFE_LAMBDA(
    [](nd::item<3> i, nd::out<float, 3> next, nd::in<float, 3> now, float rate, nd::reducer<float> change) {
        const auto x = i.x(), y = i.y(), z = i.z();
        const float neighbours = now.clamped(x - 1, y, z) + now.clamped(x + 1, y, z) + now.clamped(x, y - 1, z) +
                                 now.clamped(x, y + 1, z) + now.clamped(x, y, z - 1) + now.clamped(x, y, z + 1);
        const float step = rate * (neighbours - 6 * now[i]);
        next[i] = now[i] + step;
        change.combine(step * step);
    });

void stencil(session& s, int side) {
    const std::string name = "stencil with a reducer, " + std::to_string(side) + "^3";
    if (!s.wants(name)) return;
    const nd::queue& q = s.q;
    const nd::array<float, 3> now = noisy<float>(q, nd::extent{side, side, side});
    nd::array<float, 3> next(q, now.extent()), theirs(q, now.extent());
    nd::array<float> change(q, {1}), their_change(q, {1});
    const nd::nd_range sites{now.extent()};
    const auto plain = [&] { nd::launch(q, sites, kernels::diffuse, theirs, now, 0.125F); };
    const work two_passes = s.finished([&] {
        plain();
        nd::reduce(q, (theirs - now) * (theirs - now), nd::sum, their_change);
    });
    s.measure(
        {name,
         8.0 * static_cast<double>(now.size()),
         s.finished([&] { nd::launch(q, sites, diffuse_and_measure, next, now, 0.125F, nd::reduce_into(change)); }),
         [&] {
             two_passes();
             return nd::reduce(q, (next - theirs) * (next - theirs)) == 0 &&
                    is_near(change.to_vector()[0], their_change.to_vector()[0], 2e-6);
         },
         {{"no reducer", s.finished(plain)}, {"then nd::reduce", two_passes}}});
}

void update_with_reducer(session& s) {
    constexpr auto update =
        NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> to, nd::in<float> from, nd::reducer<float> sum) {
            to[i] = 2 * from[i];
            sum.combine(from[i]);
        });
    const std::string name = "doubling with a reducer, 2^26";
    if (!s.wants(name)) return;
    const nd::array<float> from = noisy<float>(s.q, nd::extent{1 << 26});
    nd::array<float> to(s.q, from.extent()), total(s.q, {1});
    double sum = 0;
    for (index_t k = 0; k < from.size(); ++k)
        sum += noise(k);
    s.measure({name, 8.0 * static_cast<double>(from.size()), s.finished([&] {
                   nd::launch(s.q, nd::nd_range{to.extent()}, update, to, from, nd::reduce_into(total));
               }),
               [&] {
                   return is_near(total.to_vector()[0], sum, 1e-6) &&
                          has_elements(to, [](index_t k) { return 2 * noise(k); });
               }});
}

void run(session& s) {
    four_statistics(s);
    update_with_reducer(s);
    solver_update(s);
    conjugate_gradient(s, 512);
    conjugate_gradient(s, s.q.limits().is_cpu ? 2048 : 4096);
    stencil(s, 256);
    stencil(s, 333);
}

const suite registered{"programs", run};

} // namespace bench::programs

#include "data.hpp"
#include "harness.hpp"

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

// Expressions that hold reductions of their own rows, beside the same with each reduction in an array of its own.

namespace bench::rows {

using nd::index_t;

constexpr auto softmax = [](const auto& x, const auto& of_row) {
    const auto e = nd::exp(x - of_row(x, nd::maximum));
    return e / of_row(e, nd::sum);
};

constexpr auto layer_norm = [](const auto& x, const auto& of_row) {
    const auto length = static_cast<float>(x.size() / of_row.count);
    const auto centred = x - of_row(x, nd::sum) / length;
    return centred / nd::sqrt(of_row(centred * centred, nd::sum) / length + 1e-5F);
};

std::vector<double> softmax_on_host(std::vector<double> row) {
    double sum = 0;
    for (double& x : row)
        sum += x = std::exp(x);
    for (double& x : row)
        x /= sum;
    return row;
}

std::vector<double> layer_norm_on_host(std::vector<double> row) {
    double mean = 0, variance = 0;
    for (const double x : row)
        mean += x / static_cast<double>(row.size());
    for (const double x : row)
        variance += (x - mean) * (x - mean) / static_cast<double>(row.size());
    for (double& x : row)
        x = (x - mean) / std::sqrt(variance + 1e-5);
    return row;
}

/// Reduces each row, in an expression or at once.
template <int Axis>
struct row_reducer {
    index_t count;
    const nd::queue* at_once = nullptr;

    template <class Source, class Operation>
    nd::expression<nd::reduce_result<Source, Operation>, 3> operator()(const Source& x,
                                                                       const Operation& operation) const {
        const auto lazy = nd::reduce(x, operation, nd::axis<Axis>, nd::keep);
        return at_once == nullptr ? lazy : nd::cast<nd::reduce_result<Source, Operation>>(nd::evaluate(*at_once, lazy));
    }
};

template <class T, int Axis = 0, class Formula>
void measure(session& s, const std::string& what, const nd::extent<3>& extent, const Formula& formula,
             std::vector<double> (*on_host)(std::vector<double>)) {
    const std::string name =
        nd::detail::text(what, sizeof(T) == 2 ? ", halves, " : ", floats, ", nd::detail::join(extent, 3, "x"),
                         " along ", nd::detail::axis_names[Axis]);
    if (!s.wants(name)) return;
    const nd::array<T, 3> x = nd::evaluate(s.q, nd::cast<T>(noisy<float>(s.q, extent) / 16.0F));
    nd::array<T, 3> y(s.q, extent);
    const auto last_row = [&](const nd::array<T, 3>& of) {
        const index_t step = Axis == 0 ? 1 : extent.x();
        const std::vector<T> tail = of.reshape(nd::extent{of.size()})
                                        .slice({of.size() - extent[Axis] * step}, {extent[Axis] * step})
                                        .to_vector();
        std::vector<double> row;
        for (index_t k = 0; k < extent[Axis]; ++k)
            row.push_back(tail[static_cast<std::size_t>(k * step)]);
        return row;
    };
    const auto is_right = [&] {
        const std::vector<double> found = last_row(y), expected = on_host(last_row(x));
        for (std::size_t k = 0; k < found.size(); ++k)
            if (!(std::abs(found[k] - expected[k]) < 1e-6 + std::abs(expected[k]) * (sizeof(T) == 2 ? 1e-3 : 1e-5)))
                return false;
        return true;
    };
    const auto run = [&](const nd::queue* at_once) {
        return s.finished([&, at_once] {
            nd::copy(s.q, formula(x, row_reducer<Axis>{x.size() / extent[Axis], at_once}), y);
        });
    };
    s.measure(
        {name, 2.0 * sizeof(T) * static_cast<double>(x.size()), run(nullptr), is_right, {{"three passes", run(&s.q)}}});
}

void run(session& s) {
    const index_t count = s.q.limits().is_cpu ? 1 << 25 : 1 << 26;
    for (const index_t length : {64, 4096, 3, 10, 197, 1000, 12'000, 50'000})
        measure<float>(s, "softmax", nd::extent{length, count / length, 1}, softmax, softmax_on_host);
    for (const index_t length : {4096, 128, 1000, 197})
        measure<nd::half>(s, "softmax", nd::extent{length, count / length, 1}, softmax, softmax_on_host);
    measure<float>(s, "softmax", nd::extent{1000, 32, 1}, softmax, softmax_on_host);
    measure<float, 1>(s, "softmax", nd::extent{512 * 512, 21, 8}, softmax, softmax_on_host);
    measure<float, 1>(s, "softmax", nd::extent{4096, 1000, 8}, softmax, softmax_on_host);
    measure<float>(s, "layer norm", nd::extent{768, count / 768, 1}, layer_norm, layer_norm_on_host);
    measure<nd::half>(s, "layer norm", nd::extent{5120, count / 5120, 1}, layer_norm, layer_norm_on_host);
}

const suite registered{"rows", run};

} // namespace bench::rows

#include "data.hpp"
#include "harness.hpp"
#include "peers.hpp"

#include <algorithm>
#include <complex>
#include <cstdint>
#include <string>
#include <vector>

namespace bench::streams {

using nd::index_t;

constexpr auto add =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> c, nd::in<float> a, nd::in<float> b) { c[i] = a[i] + b[i]; });
constexpr auto propagate = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<double> next, nd::in<double> now,
                                            nd::in<int> neighbour) { next[i] = now[neighbour[i]]; });
constexpr auto square = NDSAFE_LAMBDA([](double x) { return x * x; });

constexpr const char* plain_add = R"(
kernel void plain(global float* c, global const float* a, global const float* b, int n) {
    const int i = get_global_id(0);
    if (i < n) c[i] = a[i] + b[i];
})";

constexpr const char* plain_gather = R"(
kernel void plain(global double* next, global const double* now, global const int* neighbour, int n) {
    const int i = get_global_id(0);
    if (i < n) next[i] = now[neighbour[i]];
})";

/// `calls` additions of `count` floats, and then a wait.
void additions(session& s, const std::string& name, int count, int calls) {
    if (!s.wants(name) && !s.wants(name + ", as an expression")) return;
    const nd::queue& q = s.q;
    const nd::array<float> a = noisy<float>(q, nd::extent{count}), b = noisy<float>(q, nd::extent{count});
    nd::array<float> c(q, a.extent());
    const auto n = static_cast<std::size_t>(count);
    const plain_kernel plain{q, plain_add, c.buffer(), a.buffer(), b.buffer(), count};
    const auto repeated = [&](auto call) {
        return [&q, calls, call] {
            for (int k = 0; k < calls; ++k)
                call();
            q.finish();
        };
    };
    row timed{name,
              calls == 1 ? 12.0 * count : 0,
              repeated([&] { nd::launch(q, nd::nd_range<1>{count}, add, c, a, b); }),
              [&] { return has_elements(c, [](index_t k) { return 2 * noise(k); }); },
              {{"Boost", repeated([&] { with_boost::add(q.native(), c.buffer(), a.buffer(), b.buffer(), n); })},
               {"plain", repeated([&] { plain.enqueue({count}, {256}); })}},
              calls};
    if constexpr (with_cuda::is_built)
        if (s.is_on_nvidia() && calls == 1) timed.peers.push_back({"Thrust", with_cuda::add(n)});
    s.measure(timed);

    nd::copy(q, nd::constant(c.extent(), 0.0f), c);
    timed.name += ", as an expression";
    timed.ours = repeated([&] { nd::copy(q, a + b, c); });
    timed.peers.resize(1);
    s.measure(timed);
}

void gathers(session& s) {
    const nd::queue& q = s.q;
    constexpr int count = 19'000'000;
    std::vector<int> indices(count);
    double energy = 0, exact = 0;
    for (int k = 0; k < count; ++k) { // as on a lattice: each of 19 directions is a different short way off
        indices.data()[k] = std::clamp(k + (k / 1'000'000 - 9) * 101 + noise(k) % 3, 0, count - 1);
        exact += square(noise(indices.data()[k]));
    }
    const nd::array<int> neighbour(q, indices);
    const nd::array<double> now = noisy<double>(q, nd::extent{count});
    nd::array<double> next(q, now.extent());
    const plain_kernel plain{q, plain_gather, next.buffer(), now.buffer(), neighbour.buffer(), count};
    const work boost_gather = [&] {
        with_boost::gather(q.native(), next.buffer(), now.buffer(), neighbour.buffer(), count);
    };

    row timed{"gather 19M doubles",
              20.0 * count,
              s.finished([&] { nd::gather(q, now, neighbour, next); }),
              [&] { return has_elements(next, [&](index_t k) { return noise(indices.data()[k]); }); },
              {{"Boost", boost_gather}, {"plain", [&] { plain.run({count}, {256}); }}}};
    if constexpr (with_cuda::is_built)
        if (s.is_on_nvidia()) timed.peers.push_back({"Thrust", with_cuda::gather(indices)});
    s.measure(timed);

    nd::copy(q, nd::constant(next.extent(), 0.0), next);
    timed.name += ", user lambda";
    timed.ours = [&] { nd::launch(q, nd::nd_range<1>{count}, propagate, next, now, neighbour).wait(); };
    timed.peers.resize(1);
    s.measure(timed);

    s.measure({"gather, square, sum",
               12.0 * count,
               [&] { energy = nd::reduce(q, nd::map(square, nd::gather(now, neighbour))); },
               [&] { return energy == exact; },
               {{"Boost", [&] {
                     boost_gather();
                     with_boost::sum_of_squares(q.native(), next.buffer(), count);
                 }}}});
}

void division(session& s) {
    const nd::array<std::uint8_t> bytes = noisy<std::uint8_t>(s.q, nd::extent{100'000'007});
    nd::array<std::uint8_t> thirds(s.q, bytes.extent());
    s.measure({"divide 100M bytes by a value", 2.0 * static_cast<double>(bytes.size()),
               s.finished([&] { nd::copy(s.q, nd::cast<std::uint8_t>(bytes / 3), thirds); }),
               [&] { return has_elements(thirds, [](index_t k) { return noise(k) / 3; }); }});
}

/// A copy and a sum of 200 MB arrays. `make` gives the element for a small whole number.
template <class T, class Make>
void elements(session& s, const std::string& type, const Make& make) {
    const std::string copy = "copy 200 MB of " + type, sum = "c = a + b, 200 MB of " + type;
    if (!s.wants(copy) && !s.wants(sum)) return;
    const nd::array<T> a = nd::evaluate(s.q, nd::map(make, noisy<float>(s.q, nd::extent{200'000'000 / sizeof(T)})));
    nd::array<T> b(s.q, a.extent()), c(s.q, a.extent());
    const auto times = [&](int factor) {
        return [=](index_t k) { return make(static_cast<float>(factor * noise(k))); };
    };
    s.measure({copy, 400e6, s.finished([&] { nd::copy(s.q, a, b); }), [&] { return has_elements(b, times(1)); }});
    nd::copy(s.q, a, b);
    s.measure({sum, 600e6, s.finished([&] { nd::copy(s.q, a + b, c); }), [&] { return has_elements(c, times(2)); }});
}

void complex_products(session& s) {
    const std::string name = "c = a * b, 200 MB of complex floats";
    if (!s.wants(name)) return;
    const auto a = nd::evaluate(s.q, nd::map(as_complex<float>, noisy<float>(s.q, nd::extent{25'000'000})));
    const auto b = nd::evaluate(s.q, a);
    nd::array<std::complex<float>> c(s.q, a.extent());
    const auto product = [](index_t k) { return std::complex{0.0F, static_cast<float>(-2 * noise(k) * noise(k))}; };
    s.measure({name, 600e6, s.finished([&] { nd::copy(s.q, a * b, c); }), [&] { return has_elements(c, product); }});
}

void copies(session& s) {
    const nd::queue& q = s.q;
    constexpr std::size_t count = std::size_t{300} * 300 * 301;
    const nd::array<float> from = noisy<float>(q, nd::extent{count});
    nd::array<float> to(q, from.extent());
    s.measure({"copy 108 MB on the device",
               8.0 * count,
               s.finished([&] { nd::copy(q, from, to); }),
               [&] { return has_elements(to, noise); },
               {{"Boost", [&] { with_boost::copy(q.native(), to.buffer(), from.buffer(), count); }}}});

    std::vector<float> host(count);
    const auto is_noise = [&] {
        index_t k = 0;
        return std::all_of(host.begin(), host.end(), [&](float x) { return x == static_cast<float>(noise(k++)); });
    };
    s.measure({"download 108 MB",
               0,
               [&] { nd::copy(q, from, host); },
               is_noise,
               {{"Boost", [&] { with_boost::download(q.native(), host, from.buffer()); }}}});
    host = from.to_vector();
    nd::copy(q, nd::constant(to.extent(), 0.0f), to);
    s.measure({"upload 108 MB",
               0,
               s.finished([&] { nd::copy(q, host, to); }),
               [&] { return has_elements(to, noise); },
               {{"Boost", [&] { with_boost::upload(q.native(), to.buffer(), host); }}}});
}

void run(session& s) {
    additions(s, "back-to-back small launches, each", 256, 500);
    additions(s, "c = a + b, 100M floats", 100'000'000, 1);
    additions(s, "c = a + b, prime length", 100'000'007, 1);
    gathers(s);
    division(s);
    elements<nd::half>(s, "halves", as_half);
    elements<nd::float2>(s, "float2s", as_float2);
    elements<std::complex<float>>(s, "complex floats", as_complex<float>);
    elements<std::complex<double>>(s, "complex doubles", as_complex<double>);
    complex_products(s);
    copies(s);
}

const suite registered{"stream", run};

} // namespace bench::streams

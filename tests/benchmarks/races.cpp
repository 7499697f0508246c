#include "data.hpp"
#include "harness.hpp"

#include <cstdint>
#include <string>

// Kernels that have to be watched for races, or proved free of them, beside the same kernels with `exclusive`.

namespace bench::races {

using nd::index_t;

constexpr int count = 1 << 24;

/// Permutations of the numbers below `count`.
constexpr auto nearby = NDSAFE_LAMBDA([](nd::index<1> k) { return static_cast<int>((k.x() + 1001) % (1 << 24)); });
constexpr auto far_apart = NDSAFE_LAMBDA([](nd::index<1> k) {
    const auto mixed = k.x() * 2'654'435 % (1 << 24);
    return static_cast<int>(mixed ^ mixed >> 13);
});

constexpr auto put =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> to, nd::in<float> from, nd::in<int> at) { to[at[i]] = from[i]; });
constexpr auto put_unwatched = NDSAFE_LAMBDA(
    [](nd::item<1> i, nd::out<float> to, nd::in<float> from, nd::in<int> at) { to.exclusive(at[i]) = from[i]; });
constexpr auto add =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<float> to, nd::in<float> from, nd::in<int> at) { to[at[i]] += from[i]; });
constexpr auto add_unwatched = NDSAFE_LAMBDA(
    [](nd::item<1> i, nd::inout<float> to, nd::in<float> from, nd::in<int> at) { to.exclusive(at[i]) += from[i]; });
constexpr auto put_pair = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> to, nd::in<float> from, nd::in<int> at) {
    for (auto k = 2 * i.x(); k < 2 * i.x() + 2; ++k)
        to[at[k]] = from[k];
});
constexpr auto put_pair_unwatched =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> to, nd::in<float> from, nd::in<int> at) {
        for (auto k = 2 * i.x(); k < 2 * i.x() + 2; ++k)
            to.exclusive(at[k]) = from[k];
    });

template <class Permutation>
void scatters(session& s, const std::string& kind, const Permutation& permutation) {
    const nd::queue& q = s.q;
    const nd::array<float> from = noisy<float>(q, nd::extent{count});
    const nd::array<int> at = nd::evaluate(q, nd::generate(from.extent(), permutation));
    const auto measure = [&](const std::string& name, double bytes, index_t items, const auto& kernel,
                             const auto& unwatched) {
        nd::array<float> to(q, from.extent());
        const nd::nd_range<1> range{items};
        const auto is_right = [&] {
            return has_elements(nd::evaluate(q, nd::gather(to, at)),
                                [](index_t k) { return static_cast<float>(noise(k)); });
        };
        s.measure({name + " at a " + kind + " permutation, 2^24",
                   bytes * count,
                   s.finished([&] { nd::launch(q, range, kernel, to, from, at); }),
                   is_right,
                   {{"exclusive", s.finished([&] { nd::launch(q, range, unwatched, to, from, at); })}}});
    };
    measure("watched store", 12, count, put, put_unwatched);
    measure("watched update", 16, count, add, add_unwatched);
    measure("watched stores in a loop", 12, count / 2, put_pair, put_pair_unwatched);
}

constexpr auto relax = NDSAFE_LAMBDA([](nd::item<2> i, nd::inout<float, 2> a, int step) {
    if ((i.x() + i.y() + step) % 2 == 0) a[i] = (a.clamped(i.x() - 1, i.y()) + a.clamped(i.x(), i.y() + 1)) / 2;
});
constexpr auto relax_unwatched = NDSAFE_LAMBDA([](nd::item<2> i, nd::inout<float, 2> a, int step) {
    if ((i.x() + i.y() + step) % 2 == 0)
        a.exclusive(i) = (a.clamped(i.x() - 1, i.y()) + a.clamped(i.x(), i.y() + 1)) / 2;
});

/// The grid is small, so that the time is that of the launch, which has to look its proof up.
void time_loop(session& s) {
    constexpr int steps = 100;
    const nd::queue& q = s.q;
    nd::array<float, 2> a = nd::evaluate(q, nd::constant(nd::extent{64, 64}, 3.0f));
    int step = 0;
    const auto run = [&](const auto& kernel) {
        return s.finished([&] {
            for (int k = 0; k < steps; ++k)
                nd::launch(q, nd::nd_range{a.extent()}, kernel, a, ++step);
        });
    };
    s.measure({"a proved red-black step, 64x64",
               0,
               run(relax),
               [&] { return has_elements(a, [](index_t) { return 3.0f; }); },
               {{"exclusive", run(relax_unwatched)}},
               steps});
}

void run(session& s) {
    scatters(s, "near", nearby);
    scatters(s, "random", far_apart);
    time_loop(s);
}

const suite registered{"races", run};

} // namespace bench::races

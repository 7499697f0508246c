#include "data.hpp"
#include "harness.hpp"

#include <cstdint>

// Signed arithmetic on data, which nothing can prove and the device therefore checks, beside unchecked OpenCL C.

namespace bench::arithmetic {

using nd::index_t;

constexpr const char* plain_add = R"(
kernel void plain(global int* c, global const int* a, global const int* b) {
    const int i = get_global_id(0);
    c[i] = a[i] + b[i];
})";

void additions(session& s) {
    constexpr int count = 1 << 26;
    const nd::queue& q = s.q;
    const nd::array<int> a = noisy<int>(q, nd::extent{count}), b = noisy<int>(q, nd::extent{count});
    nd::array<int> c(q, a.extent());
    const plain_kernel apart{q, plain_add, c.buffer(), a.buffer(), b.buffer()};
    s.measure({"c = a + b, 2^26 ints",
               12.0 * count,
               s.finished([&] { nd::copy(q, a + b, c); }),
               [&] { return has_elements(c, [](index_t k) { return 2 * noise(k); }); },
               {{"twin", [&] { apart.run({count}, {256}); }}}});

    // A kernel that overwrites its input cannot run again to find the operands of a fault, so it notes them as it goes.
    nd::copy(q, a, c);
    const plain_kernel in_place{q, plain_add, c.buffer(), c.buffer(), b.buffer()};
    s.measure({"c = c + b, 2^26 ints",
               12.0 * count,
               s.finished([&] { nd::copy(q, c + b, c); }),
               [&] { return has_elements(c, [](index_t k) { return 2 * noise(k); }); },
               {{"twin", [&] { in_place.run({count}, {256}); }}}});
}

constexpr auto weighted_sum =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> sums, nd::in<int> terms, nd::in<int> weights) {
        int sum = 0;
        for (int k = 0; k < 8; ++k)
            sum += terms[i.x() + 32 * k] * weights[k];
        sums[i] = sum;
    });

constexpr const char* plain_weighted_sum = R"(
kernel void plain(global int* sums, global const int* terms, global const int* weights) {
    const int i = get_global_id(0);
    int sum = 0;
    for (int k = 0; k < 8; ++k) sum += terms[i + 32 * k] * weights[k];
    sums[i] = sum;
})";

void products(session& s) {
    constexpr int count = 1 << 24;
    const nd::queue& q = s.q;
    const nd::array<int> terms = noisy<int>(q, nd::extent{count + 256}), weights = noisy<int>(q, nd::extent{8});
    nd::array<int> sums(q, {count});
    const plain_kernel plain{q, plain_weighted_sum, sums.buffer(), terms.buffer(), weights.buffer()};
    const auto exact = [](index_t i) {
        int sum = 0;
        for (index_t k = 0; k < 8; ++k)
            sum += noise(i + 32 * k) * noise(k);
        return sum;
    };
    s.measure({"a loop of checked int products and sums, 2^24",
               8.0 * count,
               s.finished([&] { nd::launch(q, nd::nd_range<1>{count}, weighted_sum, sums, terms, weights); }),
               [&] { return has_elements(sums, exact); },
               {{"twin", [&] { plain.run({count}, {256}); }}}});
}

void run(session& s) {
    additions(s);
    products(s);
}

const suite registered{"arithmetic", run};

} // namespace bench::arithmetic

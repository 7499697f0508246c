#include "d2q9.hpp"
#include "data.hpp"
#include "harness.hpp"

#include "../../examples/kernels/histogram.hpp"
#include "../../examples/kernels/mandelbrot.hpp"
#include "../../examples/kernels/matrix_product.hpp"
#include "../../examples/kernels/stencil.hpp"

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

// The examples' kernels, each beside a straightforward OpenCL C twin that checks nothing.

namespace bench::twins {

using nd::index_t;

/// Runs the twin, and tells whether it agrees with ours, but for rounding and a share of `strays`.
template <class T, int Rank>
bool agree(const nd::array<T, Rank>& ours, const work& twin, const nd::array<T, Rank>& theirs, double strays = 0) {
    twin();
    const std::vector<T> a = ours.to_vector(), b = theirs.to_vector();
    double different = 0;
    for (std::size_t k = 0; k < a.size(); ++k)
        if (!(std::abs(static_cast<double>(a[k]) - static_cast<double>(b[k])) <=
              1e-3 + 1e-5 * std::abs(static_cast<double>(b[k]))))
            ++different;
    return different <= strays * static_cast<double>(a.size());
}

void lattice_boltzmann(session& s, int width, int height) {
    const nd::queue& q = s.q;
    const nd::array<float, 3> now = nd::evaluate(q, noisy<float>(q, nd::extent{width, height, 9}) / 1000 + 0.1f);
    nd::array<float, 3> next(q, now.extent()), theirs(q, now.extent());
    const plain_kernel plain{q, R"(
        constant int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
        constant float weight[9] = {4.f/9, 1.f/9, 1.f/9, 1.f/9, 1.f/9, 1.f/36, 1.f/36, 1.f/36, 1.f/36};
        int wrap(int k, int n) { return k < 0 ? k + n : k >= n ? k - n : k; }
        kernel void plain(global float* next, global const float* now, int w, int h, float omega) {
            const int x = get_global_id(0), y = get_global_id(1);
            if (x >= w || y >= h) return;
            float f[9], density = 0, ux = 0, uy = 0;
            for (int q = 0; q < 9; ++q) {
                f[q] = now[wrap(x - cx[q], w) + w * (wrap(y - cy[q], h) + h * q)];
                density += f[q]; ux += cx[q] * f[q]; uy += cy[q] * f[q];
            }
            ux /= density; uy /= density;
            for (int q = 0; q < 9; ++q) {
                const float cu = 3 * (cx[q] * ux + cy[q] * uy);
                const float equilibrium = weight[q] * density * (1 + cu + 0.5f * cu * cu - 1.5f * (ux * ux + uy * uy));
                next[x + w * (y + h * q)] = f[q] + omega * (equilibrium - f[q]);
            }
        })", theirs.buffer(), now.buffer(), width, height, 1.2f};
    const work twin = [&] { plain.run({width, height}, {64, 4}); };
    s.measure({"lattice Boltzmann, " + std::to_string(width) + "x" + std::to_string(height),
               8.0 * static_cast<double>(now.size()),
               [&] {
                   nd::launch(q, nd::nd_range<2>{{width, height}}, kernels::stream_and_collide, next, now, 1.2f).wait();
               },
               [&] { return agree(next, twin, theirs); },
               {{"twin", twin}}});
}

void stencil(session& s, int n) {
    const nd::queue& q = s.q;
    const nd::array<float, 3> now = noisy<float>(q, nd::extent{n, n, n});
    nd::array<float, 3> next(q, now.extent()), theirs(q, now.extent());
    const plain_kernel plain{q, R"(
        kernel void plain(global float* next, global const float* now, int n, float rate) {
            const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), i = x + n * (y + n * z);
            if (x >= n || y >= n) return;
            const float neighbours = now[x > 0 ? i - 1 : i] + now[x < n - 1 ? i + 1 : i] + now[y > 0 ? i - n : i] +
                now[y < n - 1 ? i + n : i] + now[z > 0 ? i - n * n : i] + now[z < n - 1 ? i + n * n : i];
            next[i] = now[i] + rate * (neighbours - 6 * now[i]);
        })", theirs.buffer(), now.buffer(), n, 0.1f};
    const work twin = [&] { plain.run({n, n, n}, {64, 4, 1}); };
    s.measure({"seven-point stencil, " + std::to_string(n) + "^3",
               8.0 * static_cast<double>(now.size()),
               [&] { nd::launch(q, nd::nd_range{now.extent()}, kernels::diffuse, next, now, 0.1f).wait(); },
               [&] { return agree(next, twin, theirs); },
               {{"twin", twin}}});
}

void matrix_product(session& s, int n) {
    const nd::queue& q = s.q;
    const nd::array<float, 2> a = noisy<float>(q, nd::extent{n, n}), b = nd::evaluate(q, a.flip(0));
    nd::array<float, 2> c(q, a.extent()), theirs(q, a.extent());
    const plain_kernel plain{q, R"(
        kernel void plain(global float* c, global const float* a, global const float* b, int n) {
            local float a_tile[16][16], b_tile[16][16];
            const int x = get_global_id(0), y = get_global_id(1), tx = get_local_id(0), ty = get_local_id(1);
            float sum = 0;
            for (int first = 0; first < n; first += 16) {
                a_tile[ty][tx] = first + tx < n && y < n ? a[first + tx + n * y] : 0;
                b_tile[ty][tx] = x < n && first + ty < n ? b[x + n * (first + ty)] : 0;
                barrier(CLK_LOCAL_MEM_FENCE);
                for (int k = 0; k < 16; ++k) sum += a_tile[ty][k] * b_tile[k][tx];
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            if (x < n && y < n) c[x + n * y] = sum;
        })", theirs.buffer(), a.buffer(), b.buffer(), n};
    const work twin = [&] { plain.run({n, n}, {16, 16}); };
    s.measure({"tiled matrix product, " + std::to_string(n),
               0,
               [&] {
                   nd::launch(q, nd::nd_range{c.extent(), nd::local<16, 16>}, kernels::multiply_tiled, c, a, b).wait();
               },
               [&] { return agree(c, twin, theirs); },
               {{"twin", twin}}});
}

void histogram(session& s, int count) {
    const nd::queue& q = s.q;
    const nd::array<std::uint8_t> bytes = noisy<std::uint8_t>(q, nd::extent{count});
    nd::array<std::uint32_t> bins(q, {256}), theirs(q, {256});
    const plain_kernel plain{q, R"(
        kernel void plain(global uint* bins, global const uchar* bytes, int n) {
            local uint counts[256];
            counts[get_local_id(0)] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = get_global_id(0); k < n; k += get_global_size(0)) atomic_inc(&counts[bytes[k]]);
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_add(&bins[get_local_id(0)], counts[get_local_id(0)]);
        })",
                             theirs.buffer(), bytes.buffer(), count};
    const index_t items = index_t{256} * 8 * q.limits().compute_units;
    const work twin = [&] { plain.run({items}, {256}); };
    s.measure(
        {"256-bin histogram, " + std::to_string(count) + " bytes",
         1.0 * count,
         [&] {
             nd::launch(q, nd::nd_range{nd::extent{items}, nd::local<256>}, kernels::count_bytes, bins, bytes).wait();
         },
         [&] { return agree(bins, twin, theirs); },
         {{"twin", twin}}});
}

void mandelbrot(session& s, int n) {
    const nd::queue& q = s.q;
    nd::array<int, 2> steps(q, {n, n}), theirs(q, {n, n});
    const float pixel_size = 3.0f / static_cast<float>(n);
    const plain_kernel plain{q, R"(
        kernel void plain(global int* steps, int n, float pixel_size, int most_steps) {
            const int px = get_global_id(0), py = get_global_id(1);
            if (px >= n || py >= n) return;
            const float cx = -2.0f + pixel_size * px, cy = -1.5f + pixel_size * py;
            float x = 0, y = 0;
            int step = 0;
            for (; step < most_steps && x * x + y * y <= 4; ++step) {
                const float next_x = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = next_x;
            }
            steps[px + n * py] = step;
        })", theirs.buffer(), n, pixel_size, 256};
    const work twin = [&] { plain.run({n, n}, {16, 16}); };
    s.measure({"Mandelbrot, " + std::to_string(n) + "^2",
               0,
               [&] {
                   nd::launch(q, nd::nd_range{steps.extent()}, kernels::escape_steps, steps, nd::float2{-2, -1.5},
                              pixel_size, 256)
                       .wait();
               },
               [&] { return agree(steps, twin, theirs, 0.002); },
               {{"twin", twin}}});
}

void run(session& s) {
    const int scale = s.q.limits().is_cpu ? 1 : 4;
    lattice_boltzmann(s, 1024 * scale, 1024);
    lattice_boltzmann(s, 333, 1001 * scale);
    stencil(s, 256);
    stencil(s, 403);
    matrix_product(s, 512 * scale);
    matrix_product(s, 333 * scale);
    histogram(s, 16'000'000 * scale * scale + 1);
    mandelbrot(s, 1000 * scale);
}

const suite registered{"twins", run};

} // namespace bench::twins

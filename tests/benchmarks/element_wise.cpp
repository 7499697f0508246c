#include "data.hpp"
#include "harness.hpp"

#include <algorithm>
#include <string>

namespace bench::element_wise {

using nd::index_t;

struct particle {
    float x, y, z, mass;
};
NDSAFE_STRUCT(particle, x, y, z, mass)

constexpr index_t side = 8192, count = side * side;

/// A float with the k-th number of the noise.
float value(index_t k) {
    return static_cast<float>(noise(k));
}

class rows {
public:
    explicit rows(session& s) : s_{s} {}

    /// Writes `source` to the result. `expected` takes the number of an element.
    template <class Expected>
    void copy(const std::string& name, double bytes_each, const nd::expression<float, 2>& source, Expected expected) {
        s_.measure({name, bytes_each * count, s_.finished([&] { nd::copy(s_.q, source, result_); }),
                    [&] { return has_elements(result_, expected); }});
    }

    void broadcasts() {
        const auto row = noisy<float>(s_.q, nd::extent{side, 1}), column = noisy<float>(s_.q, nd::extent{1, side});
        copy("broadcast: x - column, 8192^2", 8, x_ - column, [](index_t k) { return value(k) - value(k / side); });
        copy("broadcast: x * row", 8, x_ * row, [](index_t k) { return value(k) * value(k % side); });
        copy("broadcast: an outer product", 4, row * column,
             [](index_t k) { return value(k % side) * value(k / side); });
        copy("broadcast: x transposed - column", 8, x_.permute({1, 0}) - column,
             [](index_t k) { return value(k % side * side + k / side) - value(k / side); });
        copy("broadcast: x * a costly column", 8, x_ * nd::round(nd::exp(nd::log(column + 1))),
             [](index_t k) { return value(k) * (value(k / side) + 1); });

        float largest = 0;
        s_.measure({"broadcast: the maximum of x - column", 4.0 * count,
                    [&] { largest = nd::reduce(s_.q, x_ - column, nd::maximum); }, [&] { return largest == 127; }});
    }

    /// A volume less one number for each position along `axis`.
    void broadcast_in_volume(const std::string& name, const nd::extent<3>& sizes, int axis) {
        const auto along = [&](int other) { return other == axis ? sizes[axis] : 1; };
        const auto means = noisy<float>(s_.q, nd::extent{along(0), along(1), along(2)});
        const index_t pitch = axis == 0 ? 1 : axis == 1 ? sizes[0] : sizes[0] * sizes[1];
        s_.measure({name, 8.0 * count,
                    s_.finished([&] { nd::copy(s_.q, x_.reshape(sizes) - means, result_.reshape(sizes)); }), [&] {
                        return has_elements(result_,
                                            [&](index_t k) { return value(k) - value(k / pitch % sizes[axis]); });
                    }});
    }

    void masks_and_maths() {
        copy("where(x > 63, x, 0)", 8, nd::where(x_ > 63, x_, 0),
             [](index_t k) { return noise(k) > 63 ? noise(k) : 0; });
        copy("maths: clamp(round(exp(log(x + 1))), 9, 99)", 8, nd::clamp(nd::round(nd::exp(nd::log(x_ + 1))), 9, 99),
             [](index_t k) { return std::clamp(noise(k) + 1, 9, 99); });

        const auto a = noisy<int>(s_.q, x_.extent()), b = nd::evaluate(s_.q, a % 4);
        copy("where(b != 0, a / b, 0), ints", 12, nd::cast<float>(nd::where(b != 0, a / b, 0)),
             [](index_t k) { return noise(k) % 4 != 0 ? noise(k) / (noise(k) % 4) : 0; });

        index_t found = 0, expected = 0;
        for (index_t k = 0; k < count; ++k)
            expected += noise(k) > 9 && noise(k) < 99 ? 1 : 0;
        s_.measure({"count x > 9 && x < 99", 4.0 * count, [&] { found = nd::reduce(s_.q, x_ > 9 && x_ < 99); },
                    [&] { return found == expected; }});
    }

    void fills_and_members() {
        s_.measure({"fill 8192^2 floats", 4.0 * count, s_.finished([&] { nd::fill(s_.q, result_, 3); }),
                    [&] { return has_elements(result_, [](index_t) { return 3; }); }});

        // Memory moves whole structs, even for one member.
        nd::array<particle> particles(s_.q, {count / 4});
        const auto masses = noisy<float>(s_.q, particles.extent());
        nd::array<float> read(s_.q, particles.extent());
        const auto mass = particles.member(&particle::mass);
        s_.measure({"member: write one of four floats", 36.0 * count / 4,
                    s_.finished([&] { nd::copy(s_.q, masses, mass); }),
                    [&] { return has_elements(nd::evaluate(s_.q, mass), noise); }});
        nd::copy(s_.q, masses, mass);
        s_.measure({"member: read one of four floats", 20.0 * count / 4,
                    s_.finished([&] { nd::copy(s_.q, mass, read); }), [&] { return has_elements(read, noise); }});
    }

private:
    session& s_;
    const nd::array<float, 2> x_ = noisy<float>(s_.q, nd::extent{side, side});
    nd::array<float, 2> result_{s_.q, x_.extent()};
};

void run(session& s) {
    rows each{s};
    each.broadcasts();
    each.broadcast_in_volume("broadcast: four channels less their means", {4, 4096, 4096}, 0);
    each.broadcast_in_volume("broadcast: a volume less a value for each y", {256, 512, 512}, 1);
    each.broadcast_in_volume("broadcast: a volume less a value for each z", {256, 512, 512}, 2);
    each.masks_and_maths();
    each.fills_and_members();
}

const suite registered{"element_wise", run};

} // namespace bench::element_wise

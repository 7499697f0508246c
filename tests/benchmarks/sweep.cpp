#include "data.hpp"
#include "harness.hpp"

#include <support/random.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

// Inputs that nobody has tuned for, drawn from NDSAFE_TEST_SEED. NDSAFE_TEST_SCALE multiplies their number.

namespace bench::sweep {

using nd::index_t;
using nd::detail::join;
using nd::detail::shape_t;
using nd::detail::text;

class drawing {
public:
    explicit drawing(session& on) : s_{on}, q_{on.q} {}

    template <class T>
    void run_one(const char* type) {
        const nd::extent<3> extent = draw_extent(sizeof(T));
        const nd::array<T, 3> whole = noisy<T>(q_, extent);
        std::string name = text(type, " ", join(extent.axes(), 3, "x"));
        const nd::view<const T, 3> source = draw_view(whole, name);
        switch (random_.between(0, 5)) {
        case 0: return copy(source, name);
        case 1: return add(source, name);
        case 2: return gather(whole, text(type, " ", extent.size()));
        case 3: return reduce(source, source.extent(), "sum of " + name);
        case 4: {
            shape_t line = shape_t::all(1);
            const int axis = static_cast<int>(random_.between(0, 2));
            line[axis] = source.extent(axis);
            return reduce(source, nd::extent<3>::from_axes(line),
                          text("sum along ", nd::detail::axis_names[axis], " of ", name));
        }
        default: {
            const nd::extent tile{any_up_to(source.extent(0)), any_up_to(source.extent(1)),
                                  any_up_to(source.extent(2))};
            return reduce(source, tile, text(join(tile.axes(), 3, "x"), " tile sums of ", name));
        }
        }
    }

private:
    /// As likely to be in any one octave as in another.
    index_t any_up_to(index_t most, index_t least = 1) {
        const double drawn = std::exp(random_.real(std::log(least), std::log(most + 1)));
        return std::clamp(static_cast<index_t>(drawn), least, most);
    }

    /// Three in four are of more than 64 MB.
    nd::extent<3> draw_extent(index_t element_size) {
        const index_t most =
            std::min(index_t{1} << (q_.limits().is_cpu ? 28 : 30), q_.limits().max_allocation / 8) / element_size;
        const index_t size = any_up_to(most, random_.one_in(4) ? 1 : std::min(most, 64'000'000 / element_size));
        const index_t rank = random_.between(1, 3);
        const index_t x = rank == 1 ? size : any_up_to(std::min<index_t>(size, 1 << 15));
        const index_t y = rank == 2 ? size / x : any_up_to(std::min<index_t>(size / x, 1 << 12));
        return {x, y, size / x / y};
    }

    template <class T>
    nd::view<const T, 3> draw_view(const nd::array<T, 3>& whole, std::string& name) {
        const nd::extent<3> all = whole.extent();
        const auto margin = [&](int axis) { return std::min<index_t>((all[axis] - 1) / 8, random_.between(1, 3)); };
        switch (random_.between(0, 7)) {
        case 0:
        case 1: {
            const nd::index origin{margin(0), margin(1), margin(2)};
            name += ", sliced";
            return whole.slice(origin, {all.x() - 2 * origin.x(), all.y() - origin.y(), all.z() - origin.z()});
        }
        case 2: name += ", flipped"; return whole.flip(0);
        case 3: name += ", stepped"; return whole.step({random_.between(1, 2), random_.between(1, 3), 1});
        case 4: name += ", permuted"; return whole.permute(random_.one_in(2) ? nd::index{1, 0, 2} : nd::index{2, 1, 0});
        default: return whole;
        }
    }

    /// The bytes that reading a view must touch, going by its first rows. Memory moves in whole sectors or cache lines,
    /// so a short gap between elements or rows saves none.
    template <class T>
    double bytes_of(const nd::view<const T, 3>& source) const {
        const nd::detail::layout shape = source.shape();
        if (shape.highest() - shape.lowest() < shape.size())
            return static_cast<double>(shape.size()) * sizeof(T); // no gaps
        const index_t sector = (q_.limits().is_cpu ? 64 : 32) / index_t{sizeof(T)};
        const index_t rows = shape.extent[1] * shape.extent[2], sampled = std::min<index_t>(rows, 1 << 16);
        index_t sectors = 0;
        for (index_t row = 0, next = 0; row < sampled; ++row) {
            const auto at = [&](index_t x) {
                return shape.offset_of(shape_t::position(x, row % shape.extent[1], row / shape.extent[1])) / sector;
            };
            const index_t first = std::max(next, std::min(at(0), at(shape.extent[0] - 1)));
            next = std::max(at(0), at(shape.extent[0] - 1)) + 1;
            sectors += next - first;
        }
        return static_cast<double>(sectors * sector) * sizeof(T) * static_cast<double>(rows) /
               static_cast<double>(sampled);
    }

    template <class T>
    static index_t element(const nd::view<const T, 3>& source, index_t k) {
        const index_t width = source.extent(0), height = source.extent(1);
        return noise(source.shape().offset_of(shape_t::position(k % width, k / width % height, k / width / height)));
    }

    template <class T>
    void copy(const nd::view<const T, 3>& source, const std::string& name) {
        nd::array<T, 3> to(q_, source.extent());
        s_.measure({"copy " + name, bytes_of(source) + bytes_of<T>(to), s_.finished([&] { nd::copy(q_, source, to); }),
                    [&] { return has_elements(to, [&](index_t k) { return element(source, k); }); }});
    }

    template <class T>
    void add(const nd::view<const T, 3>& source, const std::string& name) {
        constexpr auto kernel = NDSAFE_LAMBDA(
            [](nd::item<3> i, nd::out<T, 3> c, nd::in<T, 3> a, nd::in<T, 3> b) { c[i] = static_cast<T>(a[i] + b[i]); });
        const nd::array<T, 3> b = noisy<T>(q_, source.extent());
        nd::array<T, 3> c(q_, source.extent());
        s_.measure({"c = a + b, " + name, bytes_of(source) + 2 * bytes_of<T>(c),
                    [&] { nd::launch(q_, nd::nd_range{c.extent()}, kernel, c, source, b).wait(); },
                    [&] { return has_elements(c, [&](index_t k) { return element(source, k) + noise(k); }); }});
    }

    template <class T>
    void gather(const nd::array<T, 3>& whole, const std::string& name) {
        const nd::extent size{whole.size()};
        const index_t last = whole.size() - 1;
        const auto nearby = NDSAFE_CLOSURE(
            (last, noise), (nd::index<1> k) { return static_cast<int>(std::min(k.x() + noise(k.x()) % 8, last)); });
        const nd::array<int> indices = nd::evaluate(q_, nd::generate(size, nearby));
        nd::array<T> to(q_, size);
        s_.measure({"gather " + name, static_cast<double>(whole.size()) * (2 * sizeof(T) + sizeof(int)),
                    s_.finished([&] { nd::gather(q_, whole.reshape(size), indices, to); }),
                    [&] { return has_elements(to, [&](index_t k) { return noise(nearby(k)); }); }});
    }

    template <class T>
    void reduce(const nd::view<const T, 3>& source, const nd::extent<3>& tile, const std::string& name) {
        if (!s_.wants(name)) return;
        auto sums = nd::reduce(q_, source, nd::sum, nd::tiles{tile});
        const auto is_right_at = [&](const nd::index<3>& at) {
            const nd::index first{at.x() * tile.x(), at.y() * tile.y(), at.z() * tile.z()};
            const auto size = [&](int axis) { return std::min(tile[axis], source.extent(axis) - first[axis]); };
            const nd::detail::layout part = source.slice(first, {size(0), size(1), size(2)}).shape();
            index_t exact = 0;
            nd::detail::for_each_position(part.extent, [&](const shape_t& k) { exact += noise(part.offset_of(k)); });
            const auto found = static_cast<double>(sums.slice(at, {1, 1, 1}).to_vector()[0]);
            return std::abs(found - static_cast<double>(exact)) <= 1e-6 * static_cast<double>(exact);
        };
        const nd::index last{sums.extent(0) - 1, sums.extent(1) - 1, sums.extent(2) - 1};
        s_.measure({name, bytes_of(source) + bytes_of<typename decltype(sums)::value_type>(sums),
                    s_.finished([&] { nd::reduce(q_, source, nd::sum, nd::tiles{tile}, sums); }), [&] {
                        return is_right_at(last) &&
                               (sums.size() == 1 || is_right_at({last.x() / 2, last.y() / 2, last.z() / 2}));
                    }});
    }

    session& s_;
    const nd::queue& q_;
    support::random_source random_;
};

void run(session& s) {
    drawing draw{s};
    for (index_t k = 0; k < support::cases(15); ++k) {
        draw.run_one<std::uint8_t>("uint8");
        draw.run_one<std::int16_t>("int16");
        draw.run_one<float>("float");
        draw.run_one<double>("double");
    }
    s.print_worst(10);
}

const suite registered{"sweep", run, false};

} // namespace bench::sweep

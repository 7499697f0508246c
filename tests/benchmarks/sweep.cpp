#include "data.hpp"
#include "harness.hpp"

#include <support/random.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

// Inputs that nobody has tuned for, drawn from NDSAFE_TEST_SEED. NDSAFE_TEST_SCALE multiplies their number.

namespace bench::sweep {

using nd::index_t;
using nd::detail::join;
using nd::detail::position_numbered;
using nd::detail::shape_t;
using nd::detail::text;

/// Draws inputs of ranks 1 to 3, or of ranks 4 to 6. Their further axes have length 1.
template <int Rank>
class drawing {
public:
    explicit drawing(session& on) : s_{on}, q_{on.q} {}

    template <class T>
    void run_one(const char* type) {
        const nd::extent<Rank> extent = draw_extent(sizeof(T));
        const nd::array<T, Rank> whole = noisy<T>(q_, extent);
        std::string name = text(type, " ", join(extent.axes(), Rank, "x"));
        const nd::view<const T, Rank> source = draw_view(whole, name);
        switch (random_.between(0, 5)) {
        case 0: return copy(source, name);
        case 1: return add(source, name);
        case 2: return gather(whole, text(type, " ", extent.size()));
        case 3: return reduce(source, source.extent(), "sum of " + name);
        case 4: {
            shape_t line = shape_t::all(1);
            const int axis = static_cast<int>(random_.between(0, Rank - 1));
            std::string axes;
            for (int each = 0; each < Rank; ++each) {
                if (each != axis && (Rank == 3 || random_.one_in(2))) continue;
                line[each] = source.extent(each);
                axes += nd::detail::axis_names[each];
            }
            return reduce(source, nd::extent<Rank>::from_axes(line), text("sum along ", axes, " of ", name));
        }
        default: {
            const nd::extent<Rank> tile = sizes([&](int axis) { return any_up_to(source.extent(axis)); });
            return reduce(source, tile, text(join(tile.axes(), Rank, "x"), " tile sums of ", name));
        }
        }
    }

private:
    template <class Number>
    static nd::index<Rank> position(Number number) {
        shape_t numbers;
        for (int axis = 0; axis < Rank; ++axis)
            numbers[axis] = number(axis);
        return nd::index<Rank>::from_axes(numbers);
    }

    template <class Number>
    static nd::extent<Rank> sizes(Number number) {
        return nd::extent<Rank>::from_axes(position(number).axes());
    }

    /// As likely to be in any one octave as in another.
    index_t any_up_to(index_t most, index_t least = 1) {
        const double drawn = std::exp(random_.real(std::log(least), std::log(most + 1)));
        return std::clamp(static_cast<index_t>(drawn), least, most);
    }

    /// Three in four are of more than 64 MB.
    nd::extent<Rank> draw_extent(index_t element_size) {
        const index_t most =
            std::min(index_t{1} << (q_.limits().is_cpu ? 28 : 30), q_.limits().max_allocation / 8) / element_size;
        const index_t size = any_up_to(most, random_.one_in(4) ? 1 : std::min(most, 64'000'000 / element_size));
        if (Rank > 3) return draw_many_axes(size);
        const index_t rank = random_.between(1, 3);
        const index_t x = rank == 1 ? size : any_up_to(std::min<index_t>(size, 1 << 15));
        const index_t y = rank == 2 ? size / x : any_up_to(std::min<index_t>(size / x, 1 << 12));
        return nd::extent<Rank>::from_axes(shape_t::sizes(x, y, size / x / y));
    }

    /// Each axis is within a factor of four of an even share of what is left.
    nd::extent<Rank> draw_many_axes(index_t left) {
        const index_t rank = random_.between(4, Rank);
        return sizes([&](int axis) {
            if (axis + 1 >= rank) return std::exchange(left, 1);
            const auto even = static_cast<index_t>(std::pow(left, 1.0 / static_cast<double>(rank - axis)));
            const index_t size = any_up_to(std::min(4 * even, left), std::max<index_t>(even / 4, 1));
            left /= size;
            return size;
        });
    }

    nd::index<Rank> draw_order() {
        shape_t order{0, 1, 2, 3, 4, 5};
        if (Rank == 3) std::swap(order[0], order[random_.one_in(2) ? 1 : 2]);
        for (int place = 1; Rank > 3 && place < Rank; ++place)
            std::swap(order[place], order[static_cast<int>(random_.between(0, place))]);
        return nd::index<Rank>::from_axes(order);
    }

    template <class T>
    nd::view<const T, Rank> draw_view(const nd::array<T, Rank>& whole, std::string& name) {
        const nd::extent<Rank> all = whole.extent();
        const auto margin = [&](int axis) { return std::min<index_t>((all[axis] - 1) / 8, random_.between(1, 3)); };
        switch (Rank > 3 && random_.one_in(3) ? 4 : random_.between(0, 7)) {
        case 0:
        case 1: {
            const nd::index<Rank> origin = position(margin);
            name += ", sliced";
            return whole.slice(origin, sizes([&](int axis) { return all[axis] - (axis == 0 ? 2 : 1) * origin[axis]; }));
        }
        case 2: name += ", flipped"; return whole.flip(0);
        case 3:
            name += ", stepped";
            return whole.step(position([&](int axis) { return axis < 2 ? random_.between(1, 2 + axis) : 1; }));
        case 4: {
            const nd::index<Rank> order = draw_order();
            name += Rank == 3 ? ", permuted" : text(", permuted by ", join(order.axes(), Rank, ""));
            return whole.permute(order);
        }
        default: return whole;
        }
    }

    /// The bytes that reading a view must touch, going by its first rows. Memory moves in whole sectors or cache lines,
    /// so a short gap between elements or rows saves none.
    template <class T>
    double bytes_of(const nd::view<const T, Rank>& source) const {
        const nd::detail::layout shape = source.shape();
        if (shape.highest() - shape.lowest() < shape.size())
            return static_cast<double>(shape.size()) * sizeof(T); // no gaps
        const index_t sector = (q_.limits().is_cpu ? 64 : 32) / index_t{sizeof(T)};
        const index_t rows = shape.extent.product(1), sampled = std::min<index_t>(rows, 1 << 16);
        index_t sectors = 0;
        for (index_t row = 0, next = 0; row < sampled; ++row) {
            const auto at = [&](index_t x) {
                return shape.offset_of(position_numbered(x + row * shape.extent[0], shape.extent)) / sector;
            };
            const index_t first = std::max(next, std::min(at(0), at(shape.extent[0] - 1)));
            next = std::max(at(0), at(shape.extent[0] - 1)) + 1;
            sectors += next - first;
        }
        return static_cast<double>(sectors * sector) * sizeof(T) * static_cast<double>(rows) /
               static_cast<double>(sampled);
    }

    template <class T>
    static index_t element(const nd::view<const T, Rank>& source, index_t k) {
        return noise(source.shape().offset_of(position_numbered(k, source.extent().axes())));
    }

    template <class T>
    void copy(const nd::view<const T, Rank>& source, const std::string& name) {
        nd::array<T, Rank> to(q_, source.extent());
        s_.measure({"copy " + name, bytes_of(source) + bytes_of<T>(to), s_.finished([&] { nd::copy(q_, source, to); }),
                    [&] { return has_elements(to, [&](index_t k) { return element(source, k); }); }});
    }

    template <class T>
    void add(const nd::view<const T, Rank>& source, const std::string& name) {
        constexpr auto kernel = NDSAFE_LAMBDA([](nd::item<Rank> i, nd::out<T, Rank> c, nd::in<T, Rank> a,
                                                 nd::in<T, Rank> b) { c[i] = static_cast<T>(a[i] + b[i]); });
        const nd::array<T, Rank> b = noisy<T>(q_, source.extent());
        nd::array<T, Rank> c(q_, source.extent());
        s_.measure({"c = a + b, " + name, bytes_of(source) + 2 * bytes_of<T>(c),
                    [&] { nd::launch(q_, nd::nd_range{c.extent()}, kernel, c, source, b).wait(); },
                    [&] { return has_elements(c, [&](index_t k) { return element(source, k) + noise(k); }); }});
    }

    template <class T>
    void gather(const nd::array<T, Rank>& whole, const std::string& name) {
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
    void reduce(const nd::view<const T, Rank>& source, const nd::extent<Rank>& tile, const std::string& name) {
        if (!s_.wants(name)) return;
        auto sums = nd::reduce(q_, source, nd::sum, nd::tiles{tile});
        const auto is_right_at = [&](const nd::index<Rank>& at) {
            const nd::index<Rank> first = position([&](int axis) { return at[axis] * tile[axis]; });
            const auto size = [&](int axis) { return std::min(tile[axis], source.extent(axis) - first[axis]); };
            const nd::detail::layout part = source.slice(first, sizes(size)).shape();
            index_t exact = 0;
            nd::detail::for_each_position(part.extent, [&](const shape_t& k) { exact += noise(part.offset_of(k)); });
            const auto found =
                static_cast<double>(sums.slice(at, nd::extent<Rank>::from_axes(shape_t::all(1))).to_vector()[0]);
            return std::abs(found - static_cast<double>(exact)) <= 1e-6 * static_cast<double>(exact);
        };
        const nd::index<Rank> last = position([&](int axis) { return sums.extent(axis) - 1; });
        s_.measure({name, bytes_of(source) + bytes_of<typename decltype(sums)::value_type>(sums),
                    s_.finished([&] { nd::reduce(q_, source, nd::sum, nd::tiles{tile}, sums); }), [&] {
                        return is_right_at(last) &&
                               (sums.size() == 1 || is_right_at(position([&](int axis) { return last[axis] / 2; })));
                    }});
    }

    session& s_;
    const nd::queue& q_;
    support::random_source random_;
};

template <int Rank>
void run(session& s) {
    drawing<Rank> draw{s};
    for (index_t k = 0; k < support::cases(15); ++k) {
        draw.template run_one<std::uint8_t>("uint8");
        draw.template run_one<std::int16_t>("int16");
        draw.template run_one<float>("float");
        draw.template run_one<double>("double");
    }
    s.print_worst(10);
}

const suite registered{"sweep", run<3>, false}, registered_with_many_axes{"sweep_axes", run<6>, false};

} // namespace bench::sweep

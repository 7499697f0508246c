// A Lennard-Jones liquid in a periodic box. Each step sorts the atoms by cell, so that an atom finds its neighbours in
// the 27 cells around it. Usage: molecular_dynamics [atoms along each side]

#include "example.hpp"

#include <cmath>

// clang-format off
NDSAFE_MODULE(liquid,
    constexpr float spacing = 1.15F, cutoff = 2.5F, step = 0.002F;

    struct atom {
        nd::float3 position, velocity, force;
        float potential;
    };
    NDSAFE_STRUCT(atom, position, velocity, force, potential)

    struct box {
        float side;
        int cells; // along each side

        nd::int3 cell_of(nd::float3 p) const { return nd::int3(p * (static_cast<float>(cells) / side)); }
        int number_of(nd::int3 cell) const {
            const nd::int3 within = (cell + cells) % cells;
            return within.x + cells * (within.y + cells * within.z);
        }
        nd::float3 shortest(nd::float3 d) const { return d - side * nd::rint(d / side); }
    };
    NDSAFE_STRUCT(box, side, cells)

    /// The potential at a squared distance, without its jump at the cutoff.
    inline float potential_at(float r2) {
        const float near = 1 / (r2 * r2 * r2), far = 1 / (cutoff * cutoff * cutoff * cutoff * cutoff * cutoff);
        return r2 < cutoff * cutoff ? 4 * (near * near - near - far * far + far) : 0;
    }
)
// clang-format on

constexpr auto place = NDSAFE_LAMBDA([](nd::index<3> i) {
    nd::philox random{7, static_cast<std::uint64_t>(i.x() + 1000 * (i.y() + 1000 * i.z()))};
    liquid::atom a{};
    for (int k = 0; k < 3; ++k) {
        a.position[k] = liquid::spacing * static_cast<float>(i[k]);
        a.velocity[k] = static_cast<float>(random()) * 0x1p-30F - 2;
    }
    return a;
});

constexpr auto drift = NDSAFE_LAMBDA(
    [](nd::item<1> i, nd::out<liquid::atom> moved, nd::out<int> cells, nd::in<liquid::atom> atoms, liquid::box box) {
        liquid::atom a = atoms[i];
        a.velocity += liquid::step / 2 * a.force;
        a.position += liquid::step * a.velocity;
        a.position -= box.side * nd::floor(a.position / box.side);
        moved[i] = a;
        cells[i] = box.number_of(box.cell_of(a.position));
    });

constexpr auto push = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<liquid::atom> pushed, nd::in<liquid::atom> atoms,
                                       nd::in<nd::index_t> starts, liquid::box box) {
    liquid::atom a{atoms[i].position, atoms[i].velocity, {}, 0};
    for (int near = 0; near < 27; ++near) {
        const int cell = box.number_of(box.cell_of(a.position) + nd::int3{near % 3, near / 3 % 3, near / 9} - 1);
        for (nd::index_t other = starts[cell]; other < starts[cell + 1]; ++other) {
            const nd::float3 d = box.shortest(a.position - atoms[other].position);
            const float r2 = nd::dot(d, d);
            if (other == i.x() || r2 >= liquid::cutoff * liquid::cutoff) continue;
            const float sixth = 1 / (r2 * r2 * r2);
            a.force += 24 * sixth * (2 * sixth - 1) / r2 * d;
            a.potential += liquid::potential_at(r2) / 2;
        }
    }
    a.velocity += liquid::step / 2 * a.force;
    pushed[i] = a;
});

int main(int argc, char** argv) try {
    const nd::index_t n = example::size_argument(argc, argv, 64, 7);
    if (n > 1000) throw std::invalid_argument{"there are at most 1000 atoms along each side"};
    const float side = liquid::spacing * static_cast<float>(n);
    const liquid::box box{side, static_cast<int>(side / liquid::cutoff)};

    const nd::queue q;
    nd::array<liquid::atom> atoms(q, {n * n * n}), moved(q, atoms.extent());
    nd::copy(q, nd::generate(nd::extent{n, n, n}, place), atoms.reshape(nd::extent{n, n, n}));
    nd::array<int> cells(q, atoms.extent());
    nd::array<nd::index_t> starts(q, {box.cells * box.cells * box.cells + 1});
    const auto numbers = nd::generate(starts.extent(), NDSAFE_LAMBDA([](nd::index<1> i) { return i.x(); }));
    const auto advance = [&] {
        nd::launch(q, nd::nd_range{atoms.extent()}, drift, moved, cells, atoms, box);
        nd::sort_by_key(q, cells, moved);
        nd::copy(q, nd::lower_bound(cells, numbers), starts);
        nd::launch(q, nd::nd_range{atoms.extent()}, push, atoms, moved, starts, box);
    };
    const auto energy =
        nd::map(NDSAFE_LAMBDA([](liquid::atom a) { return a.potential + nd::dot(a.velocity, a.velocity) / 2; }), atoms);

    advance();
    const float at_first = nd::reduce(q, energy);
    for (int k = 0; k < 200; ++k)
        advance();
    example::measure(q, "a step", atoms.size() * 1000, advance, "million atoms/s");

    const nd::array<float> of_cells = nd::reduce(q, energy, nd::sum, nd::segments{starts});
    std::cout << "energy:  " << at_first << " at first, " << nd::reduce(q, of_cells) << " at last, and "
              << nd::reduce(q, of_cells, nd::maximum) << " in the hottest cell\n";
    example::check(std::abs(nd::reduce(q, of_cells) - at_first) < 1e-3F * static_cast<float>(atoms.size()),
                   "the energy of an atom is conserved within 0.001");

    const std::vector<liquid::atom> all = atoms.to_vector();
    float potential = 0;
    for (std::size_t k = 1; k < all.size(); ++k) {
        const nd::float3 d = box.shortest(all[0].position - all[k].position);
        potential += liquid::potential_at(nd::dot(d, d)) / 2;
    }
    example::check(std::abs(all[0].potential - potential) < 1e-3F, "the cells hold all of an atom's neighbours");
} catch (const std::exception& error) {
    return example::fail(error);
}

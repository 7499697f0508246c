// Moves the populations of a lattice to their neighbours, at a length that 128 does not divide, and finds the fastest
// group size.
// Usage: lattice_gather [length]

#include "example.hpp"

constexpr auto propagate = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<double> next, nd::in<double> now,
                                            nd::in<int> neighbour) { next[i] = now[neighbour[i]]; });

int main(int argc, char** argv) try {
    const nd::index_t length = example::size_argument(argc, argv, 19'000'019);
    const auto population = [](nd::index_t l) { return 0.5 * static_cast<double>(l) + 1; };
    const auto neighbour_of = [&](nd::index_t l) { return static_cast<int>((l + 19 * (l % 19)) % length); };

    const nd::queue q;
    nd::array<double> next(q, {length});
    const nd::array<double> now(q, example::tabulate(length, population));
    nd::array<int> neighbour(q, example::tabulate(length, neighbour_of));
    const auto expected = example::tabulate(length, [&](nd::index_t l) { return population(neighbour_of(l)); });

    const auto run = [&](std::string_view name, auto work) {
        nd::copy(q, nd::constant(next.extent(), 0.0), next);
        example::measure(q, name, 20 * length, work);
        example::check(next.to_vector() == expected, "every site has its neighbour's population");
    };

    const nd::nd_range stated{next.extent(), nd::local<128>};
    example::show_plan(q, stated);
    run("groups of 128", [&] { nd::launch(q, stated, propagate, next, now, neighbour); });

    const auto tuned = nd::tune(q, nd::nd_range{next.extent()}, propagate, next, now, neighbour);
    example::show_plan(q, tuned);
    run("tuned", [&] { nd::launch(q, tuned, propagate, next, now, neighbour); });

    run("nd::gather", [&] { nd::gather(q, now, neighbour, next); });

    // One bad index is found, wherever it is.
    nd::copy(q, nd::constant(nd::extent{1}, static_cast<int>(length)), neighbour.slice({length / 2}, {1}));
    example::show_refusal<nd::bounds_error>([&] { nd::launch(q, stated, propagate, next, now, neighbour).wait(); });
} catch (const std::exception& error) {
    return example::fail(error);
}

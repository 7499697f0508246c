// Copies `float a[301][300][300]` eight floats at a time, with no group size to guess.
// Usage: volume_copy [depth]

#include "example.hpp"

constexpr auto copy_eights =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<nd::float8> to, nd::in<nd::float8> from) { to[i] = from[i]; });

/// 8 does not divide a row of 300, but it does divide the whole volume.
nd::view<nd::float8> as_eights(nd::view<float, 3> volume) {
    return volume.reshape(nd::extent{volume.size()}).as<nd::float8>();
}

int main(int argc, char** argv) try {
    const nd::extent size{300, 300, example::size_argument(argc, argv, 301)}; // x comes first
    const nd::queue q;
    nd::array<float, 3> source(q, size), target(q, size);
    const auto values =
        example::tabulate(size.size(), [](nd::index_t k) { return static_cast<float>(k % 999'983 + 1); });
    nd::copy(q, values, source);
    const nd::view<nd::float8> from = as_eights(source), to = as_eights(target);

    // A range that would leave part of the output unwritten is an error.
    example::show_refusal<nd::argument_error>(
        [&] { nd::launch(q, nd::nd_range<1>{to.size() / 8}, copy_eights, to, from); });

    const nd::nd_range range{to.extent()};
    example::show_plan(q, range);
    example::measure(q, "float8 kernel", 8 * size.size(), [&] { nd::launch(q, range, copy_eights, to, from); });
    example::check(target.to_vector() == values, "the kernel copies every float");

    nd::copy(q, nd::constant(size, 0.0f), target);
    example::measure(q, "nd::copy", 8 * size.size(), [&] { nd::copy(q, source, target); });
    example::check(target.to_vector() == values, "nd::copy does too");
} catch (const std::exception& error) {
    return example::fail(error);
}

// Combines vectors of 100 million floats, even in more groups than a device can count.
// Usage: huge_vector [length]

#include "example.hpp"

constexpr auto add =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> c, nd::in<float> a, nd::in<float> b) { c[i] = a[i] + b[i]; });

constexpr auto first = NDSAFE_LAMBDA([](nd::index<1> k) { return static_cast<float>(k.x() % 1000); });
constexpr auto second = NDSAFE_LAMBDA([](nd::index<1> k) { return static_cast<float>(k.x() / 1000 + 1); });

int main(int argc, char** argv) try {
    const nd::extent length{example::size_argument(argc, argv, 100'000'000)};
    const nd::queue q;

    // An array that the device cannot hold is refused when it is made, with both numbers.
    example::show_refusal<nd::limit_error>([&] { return nd::array<float>(q, {q.limits().max_allocation / 4 + 1}); });

    const auto a = nd::evaluate(q, nd::generate(length, first));
    const auto b = nd::evaluate(q, nd::generate(length, second));
    nd::array<float> c(q, length);
    const auto expected = example::tabulate(length.size(), [](nd::index_t k) { return first(k) + second(k); });

    const nd::nd_range range{length};
    example::show_plan(q, range);
    example::measure(q, "kernel", 12 * c.size(), [&] { nd::launch(q, range, add, c, a, b); });
    example::check(c.to_vector() == expected, "the kernel adds every element");

    nd::copy(q, nd::constant(length, 0.0f), c);
    example::measure(q, "a + b", 12 * c.size(), [&] { nd::copy(q, a + b, c); });
    example::check(c.to_vector() == expected, "the expression does too");

    // Rehearse groups of one item on a device that stops at 65,535 groups. The launch is split; the kernel cannot tell.
    nd::device_limits old_card = q.limits();
    old_card.max_groups[0] = 65'535;
    const nd::queue rehearsal = q.restricted_to(old_card);
    const nd::nd_range singly{length, nd::local<1>};
    example::show_plan(rehearsal, singly);
    nd::copy(q, nd::constant(length, 0.0f), c);
    nd::launch(rehearsal, singly, add, c, a, b);
    example::check(c.to_vector() == expected, "a split launch gives the same");
} catch (const std::exception& error) {
    return example::fail(error);
}

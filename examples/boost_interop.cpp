// Sorts parcels by price with Boost.Compute, then gathers and reduces with ndsafe on the same memory and queue.
// Usage: boost_interop [count]

#include "example.hpp"

#include <boost/compute/algorithm/iota.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/container/vector.hpp>

#include <cstdint>

namespace compute = boost::compute;

int main(int argc, char** argv) try {
    const nd::index_t count = example::size_argument(argc, argv, 1'000'003, 10), tenth = count / 10;
    if (count > INT32_MAX)
        throw std::invalid_argument{"the count is at most 2^31 - 1, as Boost.Compute sorts int indices"};
    // Each price from 0 to count - 1 occurs once, since the factor is a prime greater than any count.
    const auto price_of = [&](nd::index_t k) { return static_cast<int>(k * 2'654'435'761 % count); };
    const auto weight_of = [](nd::index_t k) { return static_cast<int>(k % 1000); };

    const nd::queue q;
    compute::command_queue& commands = q.native();
    const std::vector<int> host_prices = example::tabulate(count, price_of);
    compute::vector<int> prices(host_prices.begin(), host_prices.end(), commands);
    compute::vector<int> order(prices.size(), commands.get_context());
    compute::iota(order.begin(), order.end(), 0, commands);
    compute::sort_by_key(prices.begin(), prices.end(), order.begin(), commands);

    const nd::array<int> weights(q, example::tabulate(count, weight_of));
    const auto cheapest = nd::view_of(order).slice({0}, {tenth});
    const std::int64_t weight = nd::reduce(q, nd::gather(weights, cheapest));
    std::cout << "reduced: the cheapest " << tenth << " parcels weigh " << weight << " on " << q.name() << '\n';

    std::int64_t expected = 0;
    for (nd::index_t k = 0; k < count; ++k)
        expected += price_of(k) < tenth ? weight_of(k) : 0;
    example::check(weight == expected, "the host finds the same weight");
    example::check(nd::reduce(q, prices) == count * (count - 1) / 2, "the sum of the prices does not overflow");
} catch (const std::exception& error) {
    return example::fail(error);
}

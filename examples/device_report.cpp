// Prints each device's limits, and how it would run a range or why it would not.
// Usage: device_report [extent [group size]], as in `device_report 256x256x256 64x64x64`

#include "example.hpp"

#include <functional>

using sizes = std::vector<nd::index_t>;
using explainer = std::function<void(const nd::device_limits&)>;

sizes parse_sizes(std::string_view text) {
    sizes result;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find_first_of("xX", start), text.size());
        result.push_back(example::parse_size(text.substr(start, end - start)));
        start = end + 1;
    }
    return result;
}

template <std::size_t... Axes>
explainer explain(const sizes& items, const sizes& group) {
    const nd::extent extent{items[Axes]...};
    const auto range = group.empty() ? nd::nd_range{extent} : nd::nd_range{extent, nd::extent{group[Axes]...}};
    return [range](const nd::device_limits& limits) {
        std::cout << "\nThe range " << range << ":\n  ";
        try {
            const nd::launch_plan plan = nd::plan(range, limits);
            std::cout << "runs as " << plan << "; " << plan.padded_size.size() - range.size() << " items are padding\n";
        } catch (const nd::limit_error& refusal) {
            std::cout << "is refused: " << refusal.what() << '\n';
        }
        if (range.has_group_size())
            std::cout << "  with no group size it runs as " << nd::plan(nd::nd_range{range.extent()}, limits) << '\n';
    };
}

explainer explain_arguments(int argc, char** argv) {
    if (argc == 1) return [](const nd::device_limits& /*limits*/) {};
    const sizes items = parse_sizes(argv[1]), group = argc > 2 ? parse_sizes(argv[2]) : sizes{};
    if (argc > 3 || items.size() > 3 || (argc == 3 && group.size() != items.size()))
        throw std::invalid_argument{"give an extent of 1 to 3 sizes, then optionally a group size with as many, as in "
                                    "256x256x256 8x8x4"};
    if (items.size() == 1) return explain<0>(items, group);
    if (items.size() == 2) return explain<0, 1>(items, group);
    return explain<0, 1, 2>(items, group);
}

int main(int argc, char** argv) try {
    const explainer explain_range = explain_arguments(argc, argv);
    const nd::queue chosen;
    for (const auto& device : nd::devices()) {
        const nd::queue q{device};
        std::cout << q.name() << (device == chosen.native().get_device() ? " (the default)\n" : "\n") << q.limits();
        explain_range(q.limits());
        std::cout << '\n';
    }
} catch (const std::exception& error) {
    return example::fail(error);
}

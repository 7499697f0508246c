// Finds the distance of each vertex from the first in a random graph. The work of each level is shared out by edge, so
// a vertex with many edges holds nothing up. Usage: breadth_first [vertices]

#include "example.hpp"

#include <cstdint>
#include <random>

/// The edges of vertex v lead to `targets[offsets[v]]`, up to `targets[offsets[v + 1]]`.
struct graph {
    std::vector<int> offsets{0}, targets;
};

/// Most vertices have a few edges, and some have hundreds.
graph random_graph(nd::index_t vertices) {
    std::minstd_rand random{static_cast<unsigned>(vertices)};
    graph made;
    for (nd::index_t v = 0; v < vertices; ++v) {
        for (auto edges = 2 + 1000 / (1 + random() % 2000); edges > 0; --edges)
            made.targets.push_back(static_cast<int>(static_cast<nd::index_t>(random()) % vertices));
        made.offsets.push_back(static_cast<int>(made.targets.size()));
    }
    return made;
}

// `ends` counts the edges of the frontier up to each of its vertices. Of all edges to a new vertex, just one claims it.
constexpr auto follow =
    NDSAFE_LAMBDA([](nd::item<1> edge, nd::out<int> claimed, nd::atomic<int> distances, nd::in<nd::index_t> owners,
                     nd::in<int> frontier, nd::in<int> ends, nd::in<int> offsets, nd::in<int> targets, int distance) {
        const nd::index_t owner = owners[edge];
        const int target = targets[offsets[frontier[owner] + 1] - ends[owner] + edge.x()];
        int unreached = -1;
        claimed[edge] = distances[target].compare_exchange_strong(unreached, distance) ? target : -1;
    });

void search(const nd::queue& q, const nd::array<int>& offsets, const nd::array<int>& targets,
            nd::array<int>& distances) {
    nd::fill(q, distances, -1);
    nd::fill(q, distances.slice({0}, {1}), 0);
    nd::array<int> frontier(q, std::vector{0});
    for (int distance = 1; frontier.size() > 0; ++distance) {
        const auto degrees = nd::gather(offsets, frontier + 1) - nd::gather(offsets, frontier);
        nd::array<int> ends(q, frontier.extent()), claimed(q, {nd::reduce(q, degrees)});
        nd::inclusive_scan(q, degrees, ends);
        const auto edges = nd::generate(claimed.extent(), NDSAFE_LAMBDA([](nd::index<1> i) { return i.x(); }));
        nd::launch(q, nd::nd_range{claimed.extent()}, follow, claimed, distances, nd::upper_bound(ends, edges),
                   frontier, ends, offsets, targets, distance);
        frontier = nd::copy_if(q, claimed, claimed >= 0);
    }
}

std::vector<int> search_on_host(const graph& g) {
    std::vector<int> distances(g.offsets.size() - 1, -1), reached{0};
    distances[0] = 0;
    for (std::size_t k = 0; k < reached.size(); ++k) {
        const int from = reached[k];
        for (int edge = example::at(g.offsets, from); edge < example::at(g.offsets, from + 1); ++edge) {
            int& distance = distances.at(static_cast<std::size_t>(example::at(g.targets, edge)));
            if (distance >= 0) continue;
            distance = example::at(distances, from) + 1;
            reached.push_back(example::at(g.targets, edge));
        }
    }
    return distances;
}

int main(int argc, char** argv) try {
    const nd::index_t vertices = example::size_argument(argc, argv, 4'000'000);
    if (vertices > 100'000'000)
        throw std::invalid_argument{"there are at most 10^8 vertices, as edges have int indices"};
    const graph g = random_graph(vertices);

    const nd::queue q;
    const nd::array<int> offsets(q, g.offsets), targets(q, g.targets);
    nd::array<int> distances(q, {vertices});
    example::measure(
        q, "search", targets.size(), [&] { search(q, offsets, targets, distances); }, "billion edges/s");
    std::cout << "reached: " << nd::reduce(q, distances >= 0) << " of " << vertices << " vertices, in "
              << nd::reduce(q, distances, nd::maximum) << " levels\n";
    example::check(distances.to_vector() == search_on_host(g), "every distance is the host's");
} catch (const std::exception& error) {
    return example::fail(error);
}

#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace rules_shared_races_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("a phase does not write a shared at one index and read it at another") {
    support::check_rules(
        [](const char* phase) {
            return support::group_kernel(ndsafe::detail::text(
                "nd::shared<float, 4, 4> tile, other; g.for_each([&](nd::item<2> i) { const auto t = i.local(); ",
                phase, " });"));
        },
        {
            {phase_writes_and_reads_shared_at_different_indices, "tile[t] += tile(t.x() + 1, t.y());",
             "tile[t] += other(t.x() + 1, t.y());"},
            {phase_writes_and_reads_shared_at_different_indices, "tile[t] = tile(t.y(), t.x()) * 2;",
             "tile[t] = tile(t.x(), t.y()) * 2;"},
            {phase_writes_and_reads_shared_at_different_indices, "tile[t] = 1; result[i] = tile(0, 0);",
             "tile[t] = 1; result[i] = tile[i.local()];"},
            {phase_writes_and_reads_shared_at_different_indices,
             "auto k = t.x(); tile(k, 0) = 1; ++k; result[i] = tile(k, 0);",
             "auto k = t.x(); tile(k, 0) = 1; result[i] = tile(k, 0);"},
            {phase_writes_and_reads_shared_at_different_indices,
             "auto& r = tile(t.x(), 1); auto& same = tile; same(t.x(), 0) = r;",
             "auto& r = tile(t.x(), 1); auto& same = tile; same(t.x(), 1) = r;"},
            {phase_writes_and_reads_shared_at_different_indices,
             "auto at = [&](nd::index_t k) { return tile(k, 0); }; tile(t.x(), 0) = at(t.y());",
             "auto at = [&](nd::index_t k) { return tile(k, 0); }; tile(t.x(), 0) = at(t.x());"},
            {phase_writes_and_reads_shared_at_different_indices, "tile[t] = tile.clamped(t.x() - 1, t.y());",
             "tile[t] = other.clamped(t.x() - 1, t.y());"},
            {phase_writes_and_reads_shared_at_different_indices,
             "tile(std::min(t.x(), t.y()), 0) = tile(std::max(t.x(), t.y()), 0);",
             "tile(std::max(t.x(), t.y()), 0) = tile(std::max(t.x(), t.y()), 0);"},
            {phase_writes_and_reads_shared_at_different_indices,
             "tile(int(t.x() * 0.5f), 0) = tile(int(t.x() * 2.5f), 0);",
             "tile(int(t.x() * 2.5f), 0) = tile(int(t.x() * 2.5f), 0);"},
            {phase_writes_and_reads_shared_at_different_indices, "tile[t] = 1; result[i] = tile(0, 0);",
             "tile[t] = 1; }); g.for_each([&](nd::item<2> i) { result[i] = tile(0, 0);"},
        });
}

TEST_CASE("a helper that takes an item runs in a phase, so the rule holds inside it") {
    support::check_rules(support::function_text<void(ndsafe::item<1>, ndsafe::shared<int, 8>&)>,
                         {{phase_writes_and_reads_shared_at_different_indices,
                           "[](nd::item<1> i, nd::shared<int, 8>& tile) { tile[i.x() % 8] += tile[0]; }",
                           "[](nd::item<1> i, nd::shared<int, 8>& tile) { tile[i.x() % 8] += 1; }"}});
}

} // namespace rules_shared_races_tests

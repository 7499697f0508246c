// Group kernels whose barriers could diverge, or whose phases race.

#include "language_prelude.hpp"

// Change: `g.sum` to `1 + g.sum`
// Error: phase_must_be_a_whole_statement_or_right_hand_side
constexpr auto operand =
    NDSAFE_LAMBDA([](nd::group<1> g, nd::out<int> counts) { counts[g] = g.sum([](nd::item<1>) { return 1; }); });

// Change: `origin()` to `for_each([](nd::item<1>) {})`
// Error: phase_cannot_start_inside_a_phase_or_helper
constexpr auto nested = NDSAFE_LAMBDA([](nd::group<1> g) { g.for_each([&](nd::item<1>) { g.origin(); }); });

// Change: `origin()` to `for_each([](nd::item<1>) {})`
// Error: phase_cannot_start_inside_a_phase_or_helper
constexpr auto in_helper = NDSAFE_LAMBDA([](nd::group<1> g) {
    const auto helper = [&] { g.origin(); };
    helper();
});

// Change: `(nd::index` to `(nd::group`
// Error: captured_helper_cannot_take_a_group.*"helper"
constexpr auto helper = NDSAFE_LAMBDA([](nd::index<1> position) { return position.x(); });
constexpr auto to_helper = NDSAFE_CLOSURE((helper), (nd::group<1> g, nd::out<nd::index_t> to) { to[g] = helper(g); });

// Change: `return sum +` to `sum +=`
// Error: phase_assigns_to_a_group_level_variable.*"sum"
constexpr auto assigns = NDSAFE_LAMBDA([](nd::group<1> g, nd::in<float> values) {
    float sum = 0;
    g.for_each([&](nd::item<1> i) { return sum + values[i]; });
});

// Change: `int k` to `int& k`
// Error: phase_assigns_to_a_group_level_variable.*"count"
constexpr auto bump = NDSAFE_LAMBDA([](int k) { return ++k; });
constexpr auto through_helper =
    NDSAFE_CLOSURE((bump), (nd::group<1> g, int count) { g.for_each([&](nd::item<1>) { bump(count); }); });

// Change: `:in` to `:inout`
// Error: group_level_code_reads_writable_memory.*"flags"
constexpr auto reads = NDSAFE_LAMBDA([](nd::group<1> g, nd::in<int> flags) {
    if (flags[g] == 0) return;
});

// Change: `i.local()` to `0`
// Error: every_item_writes_the_same_element.*"local_sum"
constexpr auto sums = NDSAFE_LAMBDA([](nd::group<1> g, nd::in<int> values) {
    nd::shared<int, 64> local_sum;
    g.for_each([&](nd::item<1> i) { local_sum[i.local()] += values[i]; });
});

// Change: `std::array` to `nd::shared`
// Error: must_be_declared_at_group_level.*"scratch"
constexpr auto misplaced = NDSAFE_LAMBDA([](nd::item<1>) { [[maybe_unused]] std::array<float, 8> scratch; });

// Change: `i.x()` to `i.local().x()`
// Error: local_index_needs_a_group_kernel
constexpr auto local = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<nd::index_t> to) { to[i] = i.x(); });

// Change: `origin` to `barrier`
// Error: no member named .barrier
constexpr auto barrier = NDSAFE_LAMBDA([](nd::group<1> g) { g.origin(); });

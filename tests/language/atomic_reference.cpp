#include <ndsafe.hpp>

#include <support/device.hpp>
#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

namespace atomic_reference_tests {

namespace nd = ndsafe;

// Each cell ends the same whatever the order of the items. Every item takes one ticket, and passes another on.
#define OPERATIONS(cells)                                                                                              \
    const auto k = static_cast<T>(i.x());                                                                              \
    (cells)[0] += k;                                                                                                   \
    (cells)[1] -= 2;                                                                                                   \
    (cells)[2].fetch_sub(k);                                                                                           \
    (cells)[3].store(7);                                                                                               \
    passed[i] = (cells)[4].exchange(k + 1);                                                                            \
    T ticket = 0;                                                                                                      \
    while (!(cells)[5].compare_exchange_strong(ticket, ticket + 1)) {                                                  \
    }                                                                                                                  \
    tickets[i] = ticket;

template <class T>
constexpr auto in_a_view =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::atomic<T> cells, nd::out<T> passed, nd::out<T> tickets) { OPERATIONS(cells) });

template <class T>
constexpr auto in_a_group =
    NDSAFE_LAMBDA([](nd::group<1> g, nd::atomic<T> cells, nd::out<T> passed, nd::out<T> tickets) {
        nd::shared_atomic<T, 6> own;
        g.for_each([&](nd::item<1> i) { OPERATIONS(own) });
        g.for_each(own.extent(), [&](nd::index<1> k) { cells[k].store(own[k].load()); });
    });

template <class T>
void check_outcome(std::vector<T> cells, std::vector<T> passed, std::vector<T> tickets) {
    std::vector<T> counted(61);
    std::iota(counted.begin(), counted.end(), T{0});
    passed.push_back(cells[4]);
    tickets.push_back(cells[5]);
    std::sort(passed.begin(), passed.end());
    std::sort(tickets.begin(), tickets.end());
    CHECK(passed == counted);
    CHECK(tickets == counted);
    cells.resize(4);
    CHECK(cells == std::vector<T>{1770, -120, -1770, 7});
}

template <class T, class Kernel>
void check_everywhere(const Kernel& kernel) {
    const nd::nd_range<1> range{{60}, {64}};
    std::vector<T> cells(6), passed(60), tickets(60);
    nd::launch(nd::host, range, kernel, cells, passed, tickets);
    check_outcome(cells, passed, tickets);
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        nd::array<T> device_cells(q, {6}), device_passed(q, {60}), device_tickets(q, {60});
        nd::launch(q, range, kernel, device_cells, device_passed, device_tickets);
        check_outcome(device_cells.to_vector(), device_passed.to_vector(), device_tickets.to_vector());
    }
}

TEST_CASE("atomics lose no update, in a view and in local memory") {
    check_everywhere<int>(in_a_view<int>);
    check_everywhere<double>(in_a_view<double>);
    check_everywhere<float>(in_a_group<float>);
    check_everywhere<std::int64_t>(in_a_group<std::int64_t>);
}

TEST_CASE("atomics on bits, and a comparison that tells the two zeros apart") {
    constexpr auto mark = NDSAFE_LAMBDA([](nd::item<1> i, nd::atomic<std::uint64_t> bits, nd::atomic<float> zero) {
        const std::uint64_t own = std::uint64_t{1} << i.x();
        bits[0].fetch_or(own | 1);
        bits[1].fetch_and(~own);
        bits[2].fetch_xor(own | 1);
        float expected = -0.0f;
        zero[0].compare_exchange_strong(expected, 5);
    });
    const nd::queue& q = support::queue();
    nd::array<std::uint64_t> bits(q, std::vector<std::uint64_t>{0, ~0ULL, 0});
    nd::array<float> zero(q, {1});
    nd::launch(q, nd::nd_range<1>{40}, mark, bits, zero);
    constexpr std::uint64_t forty = (1ULL << 40U) - 1;
    CHECK(bits.to_vector() == std::vector{forty, ~forty, forty - 1});
    CHECK(zero.to_vector()[0] == 0);
}

TEST_CASE("a view that is only loaded from is read plainly") {
    const nd::lambda<void(nd::item<1>, nd::out<int>, nd::atomic<int>)> peek{
        "[](auto i, auto to, auto a) { to[i] = a[1].load(); }"};
    nd::array<int> to(support::queue(), {1}), from(support::queue(), std::vector{3, 4});
    CHECK_FALSE(nd::detail::contains(nd::source(support::queue(), nd::nd_range<1>{1}, peek, to, from), "atomic_add"));
    nd::launch(support::queue(), nd::nd_range<1>{1}, peek, to, from);
    CHECK(to.to_vector()[0] == 4);
}

TEST_CASE("what an atomic cannot do is refused") {
    using enum nd::kernel_rule;
    support::check_rules(
        support::item_kernel,
        {{atomic_needs_load_or_fetch, "bins[0] *= 2;", "bins[0] += 2;"},
         {atomic_needs_load_or_fetch, "++bins[0];", "bins[0] -= 1;"},
         {type_is_not_allowed_here, "counts[i.x()] = bins[0] += 2;", "counts[i.x()] = bins[0].exchange(2);"},
         {type_is_not_allowed_here, "long k = 0; bins[0].compare_exchange_strong(k, 1);",
          "auto k = bins[0].load(); bins[0].compare_exchange_strong(k, 1);"},
         {writing_a_constant, "const auto k = bins[0].load(); bins[0].compare_exchange_strong(k, 1);",
          "auto k = bins[0].load(); bins[0].compare_exchange_strong(k, 1);"}});
    support::check_rules(
        support::function_text<void(nd::group<1>, nd::atomic<float>)>,
        {{type_is_not_allowed_here, "[](auto g, auto a) { a[0].fetch_or(1); }",
          "[](auto g, auto a) { a[0].fetch_sub(1); }"},
         {phase_assigns_to_a_group_level_variable,
          "[](auto g, auto a) { float k = 0; g.for_each([&](auto i) { a[0].compare_exchange_strong(k, 1); }); }",
          "[](auto g, auto a) { g.for_each([&](auto i) { float k = 0; a[0].compare_exchange_strong(k, 1); }); }"}});
}

} // namespace atomic_reference_tests

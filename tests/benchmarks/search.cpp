#include "data.hpp"
#include "harness.hpp"

#include <cstdint>
#include <string>

namespace bench::searching {

using nd::index_t;

constexpr const char* plain_search = R"(
kernel void plain(global long* to, global const int* sorted, int size, global const int* values, int count) {
    const int i = get_global_id(0);
    if (i >= count) return;
    const int value = values[i];
    int low = 0, high = size;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (sorted[middle] < value) low = middle + 1; else high = middle;
    }
    to[i] = low;
})";

/// Searches the even numbers.
void lower_bounds(session& s, int size, int count, bool are_in_order) {
    const std::string name =
        nd::detail::text("lower bounds of ", count, are_in_order ? " sorted" : " random", " ints among ", size);
    if (!s.wants(name)) return;
    const auto even = NDSAFE_LAMBDA([](nd::index<1> i) { return static_cast<int>(2 * i.x()); });
    const auto value = NDSAFE_CLOSURE((size, count, are_in_order), (nd::index<1> i) {
        const std::uint32_t mixed = static_cast<std::uint32_t>(i.x()) * 2654435761U;
        return static_cast<int>(are_in_order ? i.x() * 2 * size / count
                                             : (mixed ^ mixed >> 15U) % (nd::index_t{2} * size));
    });
    const nd::array<int> sorted = nd::evaluate(s.q, nd::generate(nd::extent{size}, even));
    const nd::array<int> values = nd::evaluate(s.q, nd::generate(nd::extent{count}, value));
    nd::array<index_t> to(s.q, {count});
    const plain_kernel plain{s.q, plain_search, to.buffer(), sorted.buffer(), size, values.buffer(), count};
    s.measure({name,
               12.0 * count,
               s.finished([&] { nd::copy(s.q, nd::lower_bound(sorted, values), to); }),
               [&] { return has_elements(to, [&](index_t k) { return (value(k) + 1) / 2; }); },
               {{"plain", [&] { plain.run({count}, {256}); }}}});
}

void run(session& s) {
    for (const int size : {1000, 1 << 24})
        for (const bool are_in_order : {false, true})
            lower_bounds(s, size, 1 << 22, are_in_order);
    lower_bounds(s, 1000, 1000, false);
}

const suite registered{"search", run};

} // namespace bench::searching

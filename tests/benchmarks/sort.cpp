#include "data.hpp"
#include "harness.hpp"
#include "peers.hpp"

#include <concepts>
#include <cstdint>
#include <string>

namespace bench::sorting {

using nd::index_t;
using nd::detail::text;
using nd::detail::to_size;

enum class pattern : std::uint8_t { random, sorted, equal, skewed, small };
constexpr const char* pattern_names[] = {"random", "sorted", "equal", "skewed", "small"};

/// Skewed keys have each bit set one time in eight, and small ones are below 2^16. Floats are from -1 to 1.
template <class Key>
nd::array<Key> keys_like(const nd::queue& q, index_t count, pattern kind) {
    const bool is_sorted = kind == pattern::sorted, is_skewed = kind == pattern::skewed;
    const std::uint64_t kept = kind == pattern::equal ? 0 : kind == pattern::small ? 0xffffU : ~std::uint64_t{0};
    const auto key = NDSAFE_CLOSURE((is_sorted, is_skewed, kept), (nd::index<1> i)->Key {
        const auto own = static_cast<std::uint64_t>(i.x());
        nd::philox rng{1, own};
        const std::uint64_t a = rng(), b = rng(), c = rng(), bits = a << 32U | b;
        if (std::is_floating_point_v<Key>) return static_cast<Key>(static_cast<float>(a) / 2147483648.0F - 1);
        return static_cast<Key>(is_sorted ? own : is_skewed ? bits & (b << 32U | c) & (c << 32U | a) : bits & kept);
    });
    return nd::evaluate(q, nd::generate(nd::extent{count}, key));
}

/// Whether `positions` puts each line of `input` in a stable order, and `sorted` is what that gives.
template <class Key>
bool is_sorted_from(const nd::queue& q, const nd::array<Key>& input, const nd::array<Key>& sorted,
                    const nd::array<int>& positions, index_t length) {
    const auto count_wrong = NDSAFE_CLOSURE(
        (length), (nd::item<1> i, nd::reducer<index_t> wrong, nd::in<Key> from, nd::in<Key> to, nd::in<int> at) {
            const index_t k = i.x(), before = k % length == 0 ? k : k - 1;
            const bool follows = before == k || to[before] < to[k] || (to[before] == to[k] && at[before] < at[k]);
            wrong.combine(follows && at[k] / length == k / length && from[at[k]] == to[k] ? 0 : 1);
        });
    nd::array<index_t> wrong(q, {1});
    nd::launch(q, nd::nd_range<1>{input.size()}, count_wrong, nd::reduce_into(wrong), input, sorted, positions);
    return wrong.to_vector()[0] == 0;
}

/// A `length` of 0 sorts all the keys as one sequence.
template <class Key>
void sort_keys(session& s, index_t count, pattern kind = pattern::random, bool has_values = false, index_t length = 0) {
    const std::string name =
        text(count, " ", pattern_names[static_cast<int>(kind)], " ", nd::detail::name_of(nd::detail::type_of<Key>),
             has_values ? " with ints" : "", length > 0 ? text(" in rows of ", length) : "", ".");
    if (!s.wants(name)) return;
    const nd::extent<2> rows = length > 0 ? nd::extent{length, count / length} : nd::extent{count, 1};
    const nd::array<Key> input = keys_like<Key>(s.q, rows.size(), kind);
    nd::array<Key> keys(s.q, input.extent());
    nd::array<int> values(s.q, input.extent());
    const auto own =
        nd::generate(input.extent(), NDSAFE_LAMBDA([](nd::index<1> i) { return static_cast<int>(i.x()); }));
    const auto sort = [&](nd::array<Key>& these, bool with_values) {
        if (with_values) return nd::sort_by_key(s.q, these.reshape(rows), values.reshape(rows), nd::axis<0>);
        nd::sort(s.q, these.reshape(rows), nd::axis<0>);
    };
    const auto is_right = [&] {
        if (!has_values) { // a second sort finds the positions, which the check then proves
            nd::array<Key> again = nd::evaluate(s.q, input);
            nd::copy(s.q, own, values);
            sort(again, true);
        }
        return is_sorted_from(s.q, input, keys, values, rows[0]);
    };
    row timed{name, 0, s.finished([&] { sort(keys, has_values); }), is_right};
    timed.reset = s.finished([&] {
        if (has_values) nd::copy(s.q, own, values);
        nd::copy(s.q, input, keys);
    });
    if constexpr (std::unsigned_integral<Key> && sizeof(Key) >= 4) {
        const auto with_boost = [&] {
            if (has_values)
                return with_boost::sort_by_key(s.q.native(), keys.buffer(), values.buffer(), to_size(count));
            with_boost::sort<Key>(s.q.native(), keys.buffer(), to_size(count));
        };
        if (length == 0 && kind == pattern::random) timed.peers.push_back({"Boost.Compute", with_boost});
        if constexpr (with_cuda::is_built)
            if (length == 0 && s.is_on_nvidia())
                timed.peers.push_back({"CUB", with_cuda::sort(input.to_vector(), has_values), true});
    }
    s.measure(timed);
}

void run(session& s) {
    using enum pattern;
    const bool is_cpu = s.q.limits().is_cpu;
    const index_t many = index_t{1} << (is_cpu ? 22 : 26);
    for (const index_t count : {1000, 4096, 8192, 10'000, 100'000, 1 << 20, 1 << 22, 1 << 24, 1 << 26, 1 << 28})
        if (count <= 4 * many) sort_keys<std::uint32_t>(s, count);
    for (const pattern kind : {sorted, equal, skewed, small})
        for (const index_t count : {index_t{1} << 20, many})
            sort_keys<std::uint32_t>(s, count, kind);
    for (const index_t count : {index_t{4096}, index_t{1} << 20, many}) {
        sort_keys<std::uint32_t>(s, count, random, true);
        sort_keys<std::uint64_t>(s, count);
    }
    sort_keys<std::uint8_t>(s, many);
    sort_keys<float>(s, many);
    for (const index_t length : {3, 16, 64, 256, 1024, 4096, 10'000, 100'000})
        sort_keys<float>(s, many, random, false, length);
    sort_keys<float>(s, many, random, true, 1024);
    sort_keys<std::uint32_t>(s, many, random, false, 1024);
}

const suite registered{"sort", run};

} // namespace bench::sorting

#include <ndsafe/core/hash_chains.hpp>

#include <doctest/doctest.h>

#include <cstdint>

namespace hash_chains_tests {

using ndsafe::detail::hash_chains;

struct entry {
    std::uint64_t key;
    entry* next = nullptr;
};

TEST_CASE("entries with one hash are told apart, and stay where they are") {
    hash_chains<entry> table;
    const auto hash_of = [](std::uint64_t key) { return ndsafe::detail::mix(0, key % 300); };
    const auto find = [&](std::uint64_t key) {
        return table.find(hash_of(key), [&](const entry& each) { return each.key == key; });
    };
    const entry* const first = &table.add(hash_of(0), new entry{0});
    for (std::uint64_t key = 1; key < 1000; ++key)
        table.add(hash_of(key), new entry{key});
    CHECK(table.size() == 1000);
    CHECK(find(0) == first);
    CHECK(find(900)->key == 900);
    CHECK(find(1200) == nullptr);

    table.clear();
    CHECK(table.size() == 0);
    CHECK(find(0) == nullptr);
}

} // namespace hash_chains_tests

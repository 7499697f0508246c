#include <ndsafe/algorithm/pipeline.hpp>

#include <support/device.hpp>

#include <doctest/doctest.h>

#include <string>

namespace pipeline_tests {

namespace nd = ndsafe;
using nd::index_t;
using nd::detail::operand;
using nd::detail::pipeline;

/// What two steps, a and b, are called with.
std::string calls_for(index_t layers, index_t thickness) {
    std::string calls;
    pipeline work;
    for (const char* name : {"a", "b"})
        work.add_step([&calls, name](index_t first, index_t end) {
            calls += name + std::to_string(first) + "-" + std::to_string(end) + " ";
        });
    work.run(support::queue(), layers, thickness);
    return calls;
}

TEST_CASE("a pipeline takes each slab through all of its steps before the next") {
    CHECK(calls_for(8, 4) == "a0-4 b0-4 a4-8 b4-8 ");
    CHECK(calls_for(9, 4) == "a0-4 b0-4 a4-8 b4-8 a8-9 b8-9 ");
    CHECK(calls_for(3, 4) == "a0-3 b0-3 ");
    CHECK(calls_for(0, 4).empty());
}

TEST_CASE("a pipeline gets its scratch memory only when it runs, and all slabs share it") {
    operand sums{.kind = nd::detail::operand_kind::view, .of = &nd::detail::type_of<float>, .rank = 1};
    operand counts = sums;
    const nd::detail::storage* first_memory = nullptr;
    int slabs = 0;
    pipeline work;
    work.add_scratch(sums, 1000);
    work.add_scratch(counts, 10);
    work.add_step([&](index_t /*first*/, index_t /*end*/) {
        if (slabs++ == 0) first_memory = sums.memory.get();
        CHECK(sums.memory.get() == first_memory);
    });
    CHECK(sums.memory == nullptr);
    CHECK(slabs == 0);

    work.run(support::queue(), 6, 2);
    CHECK(slabs == 3);
    REQUIRE(first_memory != nullptr);
    REQUIRE(counts.memory != nullptr);
    CHECK(counts.memory.get() != first_memory);
    CHECK(first_memory->bytes >= 4000);
    CHECK(counts.memory->bytes >= 40);
}

} // namespace pipeline_tests

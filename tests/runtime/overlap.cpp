#include <ndsafe/runtime/memory/array.hpp>
#include <ndsafe/runtime/memory/overlap.hpp>

#include "../support/device.hpp"
#include "../support/random.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace overlap_tests {

namespace nd = ndsafe;
using nd::index_t;
using nd::detail::layout;

template <class A, class B>
bool overlap(const A& a, const B& b) {
    return nd::detail::overlaps(*a.memory(), a.shape(), sizeof(typename A::value_type), *b.memory(), b.shape(),
                                sizeof(typename B::value_type));
}

layout random_layout(support::random_source& random) {
    layout shape;
    const int rank = random.one_of({3, 3, 6});
    for (int axis = 0; axis < rank; ++axis) {
        shape.extent[axis] = random.between(1, rank == 3 ? 4 : 2);
        shape.stride[axis] = random.between(-30, 30);
    }
    shape.offset = random.between(0, 40) - shape.lowest();
    return shape;
}

std::vector<index_t> bytes_of(const layout& shape, index_t element_size) {
    std::vector<index_t> bytes;
    nd::detail::for_each_position(shape.extent, [&](const nd::detail::shape_t& at) {
        for (index_t byte = 0; byte < element_size; ++byte)
            bytes.push_back(shape.offset_of(at) * element_size + byte);
    });
    return bytes;
}

TEST_CASE("overlap agrees with listing every byte") {
    support::random_source random;
    const nd::detail::storage memory;
    index_t overlapping = 0;
    for (index_t round = 0; round < support::cases(3000); ++round) {
        const layout a = random_layout(random), b = random_layout(random);
        const auto size_a = random.one_of<index_t>({1, 3, 4}), size_b = random.one_of<index_t>({1, 4, 8});
        const std::vector<index_t> bytes_a = bytes_of(a, size_a), bytes_b = bytes_of(b, size_b);
        const bool expected =
            std::find_first_of(bytes_a.begin(), bytes_a.end(), bytes_b.begin(), bytes_b.end()) != bytes_a.end();
        REQUIRE(nd::detail::overlaps(memory, a, size_a, memory, b, size_b) == expected);
        overlapping += expected ? 1 : 0;
    }
    CHECK(overlapping > support::cases(300));
    CHECK(overlapping < support::cases(2700));
}

TEST_CASE("interleaved slices of a huge volume are told apart at once") {
    const nd::view<float, 3> volume{nd::detail::no_storage(),
                                    layout::dense(nd::detail::shape_t::sizes(1'000'001, 1'000'000, 1'000'000))};
    const nd::extent<3> most{999'999, 999'999, 999'999};
    const auto even = volume.slice({0, 0, 0}, most).step({2, 2, 2});
    CHECK(!overlap(even, volume.slice({1, 0, 0}, most).step({2, 2, 2})));
    CHECK(!overlap(even, volume.slice({0, 0, 1}, most).step({1, 1, 2})));
    CHECK(overlap(even, volume.slice({1, 1, 1}, most).step({3, 3, 3})));
}

TEST_CASE("overlap sees through separate wrappers of one piece of memory") {
    const nd::array<int> whole{support::queue(), 4096}, other{support::queue(), 4096};
    CHECK(!overlap(whole, other));
    CHECK(overlap(whole, nd::view_of<int>(whole.buffer(), nd::extent{1})));

    boost::compute::buffer parent = whole.buffer();
    const auto part = nd::view_of<int>(parent.create_subbuffer(CL_MEM_READ_WRITE, 4096, 4096), nd::extent{1024});
    CHECK(overlap(part, whole.slice(2047, 2)));
    CHECK(!overlap(part, whole.slice(0, 1024)));

    std::vector<int> host(10);
    CHECK(overlap(nd::view_of(host), nd::view_of(std::span{host}.last(1))));
    CHECK(!overlap(nd::view_of(host).step(2), nd::view_of(std::span{host}.last(1))));
    CHECK(!overlap(nd::view_of(host), nd::view_of(host).slice(5, 0)));
}

} // namespace overlap_tests

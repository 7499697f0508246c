#include <ndsafe/runtime/memory/array.hpp>
#include <ndsafe/runtime/transfer/transfer.hpp>

#include "../support/device.hpp"
#include "../support/sequence.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace transfer_tests {

namespace nd = ndsafe;
using support::sequence;

template <class Host, class Device>
void upload(const nd::queue& q, const Host& from, const Device& to) {
    nd::detail::upload(q, *from.memory(), from.shape(), *to.memory(), to.shape(), sizeof(typename Host::value_type));
}

template <class Device, class Host>
void download(const nd::queue& q, const Device& from, const Host& to) {
    nd::detail::download(q, *from.memory(), from.shape(), *to.memory(), to.shape(), sizeof(typename Host::value_type));
}

/// Sends a transposed, flipped and stepped view of a `width` by `height` image there and back.
void check_round_trip(const nd::queue& q, int width, int height) {
    const auto arrange = [&](auto& pixels) {
        return nd::view_of(pixels, nd::extent{width, height}).step({2, 1}).flip(1).permute({1, 0});
    };
    const std::vector<int> original = sequence(width * height, 1);
    std::vector<int> packed{0}, expected_back(original.size());
    for (int x = 0; x < width; x += 2)
        for (int y = height - 1; y >= 0; --y) {
            const int position = x + y * width;
            packed.push_back(expected_back[static_cast<std::size_t>(position)] = position + 1);
        }
    packed.push_back(0);

    const nd::array<int> device{q, packed.size()};
    const auto inner = device.slice(1, packed.size() - 2);
    upload(q, arrange(original), inner);
    CHECK(device.to_vector() == packed);

    std::vector<int> back(original.size());
    download(q, inner, arrange(back));
    CHECK(back == expected_back);
}

TEST_CASE("strided host views cross in both directions" * doctest::test_suite("small")) {
    for (const bool is_cpu : {true, false})
        check_round_trip(support::queue_with_schedule(is_cpu), 7, 5);
}

TEST_CASE("transfers of many batches, on several threads, arrive whole") {
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        check_round_trip(q, 2001, 1503);

        std::vector<nd::uchar3> pixels(2'000'003);
        for (std::size_t k = 0; k < pixels.size(); ++k)
            pixels[k] = {static_cast<std::uint8_t>(k), static_cast<std::uint8_t>(k >> 8U),
                         static_cast<std::uint8_t>(k >> 16U)};
        CHECK(nd::array{q, pixels}.to_vector() == pixels);
    }
}

TEST_CASE("an element may be larger than a chunk") {
    std::vector<std::array<int, 300'000>> tables(2);
    tables[1].back() = 7;
    CHECK(nd::array{support::queue_with_schedule(false), tables}.to_vector() == tables);
}

TEST_CASE("memory from another context is refused") {
    const nd::array<int> foreign{support::queue_in_another_context(), 3};
    std::vector<int> host = sequence(3);
    CHECK_THROWS_WITH_AS(download(support::queue(), foreign, nd::view_of(host)),
                         doctest::Contains("another OpenCL context"), nd::argument_error);
    CHECK(host == sequence(3));
}

} // namespace transfer_tests

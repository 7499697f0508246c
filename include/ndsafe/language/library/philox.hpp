#pragma once

#include <ndsafe/core/struct.hpp>
#include <ndsafe/core/vec.hpp>
#include <ndsafe/language/module_lookup.hpp>

#include <cmath>
#include <cstdint>
#include <numbers>
#include <type_traits>

// clang-format off
NDSAFE_DETAIL_UNCHECKED_MODULE(ndsafe::random_numbers,
    /// Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (SC 2011). Each
    /// seed has 2^64 independent streams, such as one for each item, and a stream has 2^64 blocks of four numbers.
    struct philox {
        using result_type = std::uint32_t;

        philox() = default;

        /// Starts at the beginning of a block. The counter is the block and then the stream, and the key is the seed.
        template <class Seed, class Stream>
        constexpr philox(Seed seed, Stream stream, std::uint64_t block = 0)
            : seed_(std::uint64_t(seed)), stream_(std::uint64_t(stream)), block_(block), words_(), left_() {
            static_assert(std::is_integral_v<Seed> && std::is_integral_v<Stream>, "a seed and a stream are integers");
        }

        static constexpr result_type min() { return 0; }
        static constexpr result_type max() { return 0xffff'ffffU; }

        /// The next 32 bits.
        constexpr result_type operator()() {
            if (left_ == 0) {
                words_ = encrypted(seed_, stream_, block_);
                ++block_;
                left_ = 4;
            }
            --left_;
            const result_type next = words_.x;
            words_ = {words_.y, words_.z, words_.w, 0};
            return next;
        }

        /// A multiple of 2^-24 in [0, 1).
        constexpr float uniform() { return float((*this)() >> 8U) * 0x1p-24F; }

        /// A standard normal number, from two uniform ones by the method of Box and Muller.
        float normal() {
            const float radius = std::sqrt(-2 * std::log(1 - uniform()));
            return radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
        }

        // The state is public only so that arrays can hold it.
        std::uint64_t seed_, stream_, block_;
        ndsafe::uint4 words_;
        std::uint32_t left_;

    private:
        static constexpr ndsafe::uint4 encrypted(std::uint64_t seed, std::uint64_t stream, std::uint64_t block) {
            ndsafe::uint4 c{block, block >> 32U, stream, stream >> 32U};
            ndsafe::uint2 key{seed, seed >> 32U};
            for (int round = 0; round < 10; ++round) {
                const std::uint64_t first = std::uint64_t{0xD2511F53} * c.x, second = std::uint64_t{0xCD9E8D57} * c.z;
                c = {result_type(second >> 32U) ^ c.y ^ key.x, second, result_type(first >> 32U) ^ c.w ^ key.y, first};
                key += ndsafe::uint2{0x9E3779B9U, 0xBB67AE85U};
            }
            return c;
        }
    };
    NDSAFE_STRUCT(philox, seed_, stream_, block_, words_, left_)
)
// clang-format on

namespace ndsafe {
using random_numbers::philox;
} // namespace ndsafe

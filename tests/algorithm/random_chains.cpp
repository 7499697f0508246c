#include <ndsafe.hpp>

#include "support/guarded_view.hpp"
#include "support/resize_oracle.hpp"
#include "support/sequences.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <numeric>
#include <string>
#include <vector>

namespace random_chains_tests {

namespace nd = ndsafe;
using ints = std::vector<int>;

/// A random chain of algorithms over random views, and beside it the same computed on the host.
template <int Rank>
class chain {
public:
    explicit chain(support::random_source& random) : random_{random} {}

    void extend() {
        const auto step = random_.one_of(
            {&chain::add_view, &chain::scale, &chain::fold_in, &chain::narrow, &chain::shuffle, &chain::resize});
        (this->*step)();
    }

    void finish() {
        INFO(story_, "\n", q_.limits());
        const auto sink = random_.one_of({&chain::copy_out, &chain::copy_to_host, &chain::overwrite_input,
                                          &chain::reduce_whole, &chain::reduce_tiles, &chain::scatter_out});
        (this->*sink)();
        for (const auto& guarded : views_)
            REQUIRE(guarded.matches_model());
    }

private:
    using guarded_view = support::guarded_view<int, Rank>;
    using position = std::conditional_t<Rank == 1, int, nd::vec<int, std::max(Rank, 2)>>;

    nd::extent<Rank> new_extent() {
        return support::random_extent<Rank>(random_, 1, Rank == 1 ? 5000 : Rank == 2 ? 90 : 20);
    }

    guarded_view& new_view(const nd::extent<Rank>& extent) {
        return views_.emplace_back(q_, random_, extent, [&] { return static_cast<int>(random_.between(-99, 99)); });
    }

    /// Random positions within `within`, and their numbers with x fastest.
    nd::array<position, Rank> new_positions(const nd::extent<Rank>& extent, const nd::extent<Rank>& within,
                                            ints& numbers) {
        numbers =
            support::tabulate<int>(extent.size(), [&](nd::index_t) { return random_.between(0, within.size() - 1); });
        const auto position_of = [&](nd::index_t k) {
            const nd::index_t number = numbers.begin()[k], row = number / within.x();
            if constexpr (Rank == 1) return number;
            if constexpr (Rank == 2) return position{number % within.x(), row};
            if constexpr (Rank == 3) return position{number % within.x(), row % within.y(), row / within.y()};
        };
        return {q_, extent, support::tabulate<position>(extent.size(), position_of)};
    }

    template <class Change>
    void become(const char* name, const nd::expression<int, Rank>& next, Change change) {
        story_ += nd::detail::text(name, " ", nd::detail::extent_text(next.parts()[0]), "; ");
        lazy_ = next;
        model_ =
            support::tabulate<int>(next.size(), [&](nd::index_t k) { return change(static_cast<std::size_t>(k)); });
    }

    void add_view() {
        const guarded_view& other = new_view(lazy_.extent());
        const ints addends = other.elements();
        become("add", other.view + lazy_, [&](std::size_t k) { return addends[k] + model_[k]; });
    }

    void scale() {
        const auto factor = static_cast<int>(random_.between(-3, 3));
        become("scale", lazy_ * factor, [&](std::size_t k) { return model_[k] * factor; });
    }

    void fold_in() {
        constexpr auto hash = NDSAFE_LAMBDA([](int x) { return (x * 7 + 3) % 251; });
        become("map", nd::map(hash, lazy_), [&](std::size_t k) { return hash(model_[k]); });
    }

    void narrow() {
        become("cast", nd::cast<int>(nd::cast<std::int8_t>(lazy_)),
               [&](std::size_t k) { return std::clamp(model_[k], -128, 127); });
    }

    void shuffle() {
        ints numbers;
        const auto gathered = nd::gather(lazy_, new_positions(new_extent(), lazy_.extent(), numbers));
        become("gather", gathered, [&](std::size_t k) { return model_.begin()[numbers[k]]; });
    }

    void resize() {
        const nd::extent<Rank> extent = new_extent();
        const auto resized =
            support::resized({model_.begin(), model_.end()}, 1, lazy_.extent().axes(), extent.axes(), "nearest");
        become("resize", nd::interpolate(lazy_, extent, nd::nearest), [&](std::size_t k) { return resized[k]; });
    }

    void copy_out() {
        guarded_view& destination = new_view(lazy_.extent());
        nd::copy(q_, lazy_, destination.view);
        destination.expect(model_);
    }

    void copy_to_host() {
        ints host(model_.size());
        nd::copy(q_, lazy_, host);
        REQUIRE(host == model_);
    }

    void overwrite_input() {
        guarded_view& input = views_.back();
        if (input.view.extent() != lazy_.extent()) return copy_out();
        nd::copy(q_, lazy_, input.view);
        input.expect(model_);
    }

    void reduce_whole() {
        REQUIRE(nd::reduce(q_, lazy_) == std::accumulate(model_.begin(), model_.end(), nd::index_t{0}));
    }

    void reduce_tiles() {
        const nd::detail::shape_t size = lazy_.extent().axes(),
                                  tile = support::random_extent<Rank>(random_, 1, 12).axes();
        const auto tiles = [&] {
            if constexpr (Rank == 1) return nd::tiles{tile[0]};
            if constexpr (Rank == 2) return nd::tiles{tile[0], tile[1]};
            if constexpr (Rank == 3) return nd::tiles{tile[0], tile[1], tile[2]};
        };
        const auto maxima = nd::reduce(q_, lazy_, nd::maximum, tiles());
        const nd::detail::shape_t count = maxima.extent().axes();
        ints expected(static_cast<std::size_t>(maxima.size()), INT32_MIN);
        for (nd::index_t k = 0; k < size.product(); ++k) {
            const nd::index_t x = k % size[0] / tile[0], y = k / size[0] % size[1] / tile[1],
                              z = k / size[0] / size[1] / tile[2];
            int& greatest = expected.at(static_cast<std::size_t>(x + count[0] * (y + count[1] * z)));
            greatest = std::max(greatest, model_.begin()[k]);
        }
        REQUIRE(maxima.to_vector() == expected);
    }

    void scatter_out() {
        guarded_view& destination = new_view(new_extent());
        ints numbers, sums = destination.elements();
        nd::scatter(q_, lazy_, new_positions(lazy_.extent(), destination.view.extent(), numbers), destination.view,
                    nd::sum);
        for (std::size_t k = 0; k < model_.size(); ++k)
            sums.begin()[numbers[k]] += model_[k];
        destination.expect(sums);
    }

    support::random_source& random_;
    nd::queue q_ = support::random_device(random_);
    std::deque<guarded_view> views_;
    nd::expression<int, Rank> lazy_ = nd::cast<int>(new_view(new_extent()).view);
    ints model_ = views_.front().elements();
    std::string story_;
};

template <int Rank>
void check_chain(support::random_source& random) {
    chain<Rank> steps{random};
    for (auto remaining = random.between(1, 4); remaining > 0; --remaining)
        steps.extend();
    steps.finish();
}

TEST_CASE("random chains of algorithms over random views agree with the host") {
    support::random_source random;
    for (auto remaining = support::cases(4); remaining > 0; --remaining) {
        check_chain<1>(random);
        check_chain<2>(random);
        check_chain<3>(random);
    }
}

} // namespace random_chains_tests

// Random programs of several statements over views that alias one another, at every rank, against the host.

#include <ndsafe.hpp>
#include <support/guarded_view.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace random_programs {

namespace nd = ndsafe;
using nd::index_t;
using nd::detail::shape_t;
using nd::detail::text;
using number = std::int64_t;

/// Numbers on the host, x fastest. An axis of length 1 answers for any position.
struct table {
    shape_t extent;
    std::vector<number> values = std::vector<number>(static_cast<std::size_t>(extent.product()));

    number& operator[](const shape_t& at) {
        index_t place = 0;
        for (int axis = nd::detail::max_rank - 1; axis >= 0; --axis)
            place = place * extent[axis] + (extent[axis] == 1 ? 0 : at[axis]);
        return values[static_cast<std::size_t>(place)];
    }
};

table combined(table a, table b, number (*operation)(number, number)) {
    shape_t extent = a.extent;
    for (int axis = 0; axis < nd::detail::max_rank; ++axis)
        extent[axis] = std::max(extent[axis], b.extent[axis]);
    table result{extent};
    nd::detail::for_each_position(extent, [&](const shape_t& at) { result[at] = operation(a[at], b[at]); });
    return result;
}

/// The sums or maxima along the axes that `kept` has length 1 in.
table reduced(table a, const shape_t& kept, bool is_sum) {
    table result{kept};
    std::ranges::fill(result.values, is_sum ? 0 : INT64_MIN);
    nd::detail::for_each_position(
        a.extent, [&](const shape_t& at) { result[at] = is_sum ? result[at] + a[at] : std::max(result[at], a[at]); });
    return result;
}

template <int Rank>
class program {
public:
    explicit program(support::random_source& random) : random_{random} {
        const index_t size = random.one_of({40, 600, 5000});
        for (int axis = Rank - 1; axis >= 0; --axis)
            extent_[axis] =
                axis == 0 ? std::max<index_t>(size / extent_.product(), 2) : random.between(1, 16 / Rank + 1);
        for (int k = 0; k < 3; ++k) {
            arrays_.emplace_back(q_, random, as_extent(extent_), [&] { return random.between(-99, 99); });
            models_.push_back({extent_, arrays_.back().elements()});
        }
    }

    void check() {
        const nd::assignment first = any_assignment(), second = any_assignment();
        if (random_.one_in(2)) {
            const nd::assignment third = any_assignment();
            nd::run(q_, first, second, third, any_assignment());
        } else {
            const term summed = small(any_term(1));
            const number sum = reduced(summed.on_host(), shape_t::all(1), true).values[0];
            const nd::assignment third = any_assignment();
            const term last = any_term(1);
            const auto [found_sum, found_maximum] =
                nd::run(q_, first, second, nd::reduce(summed.lazy), third, nd::reduce(last.lazy, nd::maximum));
            INFO(story_, "the sum of ", summed.name, " before the last, and then the maximum of ", last.name);
            CHECK(found_sum == sum);
            CHECK(found_maximum == std::ranges::max(last.on_host().values));
        }
        INFO(as_extent(extent_), ": ", story_, "\n", q_.limits());
        for (std::size_t k = 0; k < arrays_.size(); ++k) {
            arrays_[k].expect(models_[k].values);
            REQUIRE(arrays_[k].matches_model());
        }
    }

private:
    /// An expression, and what it gives when the models are as they are then.
    struct term {
        nd::expression<number, Rank> lazy;
        std::function<table()> on_host;
        std::string name;
    };

    /// One of the arrays, or a thin slice of it, perhaps flipped.
    struct alias {
        std::size_t array;
        shape_t origin, extent;
        int flipped = -1;

        shape_t place_of(shape_t at) const {
            if (flipped >= 0) at[flipped] = extent[flipped] - 1 - at[flipped];
            for (int axis = 0; axis < Rank; ++axis)
                at[axis] += origin[axis];
            return at;
        }
    };

    static nd::extent<Rank> as_extent(const shape_t& sizes) { return nd::extent<Rank>::from_axes(sizes); }

    /// `extent` with length 1 along some axes: most often just x.
    shape_t thinned(shape_t extent) {
        const bool is_row = random_.one_in(2);
        for (int axis = 0; axis < Rank; ++axis)
            if (is_row ? axis == 0 : random_.one_in(2)) extent[axis] = 1;
        return extent;
    }

    alias any_alias(const shape_t& extent) {
        alias made{static_cast<std::size_t>(random_.between(0, 2)), {}, extent};
        for (int axis = 0; axis < Rank; ++axis)
            made.origin[axis] = random_.between(0, extent_[axis] - extent[axis]);
        if (random_.one_in(6)) made.flipped = static_cast<int>(random_.between(0, Rank - 1));
        return made;
    }

    nd::view<number, Rank> view_of(const alias& part) const {
        const auto slice =
            arrays_[part.array].view.slice(nd::index<Rank>::from_axes(part.origin), as_extent(part.extent));
        return part.flipped < 0 ? slice : slice.flip(part.flipped);
    }

    static std::string name_of(const alias& part) {
        return text("a", part.array, "[", nd::detail::join(part.extent, Rank, "x"), " from ",
                    nd::detail::join(part.origin, Rank, ","),
                    part.flipped < 0 ? "]" : text(", flip ", part.flipped, "]"));
    }

    term any_leaf() {
        const alias part = any_alias(random_.one_in(6) ? thinned(extent_) : extent_);
        const auto on_host = [this, part] {
            table seen{part.extent};
            nd::detail::for_each_position(
                part.extent, [&](const shape_t& at) { seen[at] = models_[part.array][part.place_of(at)]; });
            return seen;
        };
        return {nd::cast<number>(view_of(part)), on_host, name_of(part)};
    }

    static term joined(const char* name, const nd::expression<number, Rank>& lazy, const term& a, const term& b,
                       number (*operation)(number, number)) {
        return {lazy, [=] { return combined(a.on_host(), b.on_host(), operation); },
                text(name, "(", a.name, ", ", b.name, ")")};
    }

    /// The same within 100 of zero, so that nothing overflows.
    static term small(const term& a) {
        term made = joined("", a.lazy % 101, a, a, [](number x, number) { return x % 101; });
        made.name = text("small(", a.name, ")");
        return made;
    }

    term any_reduction(const term& given) {
        const bool is_sum = random_.one_in(2);
        const term a = is_sum ? small(given) : given;
        const shape_t whole = a.lazy.extent().axes(), kept = thinned(whole);
        const nd::tiles tile{as_extent(nd::detail::count_groups(whole, kept))};
        return {is_sum ? nd::reduce(a.lazy, nd::sum, tile) : nd::reduce(a.lazy, nd::maximum, tile),
                [=] { return reduced(a.on_host(), kept, is_sum); },
                text(is_sum ? "sum" : "max", " to ", nd::detail::join(kept, Rank, "x"), "(", a.name, ")")};
    }

    term new_term(int depth) {
        const term a = any_term(depth - 1);
        if (random_.one_in(5)) return any_reduction(a);
        const term b = random_.one_in(5) ? any_reduction(a) : any_term(depth - 1);
        switch (random_.between(0, 3)) {
        case 0: return joined("-", a.lazy - b.lazy, a, b, [](number x, number y) { return x - y; });
        case 1: return joined("min", nd::min(a.lazy, b.lazy), a, b, [](number x, number y) { return std::min(x, y); });
        case 2:
            return joined("quotient", nd::where(b.lazy != 0, a.lazy / b.lazy, 7), a, b,
                          [](number x, number y) { return y != 0 ? x / y : 7; });
        default:
            return joined("+ the greatest of", a.lazy + nd::reduce(b.lazy, nd::maximum), a,
                          {b.lazy, [=] { return reduced(b.on_host(), shape_t::all(1), false); }, b.name},
                          [](number x, number y) { return x + y; });
        }
    }

    /// It may be one that an earlier statement has used.
    term any_term(int depth) {
        if (depth == 0 || random_.one_in(4)) return any_leaf();
        if (!shallow_.empty() && random_.one_in(4)) return shallow_[random_.bits() % shallow_.size()];
        return depth == 1 ? shallow_.emplace_back(new_term(depth)) : new_term(depth);
    }

    /// Makes it happen to the models at once.
    nd::assignment any_assignment() {
        const term source = any_term(random_.one_of({1, 1, 2}));
        const alias target = any_alias(source.lazy.extent().axes());
        table values = source.on_host();
        nd::detail::for_each_position(
            target.extent, [&](const shape_t& at) { models_[target.array][target.place_of(at)] = values[at]; });
        story_ += text(name_of(target), " = ", source.name, "; ");
        return nd::assign(view_of(target), source.lazy);
    }

    support::random_source& random_;
    nd::queue q_ = support::random_device(random_);
    shape_t extent_ = shape_t::all(1);
    std::deque<support::guarded_view<number, Rank>> arrays_;
    std::vector<table> models_;
    std::deque<term> shallow_;
    std::string story_;
};

TEST_CASE("random programs give what their statements give one by one on the host") {
    support::random_source random;
    for (auto remaining = support::cases(1); remaining > 0; --remaining)
        [&]<int... Rank>(std::integer_sequence<int, Rank...>) {
            (program<Rank>{random}.check(), ...);
        }(std::integer_sequence<int, 1, 2, 3, 4, 5, 6>{});
}

} // namespace random_programs

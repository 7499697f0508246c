// Histograms, and scatters into few elements, over random views, against the host.

#include "coverage.hpp"
#include "views.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace differential {
namespace {

class random_bins {
public:
    /// Leans towards the rarer variants until they have been `reached`.
    random_bins(random_source& random, const coverage& reached) : random_{random}, reached_{reached} {}

    const nd::queue& queue() const { return q_; }

    void compare() {
        using enum arrangement;
        const bool is_dense = aims_at("of aligned lanes"), is_slice = aims_at("of unaligned lanes");
        const bool wants_scatter = aims_at("with spills") || aims_at("with a held bin") || random_.one_in(3);
        const bool scatters = wants_scatter && !is_slice && q_.limits().local_memory > 256;
        const bool has_bytes = !scatters && (is_slice || random_.one_in(2));
        extent_ = any_extent(random_, 3, random_.one_of({random_.between(1100, 5000), random_.between(5000, 200'000)}));
        const arrangement how = is_dense ? dense : is_slice ? slice : any_arrangement(random_);
        if (scatters) return random_.one_in(2) ? compare_scatter<int>(how) : compare_scatter<std::int64_t>(how);
        has_bytes ? compare_histogram<std::uint8_t>(how) : compare_histogram<float>(how);
    }

private:
    bool aims_at(const char* trait) const {
        return reached_.lacks(text(is_cpu_ ? "bins in blocks " : "bins in strips ", trait));
    }

    nd::queue choose_queue() const {
        nd::device_limits limits = fresh_queue(random_).limits();
        limits.is_cpu = is_cpu_;
        if (aims_at("with a cache") || random_.one_in(8)) limits.local_memory = 64;
        if (aims_at("with windows") && !aims_at("with a cache")) limits.local_memory = 256;
        if (aims_at("of one work-item")) limits.max_group_size = 1;
        return support::queue().restricted_to(limits);
    }

    template <class T>
    modelled_view any_view(arrangement how) const {
        modelled_view view{q_, random_, {"elements", "", &nd::detail::type_of<T>}, 3, extent_, how};
        view.fill(q_, random_);
        if (how == arrangement::any && random_.one_in(3)) view.stretch(random_);
        return view;
    }

    /// The bins are whole numbers wide, so every element lies on an edge or at least 1 from it.
    template <class T>
    void compare_histogram(arrangement how) const {
        const modelled_view source = any_view<T>(how);
        const index_t width = random_.between(1, 3), bins = random_.between(1, 130), low = random_.between(-20, 40);
        const index_t high = low + bins * width;
        INFO(nd::detail::join(extent_, 3, "x"), " ", source.description(), " of ", sizeof(T), " bytes in ", bins,
             " bins from ", low, " to ", high, "\n", q_.limits());
        std::vector<std::int64_t> expected(static_cast<std::size_t>(bins));
        nd::detail::for_each_position(extent_, [&](const shape_t& at) {
            if (const index_t x = source.get(at); x >= low && x <= high)
                ++expected.data()[std::min((x - low) / width, bins - 1)];
        });
        const auto found =
            nd::histogram(q_, source.typed<T, 3>(), bins, static_cast<double>(low), static_cast<double>(high));
        CHECK(found.to_vector() == expected);
    }

    template <class T>
    void compare_scatter(arrangement how) const {
        const modelled_view values = any_view<T>(how);
        const modelled_view indices = any_view<std::uint8_t>(random_.one_in(4) ? any_arrangement(random_) : how);
        INFO(nd::detail::join(extent_, 3, "x"), " ", values.description(), "; ", indices.description(), "\n",
             q_.limits());
        std::vector<T> found(value_count, -1000), expected = found;
        nd::detail::for_each_position(
            extent_, [&](const shape_t& at) { expected[indices.get(at)] += static_cast<T>(values.get(at)); });
        nd::scatter(q_, values.typed<T, 3>(), indices.typed<std::uint8_t, 3>(), found, nd::sum);
        CHECK(found == expected);
    }

    random_source& random_;
    const coverage& reached_;
    const bool is_cpu_ = random_.one_in(3);
    const nd::queue q_ = choose_queue();
    shape_t extent_;
};

/// Without billions of elements, only such arithmetic on a position needs 64 bits.
void count_far_positions(coverage& reached) {
    const nd::queue& q = support::queue_with_schedule(false);
    const int shift = INT32_MAX;
    const auto far =
        NDSAFE_CLOSURE((shift), (nd::index<1> i) { return static_cast<std::uint8_t>((i.x() + shift) / 3); });
    std::vector<std::int64_t> expected(256);
    for (index_t k = 0; k < 5000; ++k)
        ++expected[far(k)];
    CHECK(nd::histogram(q, nd::generate(nd::extent{5000}, far), 256, 0, 256).to_vector() == expected);
    reached.note(traits_on(q, true));
}

TEST_CASE("every variant of a kernel of bins gives what the host gives") {
    random_source random;
    coverage reached;
    reached.expect(nd::detail::codegen::bin_schedule);
    count_far_positions(reached);
    reached.pursue("histograms and scatters", support::cases(12), 40, [&] {
        random_bins bins{random, reached};
        bins.compare();
        return bins.queue();
    });
}

} // namespace
} // namespace differential

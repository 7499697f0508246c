// Random resizes between random views, by the kernels that read tables, against the textbook definitions.

#include "coverage.hpp"
#include "views.hpp"

#include <support/resize_oracle.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace differential {
namespace {

using nd::detail::codegen::traits;

/// An element type, and how to get at its lanes as doubles.
struct pixel_type {
    const type* of;
    index_t lanes;
    double lowest, highest; // that a lane can hold
    bool is_integer;
    double (*read)(const std::uint8_t*);
    void (*write)(std::uint8_t*, double);

    index_t lane_bytes() const { return of->size / lanes; }
    /// The greatest of the values that are tried.
    double top() const { return is_integer ? highest : 1; }
};

template <class Lane, int Lanes>
pixel_type pixel_type_of() {
    using limits = std::numeric_limits<Lane>;
    return {&nd::detail::type_of<std::array<Lane, std::size_t{Lanes}>>,
            Lanes,
            static_cast<double>(limits::lowest()),
            static_cast<double>(limits::max()),
            limits::is_integer,
            [](const std::uint8_t* bytes) {
                Lane lane{};
                std::memcpy(&lane, bytes, sizeof lane);
                return static_cast<double>(lane);
            },
            [](std::uint8_t* bytes, double value) {
                const auto lane = static_cast<Lane>(value);
                std::memcpy(bytes, &lane, sizeof lane);
            }};
}

/// The pixels of an image, and the sums that a resize in two passes would keep of them.
struct image_type {
    pixel_type pixel, sums;
};

template <class Lane, int Lanes, class Real = float>
image_type image_type_of() {
    return {pixel_type_of<Lane, Lanes>(), pixel_type_of<Real, Lanes>()};
}

image_type any_image_type(random_source& random) {
    return random.one_of({image_type_of<std::uint8_t, 1>(), image_type_of<std::uint8_t, 3>(),
                          image_type_of<std::uint8_t, 4>(), image_type_of<std::uint8_t, 4>(),
                          image_type_of<std::int8_t, 1>(), image_type_of<std::int16_t, 1>(),
                          image_type_of<std::uint16_t, 2>(), image_type_of<std::int32_t, 1, double>(),
                          image_type_of<float, 1>(), image_type_of<float, 4>(), image_type_of<float, 8>(),
                          image_type_of<double, 2, double>(), image_type_of<double, 3, double>()});
}

/// A random view, and all the bytes of its array. Those outside the view are canaries.
class image {
public:
    image() = default;
    image(const nd::queue& q, random_source& random, const pixel_type& of, const shape_t& extent, arrangement how)
        : pixel{of}, view{q, random, {"pixels", "", of.of}, 3, extent, how} {}

    pixel_type pixel{};
    modelled_view view;

    /// Gives the view these lanes, x fastest, or random bytes if there are none.
    void fill(const nd::queue& q, random_source& random, const std::vector<double>& lanes = {}) {
        bytes_.resize(static_cast<std::size_t>(whole().size()));
        const auto canary = static_cast<std::uint8_t>(random.bits());
        for (std::size_t k = 0; k < bytes_.size(); ++k)
            bytes_[k] = static_cast<std::uint8_t>(canary + 37 * k);
        auto next = lanes.begin();
        if (!lanes.empty()) for_each_lane([&](index_t at) { pixel.write(bytes_.data() + at, *next++); });
        nd::copy(q, bytes_, whole());
    }

    /// The lanes that the device has now. Checks that it has left the canaries alone.
    std::vector<double> read_back(const nd::queue& q) {
        std::vector<std::uint8_t> found(bytes_.size());
        nd::copy(q, whole(), found);
        std::vector<double> lanes;
        for_each_lane([&](index_t at) {
            lanes.push_back(pixel.read(found.data() + at));
            std::copy_n(found.data() + at, pixel.lane_bytes(), bytes_.data() + at);
        });
        const bool has_canaries = found == bytes_;
        CHECK(has_canaries);
        return lanes;
    }

private:
    nd::view<std::uint8_t, 1> whole() const {
        const auto memory = view.operand().memory;
        return {memory, nd::detail::layout::dense(shape_t::sizes(memory->bytes))};
    }

    template <class Visit>
    void for_each_lane(Visit visit) const {
        for_each_position({}, view.shape.extent, [&](const shape_t& at) {
            for (index_t lane = 0; lane < pixel.lanes; ++lane)
                visit(view.shape.offset_of(at) * pixel.of->size + lane * pixel.lane_bytes());
        });
    }

    std::vector<std::uint8_t> bytes_;
};

class random_resize {
public:
    explicit random_resize(random_source& random) : q{fresh_queue(random)}, random_{random} {
        method_ = random.one_of(
            {nd::nearest, nd::linear, nd::cubic, nd::area, nd::antialiased_linear, nd::antialiased_cubic, nd::lanczos});
        aligns_corners_ = (method_ == nd::linear || method_ == nd::cubic) && random.one_in(4);
        type_ = any_image_type(random);
        // The first of two passes writes sums, and the second reads them.
        const index_t pass = method_ == nd::nearest ? 0 : random.one_of({0, 0, 0, 0, 1, 2});
        if (method_ != nd::nearest && type_.pixel.lanes % 2 == 0 && random.one_in(2)) alpha_ = {pass != 2, pass != 1};

        const bool is_large = random.one_in(50);
        is_large ? choose_large_extents() : choose_extents();
        source_ = {q, random, pass == 2 ? type_.sums : type_.pixel, from_, any_arrangement(random)};
        destination_ = {q, random, pass == 1 ? type_.sums : type_.pixel, to_,
                        is_large ? arrangement::slice : any_arrangement(random)};
    }

    const nd::queue q;

    /// The traits of the variant that would run, which are none if no kernel suits.
    std::vector<std::string> plan() const {
        using namespace nd::detail;
        const operand source = source_.view.operand(), destination = destination_.view.operand();
        const auto format = tabled_format(source, destination, request(), q.limits());
        if (!format) return {};
        const resize_policy policy = resize_policy_for(
            {.is_cpu = q.limits().is_cpu, .compute_capability = q.stream().features.compute_capability});
        const auto planned = plan_resize(describe_resize(source, destination, *format, request(), policy), q.limits());
        std::vector<std::string> names;
        for (const auto& [name, holds] : planned ? traits_of(planned->variant) : traits{})
            if (holds) names.emplace_back(name);
        return names;
    }

    void compare() {
        INFO(std::string{method_.name}, " from ", nd::detail::join(from_, 3, "x"), " of ",
             nd::detail::name_of(*source_.pixel.of), " to ", nd::detail::join(to_, 3, "x"), " of ",
             nd::detail::name_of(*destination_.pixel.of), ", corners ", aligns_corners_, ", alpha ", alpha_.multiplies,
             " ", alpha_.divides, "\n", source_.view.description(), "\nto ", destination_.view.description(), "\n",
             q.limits());
        std::vector<double> lanes = random_lanes();
        source_.fill(q, random_, lanes);
        destination_.fill(q, random_);
        // A driver may allow a kernel smaller groups than any plan has.
        if (nd::detail::tabled_resize passes{q};
            passes.add_pass(source_.view.operand(), destination_.view.operand(), request()))
            passes.enqueue();
        else
            return;

        if (alpha_.multiplies) multiply_by_alpha(lanes);
        const std::vector<double> means =
            support::resized(std::move(lanes), type_.pixel.lanes, from_, to_, method_.name, aligns_corners_);
        CHECK(wrong_lanes(destination_.read_back(q), means) == 0);
    }

private:
    nd::detail::resize_request request() const { return {from_, to_, method_, aligns_corners_, alpha_}; }

    void choose_extents() {
        const bool is_volume = random_.one_in(3);
        const shape_t most = is_volume ? shape_t::sizes(90, 30, 20) : shape_t::sizes(700, 90);
        for (int axis = 0; axis < 3; ++axis) {
            const index_t longer = random_.between(std::min<index_t>(4, most[axis]), most[axis]);
            const index_t shorter = random_.one_of({random_.between(1, longer), (longer + 3) / 4, (longer + 9) / 10});
            from_[axis] = random_.one_in(4) && axis == 0 ? 4 * shorter : longer;
            to_[axis] = shorter;
            if (random_.one_in(3)) std::swap(from_[axis], to_[axis]);
        }
    }

    /// Just enough for the stores to bypass the cache.
    void choose_large_extents() {
        const index_t bytes = type_.pixel.of->size;
        to_[0] = nd::detail::tuning::streamed_row_bytes / bytes + random_.between(1, 99);
        to_[1] = nd::detail::tuning::streamed_bytes / (to_[0] * bytes) + 1;
        from_ = shape_t::sizes(random_.between(20, 200), random_.between(20, 200), 1);
    }

    /// Values that the source holds exactly. Half of the images that have alpha are mostly opaque.
    std::vector<double> random_lanes() {
        const pixel_type& pixel = type_.pixel;
        const index_t opaque_period = random_.one_of({2, 2000});
        std::vector<double> lanes(static_cast<std::size_t>(from_.product() * pixel.lanes));
        for (index_t k = 0; double& lane : lanes) {
            const bool is_alpha = alpha_.any() && ++k % pixel.lanes == 0;
            lane = random_.real(pixel.is_integer ? pixel.lowest : 0, pixel.top());
            if (is_alpha) lane = random_.one_in(opaque_period) ? random_.one_of({0.0, lane}) : pixel.top();
        }
        if (alpha_.divides && !alpha_.multiplies) multiply_by_alpha(lanes);
        for (double& lane : lanes) {
            std::uint8_t held[sizeof(double)];
            source_.pixel.write(held, lane);
            lane = source_.pixel.read(held);
        }
        return lanes;
    }

    void multiply_by_alpha(std::vector<double>& lanes) const {
        const index_t last = type_.pixel.lanes - 1;
        for (index_t k = 0; k < std::ssize(lanes); ++k)
            if ((k & last) != last) lanes.data()[k] *= lanes.data()[k | last];
    }

    /// Integers must be the exact mean, rounded and saturated, give or take the error of the type that they are summed
    /// in. That counts for more where it is divided by a small alpha.
    index_t wrong_lanes(const std::vector<double>& found, const std::vector<double>& means) const {
        const pixel_type& stored = destination_.pixel;
        const double top = type_.pixel.top(), error = top * (type_.sums.lane_bytes() == 8 ? 1e-12 : 2e-6);
        const index_t last = stored.lanes - 1;
        index_t wrong = 0;
        for (index_t k = 0; k < std::ssize(found); ++k) {
            const bool is_colour = alpha_.any() && (k & last) != last;
            double exact = means.data()[k], tolerance = is_colour ? top * error : error;
            if (is_colour && alpha_.divides) {
                const double alpha = means.data()[k | last];
                const bool is_transparent = found.data()[k | last] <= 0;
                exact = is_transparent || alpha <= 0 ? 0 : exact / alpha;
                tolerance = is_transparent ? 0 : error * (top + std::abs(exact)) / std::max(alpha, error);
            }
            const double distance = std::abs(found.data()[k] - std::clamp(exact, stored.lowest, stored.highest));
            wrong += distance <= tolerance + (stored.is_integer ? 0.5 : 0) ? 0 : 1;
        }
        return wrong;
    }

    random_source& random_;
    nd::interpolation method_ = nd::linear;
    bool aligns_corners_ = false;
    nd::detail::alpha_steps alpha_;
    image_type type_{};
    shape_t from_ = shape_t::all(1), to_ = from_;
    image source_, destination_;
};

/// Those of the resize schedule's traits that this device can have.
traits reachable_traits() {
    traits all = nd::detail::codegen::resize_schedule.all_traits();
    all.erase_if([](const auto& trait) {
        const std::string_view name = trait.name;
        return (name.ends_with("in PTX") && support::queue().stream().features.compute_capability < 8) ||
               (name.ends_with("in doubles") && !support::queue().limits().fp64);
    });
    return all;
}

/// Each kernel takes a while to build, so this picks, of many resizes, the one with most traits that are still lacking.
std::unique_ptr<random_resize> most_novel_resize(random_source& random, const coverage& reached) {
    std::unique_ptr<random_resize> best;
    index_t most = -1;
    for (int draws = 0; best == nullptr || (draws < 300 && !reached.is_complete()); ++draws) {
        auto resize = std::make_unique<random_resize>(random);
        const std::vector<std::string> names = resize->plan();
        const index_t novelty =
            std::count_if(names.begin(), names.end(), [&](const std::string& name) { return reached.lacks(name); });
        if (names.empty() || novelty <= most) continue;
        most = novelty;
        best = std::move(resize);
    }
    return best;
}

TEST_CASE("every variant of a resize gives what the definitions give") {
    random_source random;
    coverage reached;
    reached.expect({.lower = nullptr, .place = nullptr, .all_traits = reachable_traits});
    const index_t wanted = support::cases(12);
    index_t runs = 0;
    for (; (runs < wanted || !reached.is_complete()) && runs < 50 + wanted; ++runs) {
        const std::unique_ptr<random_resize> resize = most_novel_resize(random, reached);
        resize->compare();
        reached.note(traits_on(resize->q, true));
    }
    std::printf("%lld resizes, with these variants:\n", static_cast<long long>(runs));
    reached.report();
}

} // namespace
} // namespace differential

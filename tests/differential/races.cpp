// Random kernels, about half of which race, against an oracle that logs every access on the host. Each kernel is
// launched over several ranges, arguments and data, so that whatever the library remembers is put to the test too.

#include "coverage.hpp"
#include "race_writer.hpp"

#include <support/errors.hpp>

#include <doctest/doctest.h>

#include <numeric>
#include <optional>

namespace differential::racing {
namespace {

namespace nd = ndsafe;
using nd::detail::contains;

template <class Unit>
using kernel_of =
    nd::lambda<void(Unit, nd::inout<int>, nd::inout<record, 2>, nd::out<int>, nd::in<int>, index_t, index_t)>;

struct setting {
    index_t width = 1, height = 1, n = 1, m = 0;
    std::vector<int> data = std::vector<int>(data_size);
};

class random_kernel {
public:
    explicit random_kernel(support::random_source& random)
        : random_{random}, has_groups_{random.one_in(2)}, only_scatters_{random.one_in(4)},
          body_{has_groups_ ? writer{random}.group_body(only_scatters_) : writer{random}.item_body(only_scatters_)} {
        const std::string views = ", auto both, auto plane, auto written, auto data, auto n, auto m) {\n";
        source = has_groups_ ? text("[](auto g", views, "nd::shared<int, ", tile_size, "> tile;\n",
                                    "const auto group = g.y() * 12 + g.x();\n", body_.code, "}")
                             : text("[](auto i", views, "const auto x = i.x(), y = i.y(), id = y * i.extent(0) + x;\n",
                                    body_.code, "}");
        try {
            if (has_groups_) for_groups_.emplace(source);
            if (!has_groups_) for_items_.emplace(source);
        } catch (const nd::source_error& refusal) {
            REQUIRE(contains(refusal.what(), "every item writes the same element"));
        }
    }

    std::string source;

    bool is_accepted() const { return for_groups_ || for_items_; }

    /// Changes some of the setting. The data is a permutation, or nearly one.
    void vary(setting& given) const {
        if (given.width == 1 || random_.one_in(3)) {
            given.width = only_scatters_ ? random_.between(60, 90) : random_.between(1, 24);
            given.height = only_scatters_ ? 40 : random_.between(1, 7);
        }
        if (random_.one_in(2)) given.n = random_.one_of<index_t>({1, 2, 3, 4, 8, 16, 24, given.width});
        if (random_.one_in(2)) given.m = random_.between(-3, 9);
        std::iota(given.data.begin(), given.data.end(), 0);
        for (std::size_t k = 1; k < data_size; ++k)
            std::swap(given.data[k], given.data[random_.bits() % (k + 1)]);
        if (random_.one_in(2)) given.data[random_.bits() % 8] = given.data[random_.bits() % 32];
    }

    /// Nothing if the kernel would fault in another way.
    std::optional<machine> run_on_host(const setting& given) const {
        machine m;
        m.names = {{"n", given.n}, {"m", given.m}, {"width", given.width}, {"height", given.height}};
        m.memory["data"].assign(given.data.begin(), given.data.end());
        m.memory["both"] = m.memory["written"] = std::vector<index_t>(view_size);
        m.memory["plane"].resize(plane_side * plane_side * scalars_in_record);
        const index_t width = has_groups_ ? (given.width + 7) / 8 : given.width;
        const index_t height = has_groups_ ? (given.height + 3) / 4 : given.height;
        try {
            for (index_t unit = 0; unit < width * height; ++unit) {
                m.oracle.running = {unit};
                m.names["x"] = m.names["group_x"] = unit % width;
                m.names["y"] = m.names["group_y"] = unit / width;
                m.names["id"] = unit;
                m.names["group"] = unit / width * 12 + unit % width;
                if (has_groups_) m.memory["tile"].assign(tile_size, 0);
                body_.run(m);
            }
        } catch (const unsuitable&) {
            return std::nullopt;
        }
        return m;
    }

    /// Calls `use` with the range and the kernel.
    template <class Use>
    auto with_range(const setting& given, Use use) const {
        const nd::extent extent{given.width, given.height};
        return for_groups_ ? use(nd::nd_range{extent, nd::local<8, 4>}, *for_groups_)
                           : use(nd::nd_range<2>{extent}, for_items_.value());
    }

private:
    support::random_source& random_;
    bool has_groups_, only_scatters_;
    statement body_;
    std::optional<kernel_of<nd::group<2>>> for_groups_;
    std::optional<kernel_of<nd::item<2>>> for_items_;
};

struct arguments {
    const nd::queue& q;
    const setting& given;
    nd::array<int> both{q, {view_size}}, written{q, {view_size}}, data{q, given.data};
    nd::array<record, 2> plane{q, {plane_side, plane_side}};

    std::string source_of(const random_kernel& kernel) {
        return kernel.with_range(given, [&](const auto& range, const auto& code) {
            return nd::source(q, range, code, both, plane, written, data, given.n, given.m);
        });
    }

    /// The message of the launch's `race_error`, if it has one.
    std::string launch(const random_kernel& kernel) {
        return support::message_of<nd::race_error>([&] {
            kernel
                .with_range(given,
                            [&](const auto& range, const auto& code) {
                                return nd::launch(q, range, code, both, plane, written, data, given.n, given.m);
                            })
                .wait();
        });
    }

    bool agree_with(machine& host) const {
        std::vector<index_t> scalars;
        for (const record& each : plane.to_vector())
            scalars.insert(scalars.end(), {each.tag, each.big, each.pair.x, each.pair.y});
        return scalars == host.memory["plane"] && std::ranges::equal(both.to_vector(), host.memory["both"]) &&
               std::ranges::equal(written.to_vector(), host.memory["written"]);
    }
};

std::string describe(const setting& given) {
    return text("\nover ", given.width, "x", given.height, " with n = ", given.n, " and m = ", given.m);
}

/// A kernel and the launches that it is put through.
struct trial {
    random_kernel kernel;
    std::vector<std::pair<setting, machine>> launches;
    int races = 0;

    explicit trial(support::random_source& random) : kernel{random} {
        setting given;
        for (int turn = 0; turn < 5 && kernel.is_accepted(); ++turn) {
            kernel.vary(given);
            std::optional<machine> host = kernel.run_on_host(given);
            if (!host) continue;
            races += host->oracle.racing().empty() ? 0 : 1;
            launches.emplace_back(given, std::move(*host));
        }
    }
};

/// Most kernels that are drawn never race, so most of those are passed over.
trial any_trial(support::random_source& random) {
    for (;;)
        if (trial drawn{random}; drawn.races > 0 || (!drawn.launches.empty() && random.one_in(10))) return drawn;
}

// A proof needs no build, so many more kernels can be tried.
TEST_CASE("no view that has a race is ever said to be proved") {
    support::random_source random;
    index_t racy = 0, sound = 0, proved = 0;
    for (index_t count = 0; count < support::cases(60); ++count) {
        const trial plan = any_trial(random);
        for (const auto& [given, host] : plan.launches) {
            const std::string source = arguments{support::queue(), given}.source_of(plan.kernel);
            INFO(plan.kernel.source, describe(given));
            const std::set<std::string> racing = host.oracle.racing();
            for (const std::string& name : racing)
                CHECK(contains(source, text("// `", name, "` is watched")));
            ++(racing.empty() ? sound : racy);
            proved += contains(source, "` is watched") ? 0 : 1;
        }
    }
    std::printf("%ld launches with a race and %ld without, of which %ld were proved\n", racy, sound, proved);
    CHECK(proved > sound / 3);
}

TEST_CASE("a launch has a race_error exactly if the oracle finds a race") {
    support::random_source random;
    std::map<std::string, int> reached{{"on each launch", 0}, {"once", 0},   {"second look", 0},
                                       {"screens", 0},        {"hashed", 0}, {"several windows", 0}};
    index_t kernels = 0, racy = 0, sound = 0;
    const auto is_lacking = [](const auto& way) { return way.second == 0; };
    while (kernels < support::cases(12) || std::ranges::any_of(reached, is_lacking)) {
        trial plan = any_trial(random);
        const random_kernel& kernel = plan.kernel;
        nd::device_limits limits = fresh_queue(random).limits();
        limits.max_group_size = support::queue().limits().max_group_size;
        limits.compute_units = 1;
        if (!nd::detail::environment("NDSAFE_SCHEDULE").empty()) limits.is_cpu = support::queue().limits().is_cpu;
        if (random.one_in(4)) limits.max_allocation = plane_side * plane_side * index_t{sizeof(record)};
        const nd::queue q = support::queue().restricted_to(limits);
        const std::string source = arguments{q, plan.launches[0].first}.source_of(kernel);
        const auto brings = [&](const auto& way) { return way.second == 0 && contains(source, way.first); };
        if (kernels >= support::cases(12) && !std::ranges::any_of(reached, brings)) continue;
        for (auto& [way, count] : reached)
            count += contains(source, way) ? 1 : 0;
        ++kernels;

        for (auto& [given, host] : plan.launches) {
            arguments on_device{q, given};
            const std::string message = on_device.launch(kernel);
            INFO(kernel.source, describe(given), limits.is_cpu ? " as a CPU: " : " as a GPU: ", message);
            const std::set<std::string> racing = host.oracle.racing();
            ++(racing.empty() ? sound : racy);
            if (racing.empty()) {
                REQUIRE(message == "nothing was thrown");
                CHECK(on_device.agree_with(host));
            } else {
                CHECK(contains(message, "data race in"));
            }
        }
    }
    std::printf("%ld kernels: %ld launches with a race and %ld without\n", kernels, racy, sound);
    for (const auto& [way, count] : reached)
        std::printf("%5d  %s\n", count, way.c_str());
}

} // namespace
} // namespace differential::racing

// Random item and group kernels, over random views, against the host. Types are chosen as the test runs, so the kernels
// are launched below the templates, as operands.

#include "body_writer.hpp"
#include "coverage.hpp"

#include <doctest/doctest.h>

#include <set>
#include <string>
#include <vector>

namespace differential {
namespace {

using nd::detail::operand;
using nd::detail::operands;
using nd::detail::type_kind;
using nd::detail::type_of;

class random_launch {
public:
    random_launch(random_source& random, bool has_groups) : q{fresh_queue(random)}, random_{random} {
        style_ = {.reads_outputs = random.one_in(3),
                  .reads_coordinates = random.one_in(2),
                  .has_second_output = random.one_in(4),
                  .is_plain = random.one_in(2)};
        style_.reads_neighbours = style_.reads_coordinates && random.one_in(3);
        choose_views(has_groups);
        state_.n = random.one_in(6) ? INT32_MAX : static_cast<int>(random.between(0, 5));

        body_writer writer{random, views_, style_};
        const std::string body = has_groups ? group_body(writer) : item_body(writer);
        state_.variables.resize(writer.variable_count());
        features.merge(writer.features);
        bind(has_groups ? type_kind::group : type_kind::item, body);
    }

    const nd::queue q;
    std::set<std::string> features;

    /// The traits of the variant that would run.
    std::vector<std::string> plan() const {
        nd::detail::pending_launch{q, nd::detail::schedule_for(shape_, all_), shape_, all_}.source();
        return traits_on(q, false);
    }

    void compare() {
        std::string views;
        for (const modelled_view& view : views_) {
            view.fill(q, random_);
            views += view.description() + "\n";
        }
        INFO(all_[0].code->source(), "\nover ", nd::detail::join(state_.extent, shape_.range.rank, "x"),
             " with n = ", state_.n, q.limits().is_cpu ? ", on a CPU's schedule:\n" : ", on a GPU's schedule:\n",
             views);
        nd::detail::dispatch(q, shape_, all_);
        run_on_host_();
        for (const modelled_view& view : views_)
            CHECK(view.difference() == "");
        CHECK(visits_.to_vector()[0] == state_.visits);
    }

private:
    void choose_views(bool has_groups) {
        const int rank =
            !has_groups && random_.one_in(3) ? random_.one_of({4, 4, 5, 6}) : random_.one_of({1, 2, 2, 3, 3});
        if (rank > 3) features.insert("more than three axes");
        const element_type& usual = any_element_type(random_);
        // Only a CPU treats the largest outputs differently, and the host would take long over narrow ones.
        const bool is_huge = q.limits().is_cpu && style_.is_plain && usual.of->size >= 8 && random_.one_in(3);
        const index_t size = is_huge ? (17 << 20) / usual.of->size : random_.one_of({9, 3000, 20'000, 70'000});
        state_.extent = any_extent(random_, rank, size);
        shape_ = {{rank, state_.extent}};

        const arrangement most = any_arrangement(random_);
        for (int view = 0; view < table; ++view) {
            const arrangement how = random_.one_in(2) ? any_arrangement(random_) : most;
            views_[view] = {q,    random_,       random_.one_in(4) ? any_element_type(random_) : usual,
                            rank, state_.extent, is_huge && how == arrangement::any ? arrangement::slice : how};
        }
        if (random_.one_in(4)) {
            views_[random_.one_of({first_in, second_in})].stretch(random_);
            features.insert("a broadcast");
        }
        views_[table] = {
            q, random_, {"int", "int", &type_of<int>}, 1, shape_t::sizes(value_count), any_arrangement(random_)};
        if (random_.one_in(4)) {
            views_[first_in] = views_[first_out];
            features.insert("an alias");
        }
        const element_type& written = views_[first_out].element;
        if (style_.reads_outputs) features.insert("an update");
        if (written.lane().size < 4) features.insert("narrow lanes");
        if (written.lanes() == 3) features.insert("three lanes");
        state_.views = views_;
    }

    void run_items(const shape_t& first, const shape_t& end, const statement& body) {
        for_each_position(first, end, [&](const shape_t& at) {
            state_.at = at;
            body.run(state_);
        });
    }

    std::string item_body(body_writer& writer) {
        if (shape_.range.rank <= 3 && random_.one_in(12)) choose_group();
        const statement body = writer.body();
        run_on_host_ = [this, body] { run_items({}, state_.extent, body); };
        return body.code;
    }

    void choose_group() {
        shape_.range.group = shape_t::all(1);
        for (int axis = 0; axis < shape_.range.rank; ++axis) {
            const index_t room = std::min<index_t>(q.limits().max_group_size, 256) / shape_.range.group.product();
            shape_.range.group[axis] = std::min<index_t>(random_.one_of({1, 3, 8, 16, 64, 256}),
                                                         axis < 2 ? room : std::min<index_t>(room, 64));
        }
    }

    /// Some groups return at once. The others run a phase, or first sum something that the phase can then use.
    std::string group_body(body_writer& writer) {
        choose_group();
        const bool returns = random_.one_in(3), sums = random_.one_in(2), counts = random_.one_in(2);
        const expression term = writer.value(1);
        const std::size_t total = sums ? writer.add_variable("total") : 0;
        const statement phase = writer.body();
        run_on_host_ = [=, this] {
            const shape_t group = shape_.range.group;
            for_each_position({}, nd::detail::count_groups(state_.extent, group), [&](const shape_t& g) {
                if (returns && g[0] % 3 == 1) return;
                shape_t first{}, end{};
                for (int axis = 0; axis < max_rank; ++axis) {
                    first[axis] = g[axis] * group[axis];
                    end[axis] = std::min(first[axis] + group[axis], state_.extent[axis]);
                }
                unsigned sum = 0;
                if (sums) run_items(first, end, {"", [&](item_state& s) { return sum += term.value(s), true; }});
                if (sums) state_.variables[total] = sum;
                run_items(first, end, phase);
                if (counts) ++state_.visits;
            });
        };
        const std::string item = text("[&](nd::item<", shape_.range.rank, "> i) {\n");
        return text(returns ? "if (g.x() % 3 == 1) return;\n" : "",
                    sums ? text("const unsigned total = g.sum(", item, "return ", term.code, "; });\n") : "",
                    "g.for_each(", item, phase.code, "});\n", counts ? "visits[0].fetch_add(1u);\n" : "");
    }

    /// Makes the operands. Sometimes `b` is an expression, which reads the view.
    void bind(type_kind unit, const std::string& body) {
        const int rank = shape_.range.rank;
        std::string text_of_kernel = text("[](auto ", unit == type_kind::item ? "i" : "g");
        types_[0] = nd::detail::position_type(unit, rank);
        for (int view = 0; view < view_count; ++view) {
            const type_kind output = style_.reads_outputs ? type_kind::inout : type_kind::out;
            types_[view + 1] = nd::detail::seen_as(views_[view].operand(), view < first_in ? output : type_kind::in);
            text_of_kernel += text(", auto ", view_names[view]);
        }
        types_[view_count + 1] = type_of<nd::atomic<unsigned>>;
        types_[view_count + 2] = type_of<int>;
        for (int k = 0; k < parameter_count; ++k)
            parameters_[k].of = &types_[k];
        signature_ = {
            .kind = type_kind::function, .element = &type_of<void>, .count = parameter_count, .fields = parameters_};
        text_of_kernel += text(", auto visits, int n) {\n", body, "}");
        nd::detail::append_code(all_, signature_, nd::detail::define(text_of_kernel, "the kernel", signature_), [] {});

        for (int view = 0; view < view_count; ++view)
            view == second_in&& random_.one_in(4) ? append_lazily(views_[view].operand())
                                                  : void(all_.push_back(views_[view].operand()));
        all_.push_back(nd::detail::operand_of(visits_));
        nd::detail::append_value(all_, state_.n);
    }

    void append_lazily(const operand& view) {
        all_.push_back({.kind = nd::detail::operand_kind::computed,
                        .of = view.of,
                        .rank = view.rank,
                        .descendants = 2,
                        .shape = nd::detail::layout::dense(view.shape.extent)});
        const operands source{view};
        const nd::detail::capture captures[]{{"source", source}};
        nd::detail::append_builtin(all_, {"an expression", "[](auto k) { return source[k]; }"},
                                   {*view.of, nd::detail::position_type(type_kind::index, view.rank)}, captures);
    }

    static constexpr int parameter_count = view_count + 3;

    random_source& random_;
    body_style style_;
    modelled_view views_[view_count];
    nd::array<unsigned> visits_{q, {1}};
    item_state state_;
    std::function<void()> run_on_host_;
    nd::detail::launch_shape shape_;
    type types_[parameter_count], signature_;
    nd::detail::field parameters_[parameter_count];
    operands all_;
};

/// Planning a launch is far quicker than building it. So many are drawn, and those are run that bring a new trait, or
/// that put a trait together with a feature of the kernel for the first time.
void compare_launches(const nd::detail::codegen::schedule& plan, index_t wanted) {
    random_source random;
    coverage reached;
    reached.expect(plan);
    std::set<std::string> pairs;
    index_t runs = 0;
    for (index_t draws = 0, idle = 0; (runs < wanted || !reached.is_complete()) && draws < 20'000 + 50 * wanted;
         ++draws) {
        random_launch launch{random, &plan == &nd::detail::codegen::group_schedule};
        std::set<std::string> new_pairs;
        bool is_new = false;
        for (const std::string& trait : launch.plan()) {
            is_new |= reached.lacks(trait);
            for (const std::string& feature : launch.features)
                if (!pairs.contains(trait + feature)) new_pairs.insert(trait + feature);
        }
        // The longer none has been run, the fewer new pairs it takes.
        if (!is_new && (runs >= wanted || std::ssize(new_pairs) < 8 - ++idle / 4)) continue;
        launch.compare();
        reached.note(traits_on(launch.q, true));
        pairs.merge(new_pairs);
        idle = 0;
        ++runs;
    }
    std::printf("%lld launches, with these variants:\n", static_cast<long long>(runs));
    reached.report();
}

TEST_CASE("every variant of an item kernel does what the host does") {
    compare_launches(nd::detail::codegen::item_schedule, support::cases(60));
}

TEST_CASE("every variant of a group kernel does what the host does") {
    compare_launches(nd::detail::codegen::group_schedule, support::cases(15));
}

} // namespace
} // namespace differential

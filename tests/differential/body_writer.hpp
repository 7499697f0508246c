#pragma once

#include "views.hpp"

#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

// Random statements for one item. Each is made twice over: as text for the device, and as a function that does the same
// to the models on the host. Items write only their own elements, so the order in which they run does not matter.

namespace differential {

/// A kernel's views, by the position of their parameters.
enum view_number : std::uint8_t { first_out, second_out, first_in, second_in, table, view_count };
inline constexpr const char* view_names[] = {"p", "q", "a", "b", "table"};

/// What the host's side of an item works on.
struct item_state {
    const modelled_view* views = nullptr;
    shape_t extent{}, at{};
    int n = 0;
    unsigned visits = 0;
    std::vector<unsigned> variables{};
};

struct expression {
    std::string code;
    std::function<unsigned(item_state&)> value;
};

struct statement {
    std::string code{};
    std::function<bool(item_state&)> run = [](item_state&) { return true; }; // false if the item has returned
};

/// What a kernel's body may do. Most variants are open only to kernels that do little.
struct body_style {
    bool reads_outputs = false;
    bool reads_coordinates = false;
    bool reads_neighbours = false; // in `b`
    bool has_second_output = false;
    bool is_plain = false; // it writes whole elements, and has no statements that branch
};

class body_writer {
public:
    body_writer(random_source& random, const modelled_view* views, const body_style& style)
        : random_{random}, views_{views}, style_{style} {}

    /// The kinds of statement that have been written, of those that optimisations have to take care over.
    std::set<std::string> features;

    std::size_t variable_count() const { return variable_count_; }

    /// Makes a variable that the caller declares visible to what is written from here on.
    std::size_t add_variable(const std::string& name) {
        const std::size_t slot = variable_count_++;
        visible_.push_back({name, [slot](item_state& s) { return s.variables[slot]; }});
        return slot;
    }

    statement body() {
        const std::size_t outer = visible_.size();
        const bool skips_edge = style_.reads_coordinates && random_.one_in(3), returns = random_.one_in(2);
        statement all = skips_edge && returns ? early_return(edge_test()) : statement{};
        if (!style_.is_plain) all = both(all, block(static_cast<int>(random_.between(1, 3)), 2));
        if (style_.is_plain || random_.one_in(2)) all = both(all, write(first_out));
        if (style_.has_second_output) all = both(all, random_.one_in(3) ? simple() : write(second_out));
        visible_.resize(outer);
        return skips_edge && !returns ? branch(edge_test(), all, {}) : all;
    }

    expression value(int depth) {
        if (depth == 0) return leaf();
        const expression a = value(depth - 1), b = value(static_cast<int>(random_.between(0, depth - 1)));
        const auto infix = [&](const char* sign, auto op) {
            return expression{text("(", a.code, sign, b.code, ")"),
                              [a, b, op](item_state& s) { return op(a.value(s), b.value(s)); }};
        };
        switch (random_.between(0, style_.is_plain ? 3 : 4)) {
        case 0: return infix(" * ", std::multiplies{});
        case 1: return infix(" ^ ", std::bit_xor{});
        case 4: {
            const expression test = condition();
            return {text("(", test.code, " ? ", a.code, " : ", b.code, ")"),
                    [test, a, b](item_state& s) { return test.value(s) != 0 ? a.value(s) : b.value(s); }};
        }
        default: return infix(" + ", std::plus{});
        }
    }

private:
    int any_axis() { return static_cast<int>(random_.between(0, views_[first_out].rank - 1)); }
    int any_lane(int view) { return static_cast<int>(random_.between(0, views_[view].element.lanes() - 1)); }
    int any_output() { return style_.has_second_output && random_.one_in(2) ? second_out : first_out; }

    std::string lane_of(int view, const std::string& element, int lane) const {
        return views_[view].element.is_vector() ? text(element, "[", lane, "]") : element;
    }
    static std::string own(int view) { return text(view_names[view], "[i]"); }

    expression own_element(int view) {
        const int lane = any_lane(view);
        return {text("unsigned(", lane_of(view, own(view), lane), ")"),
                [view, lane](item_state& s) { return s.views[view].get(s.at, lane); }};
    }

    /// An element of `b` a few steps away, by each of the three ways to stay within it.
    expression neighbour() {
        const int axis = any_axis(), lane = any_lane(second_in), way = static_cast<int>(random_.between(0, 2));
        const index_t step = random_.one_of({-2, -1, 1, 3});
        std::string position;
        for (int k = 0; k < views_[second_in].rank; ++k)
            position += text(k == 0 ? "" : ", ", "i[", k, "]", k == axis ? text(" + ", step) : "");
        const auto read = [&](const std::string& call) {
            return text("unsigned(", lane_of(second_in, text(call, position, ")"), lane), ")");
        };
        const std::string inside =
            step < 0 ? text("i[", axis, "] >= ", -step) : text("i[", axis, "] + ", step, " < b.extent(", axis, ")");
        return {way == 0   ? read("b.clamped(")
                : way == 1 ? read(text("b.value_or(", views_[second_in].element.name, "{}, "))
                           : text("(", inside, " ? ", read("b("), " : 0u)"),
                [=](item_state& s) {
                    shape_t at = s.at;
                    at[axis] = std::clamp<index_t>(at[axis] + step, 0, s.extent[axis] - 1);
                    return way == 0 || at[axis] == s.at[axis] + step ? s.views[second_in].get(at, lane) : 0;
                }};
    }

    expression looked_up() {
        const expression key = own_element(first_in);
        return {text("unsigned(table[", key.code, "])"),
                [key](item_state& s) { return s.views[table].get(shape_t::position(key.value(s))); }};
    }

    expression leaf() {
        const int axis = any_axis();
        const auto number = static_cast<unsigned>(random_.between(1, 99));
        const std::int64_t kind = random_.between(0, 9);
        if (kind == 0) return {text(number, "u"), [number](item_state&) { return number; }};
        if (kind == 1 && style_.reads_coordinates) // in 64 bits if `n` is large
            return {text("unsigned((i[", axis, "] + n) / 2)"),
                    [axis](item_state& s) { return static_cast<unsigned>((s.at[axis] + s.n) / 2); }};
        if (kind <= 3 && style_.reads_neighbours) return random_.one_in(4) ? looked_up() : neighbour();
        if (kind <= 5 && !visible_.empty()) return visible_[random_.bits() % visible_.size()];
        if (kind <= 6 && style_.reads_outputs) return own_element(any_output());
        return own_element(random_.one_in(3) ? second_in : first_in);
    }

    /// A test that has one outcome in the interior.
    expression edge_test() {
        features.insert("an edge test");
        const int axis = any_axis();
        const index_t width = random_.between(1, 2);
        const bool is_far = random_.one_in(2), is_inside = random_.one_in(2);
        const char* const sign = is_far == is_inside ? " < " : " >= ";
        return {is_far ? text("(i[", axis, "] + ", width, sign, "i.extent(", axis, "))")
                       : text("(i[", axis, "]", sign, width, ")"),
                [=](item_state& s) {
                    return (is_far ? s.at[axis] + width < s.extent[axis] : s.at[axis] >= width) == is_inside;
                }};
    }

    expression condition() {
        if (random_.one_in(5)) {
            const expression a = condition(), b = condition();
            const bool is_and = random_.one_in(2);
            return {text("(", a.code, is_and ? " && " : " || ", b.code, ")"),
                    [=](item_state& s) { return (a.value(s) != 0) == is_and ? b.value(s) : !is_and; }};
        }
        if (style_.reads_coordinates && !random_.one_in(3)) return edge_test();
        if (random_.one_in(4)) return {"(n > 2)", [](item_state& s) { return s.n > 2; }};
        const expression tested = leaf();
        return {text("(", tested.code, " % 3 != 0)"), [tested](item_state& s) { return tested.value(s) % 3 != 0; }};
    }

    /// As a lane of a view.
    std::string stored(int view, const expression& any) const {
        return text(views_[view].element.lane_name, "(", any.code, " % ", value_count, ")");
    }

    statement write(int view) {
        const element_type& element = views_[view].element;
        const bool copies = element.of == views_[first_in].element.of && random_.one_in(3);
        std::vector<expression> lanes;
        std::string list;
        for (int lane = 0; lane < element.lanes(); ++lane) {
            lanes.push_back(copies ? expression{"", [lane](item_state& s) { return s.views[first_in].get(s.at, lane); }}
                                   : value(static_cast<int>(random_.between(0, element.is_vector() ? 1 : 2))));
            list += text(lane == 0 ? "" : ", ", stored(view, lanes.back()));
        }
        return {text(own(view), " = ", copies ? "a[i]" : text(element.name, "{", list, "}"), ";\n"),
                [view, lanes](item_state& s) {
                    unsigned values[4]{};
                    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
                        values[lane] = lanes[lane].value(s) % value_count;
                    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
                        s.views[view].set(s.at, static_cast<int>(lane), values[lane]);
                    return true;
                }};
    }

    /// Writes one lane, directly or through a reference.
    statement write_lane(int view) {
        if (views_[view].element.is_vector()) features.insert("a partial write");
        const int lane = any_lane(view);
        const expression number = value(1);
        const bool refers = random_.one_in(2);
        return {text("{ ", refers ? text("auto& r = ", own(view), "; ") : "",
                     lane_of(view, refers ? "r" : own(view), lane), " = ", stored(view, number), "; }\n"),
                [=](item_state& s) { return s.views[view].set(s.at, lane, number.value(s) % value_count), true; }};
    }

    statement swap_outputs() const {
        return {"std::swap(p[i], q[i]);\n", [lanes = views_[first_out].element.lanes()](item_state& s) {
                    for (int lane = 0; lane < lanes; ++lane) {
                        const unsigned old = s.views[first_out].get(s.at, lane);
                        s.views[first_out].set(s.at, lane, s.views[second_out].get(s.at, lane));
                        s.views[second_out].set(s.at, lane, old);
                    }
                    return true;
                }};
    }

    statement declaration() {
        const expression first = value(2);
        const std::string name = text("v", variable_count_);
        const std::size_t slot = add_variable(name);
        return {text("const unsigned ", name, " = ", first.code, ";\n"),
                [slot, first](item_state& s) { return s.variables[slot] = first.value(s), true; }};
    }

    statement early_return(const expression& test) {
        features.insert("an early return");
        return {text("if ", test.code, " return;\n"), [test](item_state& s) { return test.value(s) == 0; }};
    }

    statement simple() {
        const bool can_swap = style_.reads_outputs && style_.has_second_output &&
                              views_[first_out].element.of == views_[second_out].element.of;
        switch (random_.between(0, 9)) {
        case 0:
        case 1: return declaration();
        case 2:
        case 3: return write_lane(any_output());
        case 4: return can_swap ? swap_outputs() : write(any_output());
        case 5: return early_return(condition());
        case 6: return {"visits[0].fetch_add(1u);\n", [](item_state& s) { return ++s.visits, true; }};
        default: return write(any_output());
        }
    }

    statement branch(const expression& test, const statement& yes, const statement& no) {
        features.insert("a conditional write");
        return {text("if ", test.code, " {\n", yes.code, no.code.empty() ? "" : "} else {\n", no.code, "}\n"),
                [=](item_state& s) { return test.value(s) != 0 ? yes.run(s) : no.run(s); }};
    }

    /// Of a fixed number of turns, or of one that data decides.
    statement loop(int depth) {
        const expression limit = random_.one_in(2) ? expression{"2u", [](item_state&) { return 2U; }} : leaf();
        const std::string name = text("k", variable_count_);
        const std::size_t slot = add_variable(name);
        const statement inside = block(1, depth);
        visible_.pop_back();
        return {text("for (unsigned ", name, " = 0; ", name, " < ", limit.code, " % 3; ++", name, ") {\n", inside.code,
                     "}\n"),
                [=](item_state& s) {
                    for (s.variables[slot] = 0; s.variables[slot] < limit.value(s) % 3; ++s.variables[slot])
                        if (!inside.run(s)) return false;
                    return true;
                }};
    }

    static statement both(const statement& first, const statement& second) {
        return {first.code + second.code, [first, second](item_state& s) { return first.run(s) && second.run(s); }};
    }

    statement block(int count, int depth) {
        const std::size_t outer = visible_.size();
        statement all;
        for (; count > 0; --count) {
            if (depth == 0 || random_.one_in(2)) {
                all = both(all, simple());
            } else if (random_.one_in(4)) {
                all = both(all, loop(depth - 1));
            } else {
                const expression test = condition();
                const statement yes = block(1, depth - 1);
                all = both(all, branch(test, yes, random_.one_in(2) ? block(1, depth - 1) : statement{}));
            }
        }
        visible_.resize(outer);
        return all;
    }

    random_source& random_;
    const modelled_view* views_;
    body_style style_;
    std::vector<expression> visible_;
    std::size_t variable_count_ = 0;
};

} // namespace differential

#pragma once

#include "race_oracle.hpp"

#include <ndsafe.hpp>
#include <support/random.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

// Random kernels that may or may not race. Each piece is made twice: as text, and as a function that does the same on
// the host and logs its accesses.

namespace differential::racing {

using ndsafe::index_t;
using ndsafe::detail::text;

inline constexpr index_t view_size = 1 << 14, plane_side = 96, tile_size = 1024, data_size = 256;
inline constexpr index_t scalars_in_record = 4;

/// The element of the two-dimensional view. It has padding, and scalars of three sizes.
struct record {
    std::uint8_t tag;
    std::int64_t big;
    ndsafe::vec<std::int16_t, 2> pair;
};
NDSAFE_STRUCT(record, tag, big, pair)

/// Thrown on the host where the kernel would have a `bounds_error`, or would take too long.
struct unsuitable {};

struct machine {
    race_oracle oracle;
    std::map<std::string, index_t> names;
    std::map<std::string, std::vector<index_t>> memory; // scalar by scalar
    index_t steps = 0;

    index_t& touch(const std::string& name, index_t scalar, bool writes, index_t value) {
        if (scalar < 0 || scalar >= std::ssize(memory[name]) || ++steps > 200'000) throw unsuitable{};
        oracle.log(name, name == "tile" ? oracle.running.unit : 0, scalar, writes, value);
        return memory[name][static_cast<std::size_t>(scalar)];
    }
    index_t read(const std::string& name, index_t scalar) { return touch(name, scalar, false, 0); }
    void write(const std::string& name, index_t scalar, index_t value) { touch(name, scalar, true, value) = value; }
};

/// Of type `nd::index_t`, or `bool`.
struct expression {
    std::string code;
    std::function<index_t(machine&)> value;
};

enum class outcome : std::uint8_t { goes_on, breaks, continues, returns };

struct statement {
    std::string code;
    std::function<outcome(machine&)> run;
};

class writer {
public:
    explicit writer(support::random_source& random) : random_{random} {}

    /// What an item kernel does. One that `only_scatters` touches no view that it could read.
    statement item_body(bool only_scatters) {
        only_scatters_ = only_scatters;
        readable_ = {"x", "y", "id", "n", "m"};
        own_ = own_index(name("id"));
        if (only_scatters && random_.one_in(2)) return branch(store_to_out(), store_to_out());
        return with_variables(2);
    }

    statement group_body(bool only_scatters) {
        only_scatters_ = only_scatters;
        has_groups_ = true;
        readable_ = {"group", "n", "m"};
        return group_statements(1);
    }

private:
    static expression name(const std::string& which) {
        return {which, [which](machine& m) { return m.names.at(which); }};
    }

    static expression constant(index_t number) {
        return {text("nd::index_t{", number, "}"), [number](machine& /*m*/) { return number; }};
    }

    template <class Function>
    static expression combine(const std::string& code, const expression& a, const expression& b, Function f) {
        return {code, [=](machine& m) {
                    const index_t left = a.value(m), result = f(left, b.value(m));
                    if (result > 1 << 28 || result < -(1 << 28)) throw unsuitable{};
                    return result;
                }};
    }

    template <class Function>
    static expression infix(const expression& a, const char* op, const expression& b, Function f) {
        return combine(text("(", a.code, " ", op, " ", b.code, ")"), a, b, f);
    }

    static expression sum(const expression& a, const expression& b) { return infix(a, "+", b, std::plus{}); }
    static expression product(const expression& a, const expression& b) { return infix(a, "*", b, std::multiplies{}); }
    static expression masked(const expression& a, index_t mask) {
        return infix(a, "&", constant(mask), std::bit_and{});
    }

    static expression from_data(const expression& at) {
        const expression k = masked(at, data_size - 1);
        return {text("nd::index_t{data[", k.code, "]}"), [k](machine& m) { return m.read("data", k.value(m)); }};
    }

    index_t small() { return random_.one_of<index_t>({1, 1, 2, 2, 3, 4, 5, 8, 16}); }
    expression any_name() { return name(readable_[random_.bits() % readable_.size()]); }
    expression positive() { return random_.one_in(3) ? name("n") : constant(small()); }

    expression number(int depth) {
        if (depth == 0) return random_.one_in(4) ? constant(random_.between(-2, 6)) : any_name();
        const expression a = number(depth - 1), b = number(random_.one_in(2) ? 0 : depth - 1);
        const auto second = [](auto f) { return [f](index_t v, index_t /*unused*/) { return index_t{f(v)}; }; };
        switch (random_.between(0, 14)) {
        case 0: return infix(a, "-", b, std::minus{});
        case 1: return product(a, random_.one_in(4) ? b : positive());
        case 2: return infix(a, "/", positive(), std::divides{});
        case 3: return infix(a, "%", positive(), std::modulus{});
        case 4: return masked(a, random_.between(-9, 13));
        case 5: return infix(a, "^", positive(), std::bit_xor{});
        case 6: return infix(a, "|", random_.one_in(2) ? b : positive(), std::bit_or{});
        case 7: return infix(a, ">>", constant(random_.between(0, 3)), [](index_t p, index_t q) { return p >> q; });
        case 8: return infix(a, "<<", constant(random_.between(0, 3)), [](index_t p, index_t q) { return p << q; });
        case 9:
            return combine(text("nd::index_t(std::min(", a.code, ", ", b.code, "))"), a, b,
                           [](index_t p, index_t q) { return std::min(p, q); });
        case 10: return chosen(condition(depth - 1), a, b);
        case 11:
            return combine(text("nd::index_t(std::uint8_t(", a.code, "))"), a, a,
                           second([](index_t v) { return static_cast<std::uint8_t>(v); }));
        case 12: return from_data(a);
        default: return sum(a, b);
        }
    }

    static expression chosen(const expression& test, const expression& yes, const expression& no) {
        return {text("nd::index_t(", test.code, " ? ", yes.code, " : ", no.code, ")"),
                [=](machine& m) { return test.value(m) != 0 ? yes.value(m) : no.value(m); }};
    }

    expression condition(int depth) {
        const expression a = number(depth), b = number(0);
        switch (random_.between(0, depth > 0 ? 5 : 3)) {
        case 0: return infix(a, "<", b, std::less{});
        case 1: return infix(a, ">=", b, std::greater_equal{});
        case 2: return infix(infix(a, "%", constant(2), std::modulus{}), "==", masked(name("m"), 1), std::equal_to{});
        case 3: return random_.one_in(2) ? infix(a, "==", b, std::equal_to{}) : infix(a, "!=", b, std::not_equal_to{});
        case 4: return infix(condition(0), "&&", condition(0), std::logical_and{});
        default: return infix(condition(0), "||", condition(0), std::logical_or{});
        }
    }

    /// Something that is often, but not always, different for each value of `id`.
    expression own_index(const expression& id) {
        switch (only_scatters_ && random_.one_in(2) ? 4 : random_.between(0, 8)) {
        case 0: return product(id, positive());
        case 1: return infix(id, "^", positive(), std::bit_xor{});
        case 2: return infix(sum(id, name("n")), "%", constant(random_.between(20, 300)), std::modulus{});
        case 3: return product(id, id);
        case 4:
            return sum(product(infix(id, "/", constant(data_size), std::divides{}), constant(data_size)),
                       from_data(id));
        case 5: return has_groups_ ? id : sum(product(name("y"), name("n")), name("x"));
        case 6: return sum(product(id, constant(4)), masked(number(1), 3));
        default: return id;
        }
    }

    expression index() {
        const expression near = random_.one_in(3) ? sum(own_, number(random_.one_in(2) ? 0 : 1)) : own_;
        return sum(random_.one_in(10) ? number(2) : near, constant(16));
    }

    expression stored_value() {
        return masked(random_.one_in(3) ? number(0) : random_.one_in(2) ? constant(1) : number(2), 127);
    }

    struct place {
        std::string code, memory;
        expression scalar;
    };

    place scalar_of(const std::string& memory, const expression& at) {
        return {text(memory, "[", at.code, "]"), memory, at};
    }

    place any_record() {
        const auto along = [&](const char* axis) {
            const expression at = random_.one_in(4) ? sum(name(axis), number(0)) : name(axis);
            return masked(sum(at, constant(2)), 63);
        };
        const expression x = along("x"), y = along("y");
        return {text("plane(", x.code, ", ", y.code, ")"), "plane",
                product(sum(product(y, constant(plane_side)), x), constant(scalars_in_record))};
    }

    place any_place() {
        if (has_groups_ && (!has_item_ || random_.one_in(2))) return scalar_of("tile", index());
        if (!random_.one_in(3)) return scalar_of("both", global_index());
        const place whole = any_record();
        const expression lane = masked(number(0), 1);
        const index_t member = random_.between(0, 2);
        if (member == 2)
            return {text(whole.code, ".pair[", lane.code, "]"), "plane", sum(whole.scalar, sum(constant(2), lane))};
        return {whole.code + (member == 0 ? ".tag" : ".big"), "plane", sum(whole.scalar, constant(member))};
    }

    expression global_index() {
        return has_groups_ ? sum(product(name("group"), constant(random_.one_of({8, 40, 100, 260}))), index())
                           : index();
    }

    template <class Function>
    static statement simple(std::string code, Function f) {
        return {std::move(code) + ";\n", [f](machine& m) { return f(m), outcome::goes_on; }};
    }

    statement store(const place& to) {
        const expression v = stored_value();
        return simple(text(to.code, " = std::uint8_t(", v.code, ")"),
                      [=](machine& m) { m.write(to.memory, to.scalar.value(m), v.value(m)); });
    }

    statement store_to_out() { return store(scalar_of("written", global_index())); }

    statement access() {
        if (only_scatters_) return store_to_out();
        const place at = any_place();
        switch (random_.between(0, 6)) {
        case 0:
            return simple(at.code + " ^= 5", [=](machine& m) {
                m.write(at.memory, at.scalar.value(m), m.read(at.memory, at.scalar.value(m)) ^ 5);
            });
        case 1:
        case 2:
            return simple(text("seen = ", at.code),
                          [=](machine& m) { m.names["seen"] = m.read(at.memory, at.scalar.value(m)); });
        case 3: return store_to_out();
        case 4:
            if (has_groups_ && !has_item_) break;
            return store_record(any_record(), stored_value());
        default: break;
        }
        return store(at);
    }

    static statement store_record(const place& to, const expression& v) {
        return simple(text(to.code, " = {1, (", v.code, ") << 32, {2, 3}}"), [=](machine& m) {
            const index_t scalars[]{1, v.value(m) << 32U, 2, 3};
            for (index_t k = 0; k < scalars_in_record; ++k)
                m.write("plane", to.scalar.value(m) + k, scalars[k]);
        });
    }

    static statement in_order(const std::vector<statement>& parts) {
        std::string code;
        for (const statement& part : parts)
            code += part.code;
        return {code, [parts](machine& m) {
                    for (const statement& part : parts)
                        if (const outcome result = part.run(m); result != outcome::goes_on) return result;
                    return outcome::goes_on;
                }};
    }

    static statement assign(const char* declaration, const std::string& variable, const expression& v) {
        return simple(text(declaration, variable, " = ", v.code), [=](machine& m) { m.names[variable] = v.value(m); });
    }

    statement branch(const statement& yes, const statement& no) {
        const expression test = condition(1);
        return {text("if (", test.code, ") {\n", yes.code, "} else {\n", no.code, "}\n"),
                [=](machine& m) { return test.value(m) != 0 ? yes.run(m) : no.run(m); }};
    }

    /// A loop that counts up by any step, or halves.
    template <class Body>
    statement loop(Body write_body) {
        const std::string counter = text("k", ++counters_);
        const bool halves = random_.one_in(3);
        const expression first = halves ? positive() : number(0), limit = sum(first, positive()), step = positive();
        const expression k = name(counter);
        const expression test = halves ? infix(k, ">", constant(0), std::greater{}) : infix(k, "<", limit, std::less{});
        const expression next = halves ? infix(k, "/", constant(2), std::divides{}) : sum(k, step);
        readable_.insert(readable_.end(), 3, counter);
        const bool was_in_loop = std::exchange(is_in_loop_, true);
        const statement body = write_body();
        is_in_loop_ = was_in_loop;
        readable_.resize(readable_.size() - 3);
        return {text("for (nd::index_t ", counter, " = ", first.code, "; ", test.code, "; ", counter,
                     halves ? " /= 2" : " += " + step.code, ") {\n", body.code, "}\n"),
                [=](machine& m) {
                    for (m.names[counter] = first.value(m); test.value(m) != 0; m.names[counter] = next.value(m)) {
                        if (++m.steps > 200'000) throw unsuitable{};
                        const outcome result = body.run(m);
                        if (result == outcome::returns) return result;
                        if (result == outcome::breaks) break;
                    }
                    return outcome::goes_on;
                }};
    }

    /// The first case falls through to the second.
    statement selection(int depth) {
        const expression selector = masked(number(1), 3);
        const statement first = statements(depth), second = statements(depth), other = statements(depth);
        return {
            text("switch (", selector.code, ") {\ncase 0: {\n", first.code, "}\ncase 1: {\n", second.code,
                 "} break;\ndefault: {\n", other.code, "}\n}\n"),
            [=](machine& m) {
                const index_t which = selector.value(m);
                const outcome result = (which == 0 ? in_order({first, second}) : which == 1 ? second : other).run(m);
                return result == outcome::breaks ? outcome::goes_on : result;
            }};
    }

    statement jump() {
        const auto kind = static_cast<outcome>(is_in_loop_ ? random_.between(1, 3) : 3);
        constexpr const char* words[]{"", "break;\n", "continue;\n", "return;\n"};
        return branch({words[static_cast<int>(kind)], [kind](machine& /*m*/) { return kind; }}, in_order({}));
    }

    /// Sets the variable through a function with early returns.
    statement call() {
        const expression test = condition(1), yes = number(1), no = number(1), v = chosen(test, yes, no);
        return assign(
            "", "moved",
            {text("[&]() -> nd::index_t { if (", test.code, ") return ", yes.code, "; return ", no.code, "; }()"),
             v.value});
    }

    statement any_statement(int depth) {
        switch (random_.between(depth > 0 ? 0 : 4, 12)) {
        case 0:
        case 1: {
            const statement yes = statements(depth - 1);
            return branch(yes, random_.one_in(2) ? in_order({}) : statements(depth - 1));
        }
        case 2: return loop([&] { return statements(depth - 1); });
        case 3: return random_.one_in(2) ? selection(0) : call();
        case 4: return jump();
        case 5: return assign("", "moved", number(1));
        default: return access();
        }
    }

    statement statements(int depth) {
        std::vector<statement> parts;
        for (index_t count = random_.between(1, depth + 1); count > 0; --count)
            parts.push_back(any_statement(depth));
        return in_order(parts);
    }

    statement with_variables(int depth) {
        readable_.insert(readable_.end(), {"moved", "seen"});
        const statement body = statements(depth);
        readable_.resize(readable_.size() - 2);
        return in_order(
            {assign("nd::index_t ", "moved", constant(0)), assign("nd::index_t ", "seen", constant(0)), body});
    }

    statement phase() {
        const std::vector<std::string> outer = readable_;
        const bool was_in_loop = std::exchange(is_in_loop_, false), is_for_items = has_item_ = !random_.one_in(3);
        const expression count = sum(positive(), constant(random_.between(0, 30)));
        readable_.insert(readable_.end(), {"id", "id"});
        if (is_for_items) readable_.insert(readable_.end(), {"x", "y"});
        own_ = own_index(name("id"));
        const statement body = with_variables(1);
        readable_ = outer;
        is_in_loop_ = was_in_loop;
        const std::string head =
            is_for_items
                ? "[&](nd::item<2> i) {\nconst auto x = i.x(), y = i.y(), id = i.local().y() * 8 + i.local().x();\n"
                : text("nd::extent{", count.code, "}, [&](nd::index<1> t) {\nconst auto id = t.x();\n");
        return {text("g.for_each(", head, body.code, "});\n"), [=](machine& m) {
                    race_oracle::party& running = m.oracle.running;
                    ++running.phase;
                    for (index_t id = 0, end = is_for_items ? 8 * 4 : count.value(m); id < end; ++id) {
                        running.member = m.names["id"] = id;
                        const index_t x = m.names["x"] = m.names["group_x"] * 8 + id % 8;
                        const index_t y = m.names["y"] = m.names["group_y"] * 4 + id / 8;
                        if (!is_for_items || (x < m.names["width"] && y < m.names["height"])) body.run(m);
                    }
                    ++running.phase;
                    running.member = 0;
                    return outcome::goes_on;
                }};
    }

    statement group_statements(int depth) {
        std::vector<statement> parts;
        for (index_t count = random_.between(1, depth + 1); count > 0; --count) {
            own_ = constant(0);
            const index_t kind = random_.between(depth > 0 ? 0 : 2, 7);
            if (kind == 0) parts.push_back(loop([&] { return group_statements(0); }));
            if (kind == 1) parts.push_back(branch(group_statements(0), in_order({})));
            if (kind == 2) parts.push_back(random_.one_in(2) ? store_to_out() : store(scalar_of("tile", index())));
            if (kind > 2) parts.push_back(phase());
        }
        return in_order(parts);
    }

    support::random_source& random_;
    std::vector<std::string> readable_;
    expression own_;
    bool has_groups_ = false, only_scatters_ = false, has_item_ = true, is_in_loop_ = false;
    int counters_ = 0;
};

} // namespace differential::racing

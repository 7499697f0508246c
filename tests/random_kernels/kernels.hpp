#pragma once

#include "declarations.hpp"

#include <string>
#include <utility>

namespace random_kernels {

/// Writes the parameters and the body of a kernel. After `module()` it may name `gain` and `weights`, its captures.
class kernel_writer : public declaration_writer {
public:
    std::string item_kernel(int length) {
        visible = arguments();
        can_copy_ = true;
        return text("(nd::item<2> i, ", parameters, ") {\n", item_body(length), "}");
    }

    std::string group_kernel() {
        visible = arguments();
        can_copy_ = false;
        visible.small_values.insert(visible.small_values.end(),
                                    {coordinate("g.x()"), coordinate("g.origin().y()"), coordinate("g.extent(0)")});
        std::string body = "nd::shared<int, 6, 5> tile;\nnd::per_item<int> carried{g, 1};\nint total = 0;\n";
        body += nested([&] {
            visible.small_values.insert(visible.small_values.end(), {coordinate("t.x()"), coordinate("t.y()")});
            return text("g.for_each(tile.extent(), [&](nd::index<2> t) { tile[t] = ", bounded(value(2)).code,
                        "; });\n");
        });
        visible.readable.push_back({"tile(", ")", {"6", "5"}});
        visible.values.push_back({"total"});
        if (random.one_in(3)) body += text("if ", condition(1), " return;\n");
        if (random.one_in(4)) body += text("if ", condition(1), "\n");
        body += nested([&] { return loop([&] { return phases(); }); });
        return text("(nd::group<2> g, ", parameters, ") {\n", body, phases(), "}");
    }

private:
    static constexpr const char* parameters = "nd::inout<std::uint64_t, 2> result, nd::inout<int, 3> scratch, "
                                              "nd::atomic<int> bins, nd::in<int, 2> source, int n, int m";

    static expression coordinate(const char* code) { return {code, long_type, 128}; }

    static void add_patterns(scope& place, const patterns& more) {
        place.value_patterns.insert(place.value_patterns.end(), more.begin(), more.end());
    }

    scope arguments() const {
        scope made = everywhere();
        made.small_values.insert(made.small_values.end(),
                                 {{"n", int_type, 8}, {"m", int_type, 8}, coordinate("source.extent(0)")});
        made.readable.push_back({"source(", ")", {"source.extent(0)", "source.extent(1)"}});
        made.has_source = true;
        if (!has_module()) return made;
        made.small_values.push_back({"gain", int_type, 5});
        made.readable.push_back({"weights.at(", ")", {"3"}});
        add_patterns(made, source_values);
        add_patterns(made, view_calls());
        return made;
    }

    std::string block(int count) {
        return nested([&] { return text("{\n", statements(count), "}\n"); });
    }

    std::string statements(int count) {
        std::string code;
        for (++depth_; count > 0; --count)
            code += statement();
        --depth_;
        return code;
    }

    std::string statement() {
        if (has_module() && random.one_in(2)) return module_statement();
        return depth_ < 4 && random.one_in(3) ? compound_statement() : simple_statement();
    }

    /// Each item has a row of `scratch` to itself, so nothing races.
    std::string item_body(int count) {
        const indexable row{"scratch(", ", i.x(), i.y())", {"scratch.extent(0)"}};
        visible.small_values.insert(visible.small_values.end(), 2, coordinate("i.x()"));
        visible.small_values.push_back(coordinate("i.y()"));
        visible.readable.push_back(row);
        visible.writable.push_back(row);
        if (has_module()) add_patterns(visible, item_values);
        visible.is_in_loop = false;
        std::string code = variable();
        code += statements(count);
        for (const expression& kept : visible.variables)
            code += keep(kept);
        for (const std::string& digest : visible.digests)
            code += keep({digest});
        return code;
    }

    std::string phases() {
        std::string code = nested([&] {
            visible.small_values.push_back(coordinate("i.local().x()"));
            visible.values.push_back({"carried[i]"});
            const std::string body = item_body(3);
            return text("g.for_each([&](nd::item<2> i) {\n", body, "carried[i] = ", bounded(value(1)).code, ";\n});\n");
        });
        return code + nested([&] {
                   visible.small_values.push_back(coordinate("i.y()"));
                   const char* const reduction = random.one_of({"sum", "min", "max"});
                   return text("total = g.", reduction, "([&](nd::item<2> i) { return carried[i] + int(",
                               bounded(value(1)).code, "); });\ntotal %= 997;\n");
               });
    }

    static std::string keep(const expression& kept) { return text("result[i] = result[i] * 31 + ", kept.code, ";\n"); }

    std::string variable() {
        const integer_type type = any_type();
        const std::string first = storable(value(2), type);
        visible.variables.push_back({fresh("v"), type, type.is_signed ? stored_reach : type.reach()});
        visible.values.push_back(visible.variables.back());
        return text(type.name, " ", visible.values.back().code, " = ", first, ";\n");
    }

    std::string constant() {
        const expression first = small(2);
        visible.small_values.push_back({fresh("c"), first.type, first.reach});
        return text("const ", first.type.name, " ", visible.small_values.back().code, " = ", first.code, ";\n");
    }

    std::string array() {
        const std::string first = bounded(value(1)).code, size = text(random.between(2, 6)), name = fresh("a");
        const bool is_constant = random.one_in(3);
        visible.readable.push_back({name + ".at(", ")", {size}});
        if (!is_constant) visible.writable.push_back(visible.readable.back());
        return text(is_constant ? "const " : "", "std::array<int, ", size, "> ", name, "{2, int(", first, ")};\n");
    }

    std::string reference() {
        expression target =
            random.one_in(2) ? any_of(visible.variables) : expression{element_of(any_of(visible.writable), 1)};
        const std::string place = std::exchange(target.code, fresh("r"));
        visible.variables.push_back(target);
        visible.values.push_back(target);
        return text("auto& ", target.code, " = ", place, ";\n");
    }

    std::string assignment() {
        const expression target =
            random.one_in(3) ? expression{element_of(any_of(visible.writable), 1)} : any_of(visible.variables);
        const bool may_wrap = !target.type.is_signed;
        const char* const sign = may_wrap ? random.one_of({" = ", " += ", " -= ", " ^= ", " *= "}) : " = ";
        const expression stored = value(2);
        return text(target.code, sign, may_wrap ? bounded(stored).code : storable(stored, target.type), ";\n");
    }

    std::string procedure_call() {
        if (visible.procedures.empty()) return assignment();
        const std::string callee = any_of(visible.procedures), place = element_of(any_of(visible.writable), 1);
        return text(callee, "(", place, ", ", bounded(value(1)).code, ");\n");
    }

    std::string simple_statement() {
        switch (random.between(0, 11)) {
        case 0: return variable();
        case 1: return constant();
        case 2: return array();
        case 3: return reference();
        case 4: return procedure_call();
        case 5: return element_of({"bins[", "].fetch_add(1);\n", {"bins.size()"}}, 1);
        case 6: {
            const char* const jump = visible.is_in_loop ? random.one_of({" break;\n", " continue;\n"}) : " return;\n";
            return text("if (", condition(1), " && i.x() % 2 == 0)", jump);
        }
        case 7:
        case 8: return keep(value(3));
        default: return assignment();
        }
    }

    /// What only a text that is read with modules may have.
    std::string module_statement() {
        switch (random.between(0, 7)) {
        case 0: return local_type();
        case 1: return generic_lambda(can_copy_);
        case 2: return coordinates();
        case 3:
        case 4: return object();
        case 5: return visible.changes.empty() ? object() : filled(any_of(visible.changes), 1) + ";\n";
        default: return keep({filled(any_of(visible.value_patterns), 1)});
        }
    }

    std::string coordinates() {
        const std::string x = fresh("x"), y = fresh("y");
        visible.small_values.insert(visible.small_values.end(), {{x, long_type, 128}, {y, long_type, 128}});
        return text("const auto [", x, ", ", y, "] = i;\n");
    }

    std::string function() {
        const std::string name = fresh("f"), parameter = fresh("p");
        std::string code = nested([&] {
            visible.small_values.push_back({parameter, long_type});
            return in_order({"const auto ", name, can_copy_ && random.one_in(2) ? " = [=]" : " = [&]", "(std::int64_t ",
                             parameter, ") -> int { if ", condition(1), " return ", bounded(value(1)).code, "; return ",
                             bounded(value(2)).code, "; };\n"});
        });
        visible.functions.push_back(name);
        return code;
    }

    std::string procedure() {
        const std::string name = fresh("q"), target = fresh("r"), parameter = fresh("p");
        const std::string body = nested([&] {
            visible.variables.push_back({target});
            visible.values.insert(visible.values.end(), {{target}, {parameter}});
            visible.is_in_loop = false;
            return block(2);
        });
        visible.procedures.push_back(name);
        return text("const auto ", name, " = [&](int& ", target, ", int ", parameter, ") ", body, ";\n");
    }

    /// The counter moves towards its limit by less than would take it round its type.
    template <class Body>
    std::string loop(Body body) {
        const std::string k = fresh("k"), type = random.one_of({"int", "std::int64_t", "std::int8_t", "unsigned"});
        const auto end = [&] {
            return random.one_in(2) ? text(random.between(0, 4)) : text("std::uint8_t(", small(1).code, ") % 7");
        };
        const std::string first = end(), last = random.one_in(3) && type != "unsigned" ? "n" : end();
        const bool rises = type == "unsigned" || random.one_in(2);
        const std::string test = rises ? random.one_of({" < ", " <= "}) : random.one_of({" > ", " >= "});
        const std::string step = text(k, rises ? " += " : " -= ", random.between(1, 2));
        const bool skips = random.one_in(5); // so the step is not the counter's only change
        visible.small_values.insert(
            visible.small_values.end(), 2,
            {text(type == "unsigned" ? "int" : "", "(", k, ")"), type == "std::int64_t" ? long_type : int_type, 16});
        visible.is_in_loop = true;
        return text("for (", type, " ", k, " = ", first, "; ", k, test, last, "; ", step, ") {\n",
                    skips ? text("if (m > 1) ", step, ";\n") : "", body(), "}\n");
    }

    std::string compound_statement() {
        switch (random.between(0, 6)) {
        case 0: return function();
        case 1: return procedure();
        case 2: return in_order({"if ", condition(1), block(2), "else ", block(1)});
        case 3:
            return in_order({"switch (", value(1).code, " & 3) {\ncase 0: ", block(1), "case 2: ", block(1),
                             "break;\ndefault: ", block(1), "}\n"});
        default: return nested([&] { return loop([&] { return statements(3); }); });
        }
    }

    int depth_ = 0;
    bool can_copy_ = true; // a lambda cannot copy local memory
};

} // namespace random_kernels

#pragma once

#include "expressions.hpp"

#include <string>

// Writes what a module or a body may declare, and makes its uses visible.

namespace random_kernels {

class declaration_writer : public expression_writer {
public:
    /// An NDSAFE_MODULE. The kernels that are written afterwards use it, and the library's types and functions too.
    std::string module() {
        const std::string name = fresh("space");
        inside_ = name + "::";
        visible = {.small_values = {{"2", int_type, 2}}, .value_patterns = library_values};
        std::string code = in_order({constants(), enumeration(), plain_function(), aggregate(), function_template(),
                                     class_with_constructors(), view_functions()});
        inside_.clear();
        everywhere_ = visible;
        return text("NDSAFE_MODULE(", name, ",\n", code, ")\n");
    }

    /// Goes back to the language without modules.
    void forget_module() { everywhere_ = {}; }

protected:
    bool has_module() const { return !everywhere_.value_patterns.empty(); }

    /// What any function can name, whatever is declared around it.
    const scope& everywhere() const { return everywhere_; }

    /// What a function that has the `source` view can name beside that.
    const patterns& view_calls() const { return view_calls_; }

    std::string local_type() { return random.one_in(3) ? enumeration() : aggregate(); }

    /// A variable of a struct or of a type of the library.
    std::string object() {
        const object_kind kind = any_of(random.one_in(2) ? visible.object_kinds : library_objects);
        const std::string name = fresh("o");
        const std::string code = filled(named(kind.declaration, name), 1);
        for (const std::string& read : kind.values)
            visible.value_patterns.insert(visible.value_patterns.end(), 3, named(read, name));
        for (const std::string& change : kind.changes)
            visible.changes.push_back(named(change, name));
        visible.digests.push_back(named(kind.values.front(), name));
        return text(code, ";\n", filled(named(any_of(kind.changes), name), 1), ";\n");
    }

    std::string generic_lambda(bool can_copy) {
        const std::string name = fresh("h"), parameter = fresh("p"), copy = fresh("e");
        const std::string first = filled("$i", 1);
        const char* const captures = can_copy && random.one_in(2) ? "[=, " : "[&, ";
        const char* const type = random.one_of({"auto ", "const auto& ", "auto&& ", "const auto "});
        const std::string body = nested([&] {
            visible.values.insert(visible.values.end(), {{copy}, {text("int(", parameter, " % 997)")}});
            return filled(
                named("if constexpr (sizeof(@) < 4) return $i; else return ($i + int(@ % 7)) % 997;", parameter), 2);
        });
        add_use(name + "($t($i))");
        return text("const auto ", name, " = ", captures, copy, " = ", first, "](", type, parameter, ") { ", body,
                    " };\n");
    }

private:
    /// Makes a pattern likelier than any one of the library's.
    void add_use(const std::string& pattern) {
        visible.value_patterns.insert(visible.value_patterns.end(), 3, pattern);
    }

    /// Fills the holes of a function's body, which sees these values and none of the variables around it.
    std::string body(const std::string& pattern, const std::vector<expression>& values) {
        return nested([&] {
            if (has_module() && inside_.empty()) visible = everywhere_;
            visible.values = visible.small_values = values;
            return filled(pattern, 2);
        });
    }

    std::string constants() {
        const std::string number = fresh("number"), table = fresh("table");
        visible.small_values.push_back({inside_ + number, int_type, 25});
        visible.readable.push_back({inside_ + table + ".at(", ")", {"4"}});
        return in_order({filled(named("constexpr int @ = $k * $k;\n", number), 0),
                         filled(text("constexpr std::array<int, 4> ", table, "{$k, ", number, ", -$k};\n"), 0)});
    }

    std::string enumeration() {
        const std::string name = fresh("kind");
        add_use(named("int($b ? @::" + name + "_low : @::" + name + "_next)", inside_ + name));
        add_use(named("int(@($i & 3) < @::" + name + "_high)", inside_ + name));
        const char* const keyword = random.one_of({"enum ", "enum class "});
        return keyword + filled(named("@ : $t { @_low, @_high = $k, @_next };\n", name), 0);
    }

    std::string plain_function() {
        const std::string name = fresh("function");
        const std::string code =
            body(named("inline int @(int a, short b = $k) { if ($b) return $i; return $i; }\n", name), {{"a"}, {"b"}});
        add_use(inside_ + name + "($i)");
        add_use(inside_ + name + "($i, $i)");
        return code;
    }

    std::string function_template() {
        const std::string name = fresh("generic");
        const std::string code = body(named("template <int N, class T> auto @(const T& a) {\n"
                                            "if constexpr (std::is_signed_v<T>) return $i; else return $i; }\n",
                                            name),
                                      {{"int(a % 997)"}, {"int(sizeof(T) * N)"}});
        add_use(inside_ + name + "<$k>($t($i))");
        add_use(inside_ + name + "<$k, $t>($i)");
        return code;
    }

    std::string aggregate() {
        const std::string name = fresh("record"), full = inside_ + name;
        const std::string code =
            body(named("struct @ {\nint a = $k;\nstd::int8_t b = -$k;\nshort c[2]{$k};\n"
                       "int get() const { return $i; }\n"
                       "int operator[](int k) const { return (k + $i) % 997; }\n"
                       "void put(int k) { c[k & 1] = $i; b += k; }\n"
                       "@& operator+=(const @& other) { a = (other.a + $i) % 997; return *this; }\n"
                       "@ operator-() const { return {$i, b}; }\n"
                       "bool operator==(const @& other) const { return a % 2 == other.a % 2; }\n"
                       "};\n",
                       name),
                 {{"a"}, {"int(b)"}, {"int(c[0])"}, {"int(this->c[1])"}});
        add_use(named(random.one_of({"@{$i}.get()", "(-@{.b = $k})[$i]", "int(@{$i} != @())"}), full));
        visible.object_kinds.push_back({text(full, random.one_of({" @", " @{$i}", " @{.a = $i, .c = {$k, $k}}"})),
                                        {"((@.a + @.b + @.c[0] - @.c[1]) % 997)", "@.get()", "@[$i]"},
                                        {"@.put($i)", "@ += @", "@ = -@", text("@ += ", full, "{$i}")}});
        return code;
    }

    std::string class_with_constructors() {
        const std::string name = fresh("counter"), full = inside_ + name;
        const std::string code = in_order(
            {body(named("class @ {\npublic:\nexplicit @(int a = $k) : now($i) {}\n", name), {{"a"}}),
             body(named("template <class T> @(T a, int b) : now(b), step{$i} { now = $i; }\n", name),
                  {{"int(a % 997)"}, {"b"}}),
             body(named("int operator()() { return now = ($i + step) % 997; }\nint peek() const { return now; }\n"
                        "friend @ operator*(int k, @ c) { return @(k * c.now, c.step); }\n"
                        "private:\nint now, step = now / $k;\n};\n",
                        name),
                  {{"now"}, {"step"}})});
        add_use(named("($s * @($i))()", full));
        visible.object_kinds.push_back(
            {text(full, random.one_of({" @", " @{$i}", " @{$t($i), $i}"})), {"@.peek()"}, {"@()", "@ = $s * @"}});
        return code;
    }

    /// A function that takes a view, and a struct that holds one.
    std::string view_functions() {
        const std::string name = fresh("look");
        view_calls_ = {inside_ + name + "(source, $i)", inside_ + name + "_holder{source, $i}.get()"};
        return nested([&] {
            visible.value_patterns = source_values;
            visible.readable.push_back({"source(", ")", {"source.extent(0)", "source.extent(1)"}});
            return body(named("inline int @(nd::in<int, 2> source, int a) { return $i; }\n"
                              "struct @_holder { nd::in<int, 2> source; int a; int get() const { return $i; } };\n",
                              name),
                        {{"a"}});
        });
    }

    std::string inside_; // the qualifier of the module that is being written
    scope everywhere_;
    patterns view_calls_;
};

} // namespace random_kernels

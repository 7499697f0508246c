#pragma once

#include "expressions.hpp"
#include "overload_families.hpp"

#include <cstdint>
#include <set>
#include <string>
#include <vector>

// Writes a module of random overload sets, and random calls of them. Each function gives a number of its own, mixed
// with what it was passed. Many calls are not valid C++; `compare_calls.hpp` leaves those out.

namespace random_kernels {

class overload_writer : expression_writer {
public:
    /// The namespace `m` and its `module_text`, the text of the `variables`, and the host's `calls`.
    std::string overload_sets() {
        free_ = members_ = constructors_ = calls_ = "";
        variables_ = overload_variables;
        for (int k = 0; k < 5; ++k)
            function_set(fresh("function"));
        // The host also finds the functions of these names in the namespaces of the arguments.
        function_set(random.one_of({"min", "max", "clamp", "pow", "fmod", "hypot", "make_pair", "lerp", "ldexp"}));
        member_set();
        constructor_set();
        operator_set(random.one_of({"+", "*", "<<", "&"}));
        operator_set(random.one_of({"==", "<"}));
        const std::string module =
            text(overload_types, "struct holder {\nint id = 0;\n", members_, "};\nstruct made {\nint id;\n",
                 constructors_, "};\ninline holder holder_of(int id) { return {id}; }\n", free_);
        return text("namespace m {", module, "}\nconstexpr const char* module_text = R\"(", module,
                    ")\";\nconstexpr const char* variables = R\"(", variables_,
                    ")\";\ntemplate <class Int>\nrandom_kernels::outcomes calls(nd::item<2> i, nd::inout<int> both, "
                    "nd::in<int> source, Int n) {\nrandom_kernels::outcomes made;",
                    variables_, calls_, "return made;\n}\n");
    }

private:
    struct overload {
        std::string head;       // any `template <class T>`
        std::string parameters; // with default arguments
        std::string result;
        std::string types; // what must differ from every other overload
    };

    /// The parameters come from a family. One that is a template's cannot have a default.
    overload any_overload(const family& from, std::int64_t count, bool may_have_default) {
        overload made{.head = "", .parameters = "", .result = text(++functions_), .types = ""};
        for (std::int64_t k = 0; k < count; ++k) {
            const parameter_type& type = any_of(from.types);
            const std::string name = text("p", k);
            const std::string passed = named(random.one_of({"@", "@", "@", "const @&", "@&"}), type.name);
            const bool has_default = may_have_default && k == count - 1 && random.one_in(4);
            if (type.is_template) made.head = "template <class T> ";
            made.types += passed + ",";
            made.parameters += text(k > 0 ? ", " : "", passed, " ", name);
            if (has_default && passed == type.name && type.name.find_first_of(":T") == std::string::npos)
                made.parameters += filled(" = $k", 0);
            made.result += text(" + 1000L * ", named(type.digest, name));
        }
        return made;
    }

    /// Calls `write` for each of a few overloads that differ in their types.
    template <class Write>
    void for_each_overload(const family& from, std::int64_t most_parameters, bool may_have_default, Write write) {
        std::set<std::string> taken;
        for (std::int64_t left = random.between(2, 6); left > 0; --left) {
            const overload next = any_overload(from, random.between(1, most_parameters), may_have_default);
            if (taken.insert(next.types).second) write(next);
        }
    }

    const family& any_family() { return random.one_in(3) ? families.front() : any_of(families); }

    /// Adds calls in which the `@` of a form stands for arguments.
    void add_calls(const patterns& forms, const family& from, std::int64_t most_arguments) {
        for (int k = 0; k < 16; ++k) {
            std::string arguments = any_of(from.arguments);
            if (most_arguments > 1 && random.one_in(2)) arguments += ", " + any_of(from.arguments);
            calls_ += text("TRY_CALL(made, ", named(any_of(forms), arguments), ")\n");
        }
    }

    // Every call has `n`, or an object made from it. Its type is a template's parameter on the host, where an invalid
    // call is then no error.

    void function_set(const std::string& name) {
        const family& from = any_family();
        const std::int64_t most = random.between(1, 2);
        variables_ += text("using m::", name, ";\n");
        patterns forms{text("m::", name, "(n, @)"), text("m::", name, "(n, @)"), name + "(n, @)", name + "(n, @)"};
        for_each_overload(from, most, true, [&](const overload& next) {
            if (!next.head.empty()) forms.push_back(text("m::", name, "<long>(n, @)"));
            free_ += text(next.head, "long ", name, "(int, ", next.parameters, ") { return ", next.result, "; }\n");
        });
        add_calls(forms, from, most);
    }

    void member_set() {
        const family& from = any_family();
        for_each_overload(from, 1, true, [&](const overload& next) {
            const std::string rest = text("long f(int, ", next.parameters, ")");
            const std::int64_t form = random.between(0, 3);
            if (form == 0) members_ += text(next.head, "static ", rest, " { return ", next.result, "; }\n");
            if (form == 1 || form == 2) members_ += text(next.head, rest, " { return ", next.result, "; }\n");
            if (form >= 2) members_ += text(next.head, rest, " const { return -(", next.result, "); }\n");
        });
        add_calls({"object.f(n, @)", "constant.f(n, @)", "m::holder_of(n).f(n, @)"}, from, 1);
    }

    void constructor_set() {
        const family& from = any_family();
        for_each_overload(from, 1, false, [&](const overload& next) {
            constructors_ += text(next.head, "made(int, ", next.parameters, ") : id(", next.result, ") {}\n");
        });
        add_calls({"m::made(n, @).id", "m::made{n, @}.id"}, from, 1);
    }

    /// The operators are members or free functions, and those may take the struct on either side.
    void operator_set(const std::string& sign) {
        family from = any_family();
        std::erase_if(from.types, [](const parameter_type& type) { return type.is_template; });
        std::erase_if(from.arguments, [](const std::string& argument) { return argument.front() == '{'; });
        for_each_overload(from, 1, false, [&](const overload& next) {
            const std::string head = text(sign == "==" ? "bool" : "long", " operator", sign, "(");
            const std::string body = text(" { return (", next.result, ")", sign == "==" ? " % 2" : "", "; }\n");
            const std::string holder = random.one_of({"holder", "const holder&", "holder&"});
            switch (random.between(0, 3)) {
            case 0: members_ += text(head, next.parameters, random.one_of({")", ") const"}), body); break;
            case 1: members_ += text("friend ", head, holder, ", ", next.parameters, ")", body); break;
            case 2: free_ += text(head, holder, ", ", next.parameters, ")", body); break;
            default: free_ += text(head, next.parameters, ", ", holder, ")", body);
            }
        });
        const std::string used = sign == "==" && random.one_in(2) ? "!=" : sign;
        add_calls({text("object ", used, " (@)"), text("constant ", used, " (@)"), text("(@) ", used, " object")}, from,
                  1);
    }

    std::string free_, members_, constructors_, variables_, calls_;
    int functions_ = 0;
};

} // namespace random_kernels

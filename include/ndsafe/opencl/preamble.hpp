#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/opencl/names.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <cstddef>
#include <string>
#include <string_view>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// What stands before a kernel: extensions, types and helper functions, each once and only if it is used.
///
/// Vectors and arrays become a struct around an array `s`. That gives them the host's layout (three lanes included)
/// and C++'s meaning, where OpenCL's own vectors compare, select and convert by other rules.
class preamble {
public:
    name_pool names;
    /// Whether structs and their members keep their names, which is safe only for the library's own.
    bool keeps_names = false;

    /// The OpenCL C name of a data type.
    std::string name(const type& t) {
        if (same_type(t, type_of<double>)) require_doubles();
        return t.is_scalar() ? scalar_name(t.kind, t.size) : declared(t).name;
    }

    std::string member_name(const type& structure, index_t field) {
        return declared(structure).members[static_cast<std::size_t>(field)];
    }

    std::string zero(const type& t) { return t.is_scalar() ? "0" : text("(", name(t), "){0}"); }

    /// Adds a definition, unless it is there already.
    void require(const std::string& definition) {
        for (const std::string& known : definitions_)
            if (known == definition) return;
        definitions_.push_back(definition);
    }

    void require_extension(const char* extension) {
        require(text("#pragma OPENCL EXTENSION ", extension, " : enable\n"));
    }

    void require_doubles() {
        if (!uses_doubles_) require_extension("cl_khr_fp64");
        uses_doubles_ = true;
    }

    bool uses_doubles() const { return uses_doubles_; }

    std::string source() const {
        std::string result;
        for (const std::string& definition : definitions_)
            result += definition + '\n';
        return result;
    }

private:
    struct declaration {
        const type* of;
        std::string name;
        lean_vector<std::string> members;
    };

    std::string name_in(name_pool& scope, std::string_view wanted) const {
        return keeps_names ? std::string{wanted} : scope.fresh(wanted);
    }

    const declaration& declared(const type& t) {
        for (const declaration& known : declarations_)
            if (same_type(*known.of, t)) return known;

        declaration fresh{&t, {}, {}};
        std::string members;
        if (t.kind == type_kind::structure) {
            members = declare_members(t, fresh.members);
            fresh.name = name_in(names, t.name.substr(t.name.find_last_of(':') + 1));
        } else {
            const std::string element = name(*t.element);
            members = text(element, " s[", t.count, "];");
            fresh.name = names.fresh(text(element, t.kind == type_kind::array ? "_array" : "", t.count));
        }
        require(fill(R"(
typedef struct __attribute__((aligned($alignment))) {
    $members
} $name;
)",
                     {{"alignment", t.alignment}, {"members", members}, {"name", fresh.name}}));
        return declarations_.push_back(std::move(fresh));
    }

    /// Lays the members out at the host's offsets.
    std::string declare_members(const type& structure, lean_vector<std::string>& member_names) {
        name_pool scope;
        std::string members;
        index_t end = 0;
        const auto pad = [&](index_t offset, index_t alignment) {
            if (round_up(end, alignment) < offset)
                members += text("uchar ", scope.fresh("padding"), "[", offset - end, "];\n");
        };
        for (int k = 0; k < structure.count; ++k) {
            const field& member = structure.fields[k];
            pad(member.offset, member.of->alignment);
            member_names.push_back(name_in(scope, member.name));
            members += text(name(*member.of), " ", member_names.back(), ";\n");
            end = member.offset + member.of->size;
        }
        pad(structure.size, structure.alignment);
        return members;
    }

    lean_vector<declaration> declarations_;
    lean_vector<std::string> definitions_;
    bool uses_doubles_ = false;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/codegen/operand.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/language/definition.hpp>

#include <algorithm>
#include <concepts>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The library's own kernels and functions are texts in the kernel language. They take their types from the operands
// that they are bound to, so that the code which uses them need not be a template.

namespace ndsafe::detail {

/// A text, and what messages call it. It is checked once for each set of types that it meets.
class builtin {
public:
    /// `literal` is a string literal.
    builtin(const char* where, const char* literal) : where_{where}, literal_{literal} {}

    /// `write` returns the text, which may depend on nothing but `variant` and the types that it meets.
    template <std::invocable Write>
    builtin(const char* where, const Write& write, int variant = 0)
        : where_{where}, writer_{&write},
          call_{[](const void* writer) -> std::string { return (*static_cast<const Write*>(writer))(); }},
          variant_{variant} {}

    const char* where() const { return where_; }
    std::string source() const { return literal_ != nullptr ? literal_ : call_(writer_); }

    bool operator==(const builtin& other) const {
        return literal_ == other.literal_ && call_ == other.call_ && where_ == other.where_ &&
               variant_ == other.variant_;
    }

private:
    const char* where_;
    const char* literal_ = nullptr;
    const void* writer_ = nullptr;
    std::string (*call_)(const void*) = nullptr;
    int variant_ = 0;
};

/// A value, function, view or computed view that a text knows by name.
struct capture {
    std::string_view name;
    const operands& parts;
};

/// The type under which a text sees an operand.
inline type seen_as(const operand& part, type_kind access = type_kind::in) {
    if (part.kind == operand_kind::value || part.kind == operand_kind::function) return *part.of;
    return {.kind = access, .element = part.of, .count = part.rank};
}

/// A checked text, with the types that its tree points to.
struct checked_builtin {
    builtin origin;          // only compared: its writer is gone
    std::vector<type> types; // the result, the parameters, the captures, then the aliases
    std::vector<field> parameters{};
    type signature{};
    std::shared_ptr<const definition> code{};
};

inline std::unique_ptr<checked_builtin> check_builtin(const builtin& origin, std::vector<type> types,
                                                      std::span<const capture> captures,
                                                      std::initializer_list<named_type> aliases) {
    auto result = std::make_unique<checked_builtin>(checked_builtin{origin, std::move(types)});
    const std::size_t parameter_count = result->types.size() - 1 - captures.size() - aliases.size();
    const type* next = &result->types[1];
    while (result->parameters.size() < parameter_count)
        result->parameters.push_back({{}, next++});
    std::vector<named_type> named_captures;
    for (const capture& captured : captures)
        named_captures.push_back({captured.name, next++});

    result->signature = {.kind = type_kind::function,
                         .element = result->types.data(),
                         .count = static_cast<int>(parameter_count),
                         .fields = result->parameters.data()};
    result->code = std::make_shared<const definition>(origin.source(), origin.where(), result->signature,
                                                      named_captures, std::span{aliases.begin(), aliases.size()});
    return result;
}

inline const checked_builtin* find_builtin(const builtin& origin, std::vector<type> types,
                                           std::span<const capture> captures,
                                           std::initializer_list<named_type> aliases) {
    struct registry {
        std::mutex mutex;
        std::vector<std::unique_ptr<checked_builtin>> entries;
    };
    static auto* const known = new registry; // never freed, so that the destructor of a static object can still copy

    const auto is_same = [](const type& a, const type& b) { return same_type(a, b) && a.fields == b.fields; };
    const std::lock_guard lock{known->mutex};
    for (const auto& entry : known->entries)
        if (entry->origin == origin &&
            std::equal(types.begin(), types.end(), entry->types.begin(), entry->types.end(), is_same))
            return entry.get();
    return known->entries.emplace_back(check_builtin(origin, std::move(types), captures, aliases)).get();
}

inline void append_parts(operands& all, const operands& parts) {
    all.insert(all.end(), parts.begin(), parts.end());
}

/// Appends a function and its captures. `types` holds the result, then the parameters.
NDSAFE_DETAIL_ENTRY void append_builtin(operands& all, const builtin& origin, std::vector<type> types,
                                        std::span<const capture> captures = {},
                                        std::initializer_list<named_type> aliases = {}) {
    for (const capture& captured : captures)
        types.push_back(seen_as(captured.parts[0]));
    for (const named_type& alias : aliases)
        types.push_back(*alias.of);
    const checked_builtin* checked = find_builtin(origin, std::move(types), captures, aliases);
    append_parent(all, {.kind = operand_kind::function, .of = &checked->signature, .code = checked->code}, [&] {
        for (const capture& captured : captures)
            append_parts(all, captured.parts);
    });
}

/// What a kernel's parameter is given. `access` matters only for a view.
struct builtin_argument {
    type_kind access;
    const operands& parts;
};

/// A kernel whose first parameter is `position`, followed by its arguments: what `dispatch` takes.
inline operands bind_kernel(const builtin& origin, const type& position,
                            std::initializer_list<builtin_argument> arguments,
                            std::initializer_list<named_type> aliases = {}) {
    std::vector<type> types{type_of<void>, position};
    for (const builtin_argument& argument : arguments)
        types.push_back(seen_as(argument.parts[0], argument.access));
    operands all;
    append_builtin(all, origin, std::move(types), {}, aliases);
    for (const builtin_argument& argument : arguments)
        append_parts(all, argument.parts);
    return all;
}

template <element T>
operands value_parts(const T& value) {
    operands parts;
    append_value(parts, value);
    return parts;
}

} // namespace ndsafe::detail

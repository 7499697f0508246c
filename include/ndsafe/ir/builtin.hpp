#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/hash_chains.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/language/definition.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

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

    std::uint64_t hash() const { return mix(mix(static_cast<std::uint64_t>(variant_), where_), literal_); }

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
    int number = 0;                   // follows the name, unless it is 0
    type_kind access = type_kind::in; // of a view
};

/// What a kernel's parameter is given. `access` matters only for a view.
struct builtin_argument {
    type_kind access;
    operand_span parts;
};

/// The type under which a text sees an operand.
inline type seen_as(const operand& part, type_kind access = type_kind::in) {
    if (part.kind == operand_kind::value || part.kind == operand_kind::function) return *part.of;
    return {.kind = access, .element = part.of, .count = part.rank};
}

/// A text and the types that it meets.
struct builtin_use {
    const builtin& origin;
    std::span<const type> signature;               // the result, then the first parameters
    std::span<const builtin_argument> arguments{}; // for the other parameters
    std::span<const capture> captures{};
    std::span<const named_type> aliases{};

    /// Visits the result, the parameters, the captures, then the aliases.
    template <class Visit>
    void for_each_type(Visit visit) const {
        for (const type& given : signature)
            visit(given);
        for (const builtin_argument& argument : arguments)
            visit(seen_as(argument.parts[0], argument.access));
        for (const capture& captured : captures)
            visit(seen_as(captured.parts[0], captured.access));
        for (const named_type& alias : aliases)
            visit(*alias.of);
    }
};

/// A checked text, with the types that its tree points to.
class checked_builtin {
public:
    NDSAFE_DETAIL_COLD explicit checked_builtin(const builtin_use& use) : origin_{use.origin} {
        use.for_each_type([&](const type& met) { types_.push_back(met); });
        const type* next_type = &types_[1];
        while (parameters_.size() + 1 < use.signature.size() + use.arguments.size())
            parameters_.push_back({{}, next_type++});
        for (const capture& captured : use.captures)
            names_.push_back(captured.number == 0 ? text(captured.name) : text(captured.name, captured.number));
        lean_vector<named_type> captures;
        for (const std::string& name : names_)
            captures.push_back({name, next_type++});

        signature_ = {.kind = type_kind::function,
                      .element = types_.data(),
                      .count = static_cast<int>(parameters_.size()),
                      .fields = parameters_.data()};
        code_ = new definition{use.origin.source(), use.origin.where(), signature_, captures, use.aliases};
    }

    checked_builtin* next = nullptr;

    bool serves(const builtin_use& use) const {
        bool is_same = origin_ == use.origin && types_.size() == use.signature.size() + use.arguments.size() +
                                                                     use.captures.size() + use.aliases.size();
        const type* known = types_.data();
        use.for_each_type([&](const type& met) {
            is_same = is_same && met.fields == known->fields && same_type(met, *known);
            if (is_same) ++known;
        });
        return is_same;
    }

    const type& signature() const { return signature_; }
    const definition& code() const { return *code_; }

private:
    builtin origin_; // only compared: its writer is gone
    lean_vector<type> types_;
    lean_vector<field> parameters_;
    lean_vector<std::string> names_;
    type signature_;
    const definition* code_;
};

inline const checked_builtin& find_builtin(const builtin_use& use) {
    struct registry {
        std::mutex mutex; // taken only to add
        hash_chains<checked_builtin> entries;
    };
    static auto* const known = new registry; // never freed, so that the destructor of a static object can still copy

    std::uint64_t hash = use.origin.hash();
    use.for_each_type([&](const type& met) {
        hash = mix(hash, static_cast<std::uint64_t>(met.count + (met.is_accessor() ? met.element->size : met.size)));
    });
    const auto serves = [&](const checked_builtin& entry) { return entry.serves(use); };
    if (const checked_builtin* const found = known->entries.find(hash, serves)) return *found;

    const std::lock_guard lock{known->mutex};
    const checked_builtin* const found = known->entries.find(hash, serves);
    return found != nullptr ? *found : known->entries.add(hash, new checked_builtin{use});
}

/// Appends a function and its captures, and then any arguments.
NDSAFE_DETAIL_ENTRY void append_builtin(operands& all, const builtin_use& use) {
    const checked_builtin& checked = find_builtin(use);
    if (all.empty()) {
        std::size_t count = 1;
        for (const capture& captured : use.captures)
            count += captured.parts.size();
        for (const builtin_argument& argument : use.arguments)
            count += argument.parts.size();
        all.reserve(count);
    }
    append_code(all, checked.signature(), borrowed(&checked.code()), [&] {
        for (const capture& captured : use.captures)
            append_parts(all, captured.parts);
    });
    for (const builtin_argument& argument : use.arguments)
        append_parts(all, argument.parts);
}

/// `types` holds the result, then the parameters.
inline void append_builtin(operands& all, const builtin& origin, std::initializer_list<type> types,
                           std::span<const capture> captures = {}, std::initializer_list<named_type> aliases = {}) {
    append_builtin(all, {origin, types, {}, captures, aliases});
}

/// A kernel whose first parameter is `position`, followed by its arguments: what `dispatch` takes.
inline operands bind_kernel(const builtin& origin, const type& position,
                            std::initializer_list<builtin_argument> arguments,
                            std::initializer_list<named_type> aliases = {}) {
    operands all;
    const type signature[]{type_of<void>, position};
    append_builtin(all, {origin, signature, arguments, {}, aliases});
    return all;
}

template <element T>
operands value_parts(const T& value) {
    operands parts;
    append_value(parts, value);
    return parts;
}

} // namespace ndsafe::detail

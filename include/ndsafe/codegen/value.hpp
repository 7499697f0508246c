#pragma once

#include <ndsafe/codegen/proof.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/tree.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

struct frame;

/// Stand-ins for an operand's position: for none, for the launch's range, and for its groups.
inline constexpr std::size_t no_operand = SIZE_MAX;
inline constexpr std::size_t the_range = SIZE_MAX - 1;
inline constexpr std::size_t the_groups = SIZE_MAX - 2;

/// Values of `value::storage`. Views may be aliases of each other, so those that the kernel can write count as one.
inline constexpr int no_storage = 0, written_views = 1;

enum class memory_space : std::uint8_t { own, shared, global };

/// What an expression comes to while its kernel is generated. Its effects are already in the kernel's text.
struct value {
    const type* of = &type_of<void>;

    /// Of data: an OpenCL C expression without effects that can be an operand as it stands. Of a `shared` or a
    /// `per_item`: the name of its storage.
    std::string code{};
    /// Whether `code` gives the same result wherever it is placed.
    bool is_stable = false;
    /// Whether it names a variable or memory, rather than a result.
    bool is_place = false;
    /// Of an integer: its bounds. Of a constant array of integers: the bounds of its elements.
    term_id bound = term_id::none;
    /// Of an integer variable: the bounds of its first value, and how many calls deep it is declared.
    term_id initial = term_id::none;
    int call_depth = 0;

    /// Of a checked access: the condition under which `code` may be used, and the checks that make it up.
    std::string guard{};
    lean_vector<std::size_t> sites{};
    /// Whether `code` is harmless to read even where `guard` fails.
    bool is_readable = true;
    memory_space space = memory_space::own;
    /// Of a place: which storage it lies in. Each variable has a number of its own, and a fixed value has none.
    int storage = no_storage;
    /// Of an accessor, and of a place within one: the position of its operand.
    std::size_t operand = no_operand;
    bool is_whole_element = false;

    /// Of an index, extent, item or group: its numbers. After them, an item in a phase has its local index, and a
    /// group has its origin and then its extent.
    lean_vector<value> axes{};
    /// Of a position that is known to lie within some extent: whose extent that is.
    std::size_t within = no_operand;

    const function* callee = nullptr;
    frame* captured = nullptr;
};

using values = lean_vector<value>;

/// `code` without the parentheses around all of it.
inline std::string bare(const std::string& code) {
    if (!code.starts_with('(')) return code;
    int depth = 0;
    for (std::size_t k = 0; k + 1 < code.size(); ++k) {
        depth += code[k] == '(' ? 1 : code[k] == ')' ? -1 : 0;
        if (depth == 0) return code;
    }
    return code.substr(1, code.size() - 2);
}

/// Starts a `long` that was computed as an `int`, and nothing else.
inline constexpr std::string_view widened_int = "((long)(int)";

/// An integer that is known to fit in 32 bits, as an `int`.
inline std::string as_int(const std::string& code) {
    if (code.starts_with(widened_int)) return code.substr(widened_int.size(), code.size() - widened_int.size() - 1);
    const bool is_literal =
        code.find_first_not_of("0123456789") == code.size() - 1 && code.size() < 11 && code.ends_with('L');
    return is_literal ? code.substr(0, code.size() - 1) : "(int)" + code;
}

/// Whether `code` is a name, a number or a member, and so costs nothing to repeat.
inline bool is_atom(const std::string& code) {
    return code.find_first_of("( [") == std::string::npos;
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

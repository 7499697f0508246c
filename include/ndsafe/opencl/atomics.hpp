#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/printer.hpp>
#include <ndsafe/opencl/arithmetic.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <string>
#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// For what has no atomic instruction: floats, and integers narrower than a word.
inline constexpr const char* compare_and_swap_update = R"(
$type $name(volatile $space $type* address, $type operand) {
    const int skew = (size_t)address % sizeof($word);
    volatile $space $word* word = (volatile $space $word*)((volatile $space uchar*)address - skew);
    const $word mask = ($word)($bits)-1 << 8 * skew;
#if $is_plain || defined(__x86_64__) || defined(__aarch64__) // a plain read is atomic, and cheaper than a wrong guess
    $word seen = *word;
#else
    $word seen = 0;
#endif
    for (;;) {
        const $type old = as_$type(($bits)(seen >> 8 * skew));
        const $word next = (seen & ~mask) | ($word)as_$bits(($type)($combined)) << 8 * skew;
        const $word found = $swap(word, seen, next);
        if (found == seen) return old;
        seen = found;
    }
}
)";

// Under contention, this is thousands of times faster than the loop above.
inline constexpr const char* nvidia_floating_add = R"(
$type $name(volatile global $type* address, $type operand) {
    $type old;
    asm volatile("atom.global.add.f$width %0, [%1], %2;" : "=$kind"(old) : "l"(address), "$kind"(operand) : "memory");
    return old;
}
)";

inline constexpr const char* exchange_of_bits = R"(
$type $name(volatile $space $type* address, $type desired$parameter) {
    return as_$type($swap((volatile $space $word*)address, $arguments));
}
)";

/// What an atomic operation leaves in place of `old`: sums wrap round, and NaN propagates. `given` are its operands.
inline std::string atomic_combination(kernel_text& kernel, operation op, const type& of, const c_value& old,
                                      const c_values& given) {
    const c_value& operand = given[0];
    if (op == operation::none) return operand.text;
    if (op == operation::equal)
        return fill("as_$bits($old) == as_$bits(($type)$expected) ? $new : $old",
                    {{"bits", scalar_name(type_kind::unsigned_integer, of.size)},
                     {"type", kernel.types.name(of)},
                     {"old", old.text},
                     {"expected", given[1].operand()},
                     {"new", operand.operand()}});
    if (op >= operation::bit_and && op <= operation::bit_xor)
        return text(old.operand(), " ", ir::symbol_of(op), " ", operand.operand());
    if (op == operation::add)
        return of.is_integer() ? wrapping(kernel, of, op, old, operand).text
                               : text(old.operand(), " + ", operand.operand());
    return fill(of.is_integer() ? "$new $beats $old ? $new : $old" : "$new != $new || $new $beats $old ? $new : $old",
                {{"old", old.operand()}, {"new", operand.operand()}, {"beats", op == operation::minimum ? "<" : ">"}});
}

inline const char* atomic_verb(operation op) {
    constexpr std::pair<operation, const char*> verbs[] = {{operation::add, "add"},      {operation::minimum, "min"},
                                                           {operation::maximum, "max"},  {operation::bit_and, "and"},
                                                           {operation::bit_or, "or"},    {operation::bit_xor, "xor"},
                                                           {operation::equal, "cmpxchg"}};
    for (const auto& [known, verb] : verbs)
        if (known == op) return verb;
    return "xchg";
}

/// The name of a function that applies `op` atomically to an element of this type and returns the old value. `space` is
/// "global" or "local".
inline std::string atomic_function(kernel_text& kernel, operation op, const type& of, std::string_view space) {
    const bool is_long = of.size == 8;
    if (is_long) kernel.require_long_atomics();
    const bool exchanges = op == operation::none || op == operation::equal;
    if (is_long && of.is_integer() && op != operation::add && !exchanges)
        kernel.types.require_extension("cl_khr_int64_extended_atomics");
    const char *const prefix = is_long ? "atom_" : "atomic_", *const word = is_long ? "ulong" : "uint";
    const char* const verb = atomic_verb(op);
    if (of.is_integer() && of.size >= 4 && !exchanges) return text(prefix, verb);

    const std::string type_name = kernel.types.name(of);
    std::string name = text("nd_atomic_", verb, "_", space, "_", type_name);
    if (exchanges) {
        const bool compares = op == operation::equal;
        kernel.types.require(
            fill(exchange_of_bits,
                 {{"type", type_name},
                  {"name", name},
                  {"space", space},
                  {"word", word},
                  {"swap", text(prefix, verb)},
                  {"parameter", compares ? text(", ", type_name, " expected") : ""},
                  {"arguments", text(compares ? text("as_", word, "(expected), ") : "", "as_", word, "(desired)")}}));
        return name;
    }
    const bool is_native =
        kernel.device.quirks.accepts_ptx && op == operation::add && !of.is_integer() && space == "global";
    kernel.types.require(fill(is_native ? nvidia_floating_add : compare_and_swap_update,
                              {{"type", type_name},
                               {"name", name},
                               {"is_plain", kernel.device.quirks.accepts_ptx && space == "local" ? 1 : 0},
                               {"width", 8 * of.size},
                               {"kind", is_long ? "d" : "f"},
                               {"space", space},
                               {"word", word},
                               {"bits", scalar_name(type_kind::unsigned_integer, of.size)},
                               {"swap", text(prefix, "cmpxchg")},
                               {"combined", atomic_combination(kernel, op, of, {"old"}, {{"operand"}})}}));
    return name;
}

// Adding zero is OpenCL 1.2's only atomic read, and takes as long as an update.
inline constexpr const char* atomic_reading = R"(
$type $name(volatile $space $type* address) {
#if $is_plain || defined(__x86_64__) || defined(__aarch64__)
    return *address;
#else
    return as_$type($add((volatile $space $word*)address, 0));
#endif
}
)";

inline std::string atomic_read(kernel_text& kernel, const type& of, std::string_view space, const std::string& place) {
    const type& word = of.size == 8 ? type_of<std::uint64_t> : type_of<std::uint32_t>;
    const std::string name = text("nd_atomic_load_", space, "_", kernel.types.name(of));
    kernel.types.require(fill(atomic_reading, {{"type", kernel.types.name(of)},
                                               {"name", name},
                                               {"space", space},
                                               {"is_plain", kernel.device.quirks.accepts_ptx ? 1 : 0},
                                               {"add", atomic_function(kernel, operation::add, word, space)},
                                               {"word", kernel.types.name(word)}}));
    return text(name, "(&", place, ")");
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/codegen/arithmetic.hpp>
#include <ndsafe/codegen/builder.hpp>
#include <ndsafe/codegen/places.hpp>
#include <ndsafe/codegen/skeleton.hpp>
#include <ndsafe/core/cold.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// For what has no atomic instruction: floats, and integers narrower than a word.
inline constexpr const char* compare_and_swap_update = R"(
$type $name(volatile $space $type* address, $type operand) {
    const int skew = (size_t)address % sizeof($word);
    volatile $space $word* word = (volatile $space $word*)((volatile $space uchar*)address - skew);
    const $word mask = ($word)($bits)-1 << 8 * skew;
#if defined(__x86_64__) || defined(__aarch64__) // where a plain read is atomic, and far cheaper than a wrong guess
    $word seen = *word;
#else
    $word seen = 0;
#endif
    for (;;) {
        const $type old = as_$type(($bits)(seen >> 8 * skew));
        $combine
        const $word next = (seen & ~mask) | ($word)as_$bits(($type)$combined) << 8 * skew;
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

/// The name of a function that applies `op` atomically to an element of this type and returns the old value.
inline std::string atomic_function(builder& kernel, operation op, const type& of, memory_space space) {
    const bool is_long = of.size == 8;
    if (is_long) {
        kernel.uses_long_atomics = true;
        kernel.types.require_extension("cl_khr_int64_base_atomics");
        if (of.is_integer() && op != operation::add) kernel.types.require_extension("cl_khr_int64_extended_atomics");
    }
    const char* prefix = is_long ? "atom_" : "atomic_";
    const char* verb = op == operation::add ? "add" : op == operation::minimum ? "min" : "max";
    if (of.is_integer() && of.size >= 4) return text(prefix, verb);

    const std::string type_name = kernel.types.name(of);
    const char* space_name = space == memory_space::global ? "global" : "local";
    std::string name = text("nd_atomic_", verb, "_", space_name, "_", type_name);
    if (kernel.types.defines(name)) return name;

    if (kernel.device.is_nvidia && op == operation::add && !of.is_integer() && space == memory_space::global) {
        kernel.types.require(
            fill(nvidia_floating_add,
                 {{"type", type_name}, {"name", name}, {"width", 8 * of.size}, {"kind", is_long ? "d" : "f"}}));
        return name;
    }
    value combined;
    const std::string combine =
        kernel.capture([&] { combined = binary(kernel, op, rvalue(of, "old", true), rvalue(of, "operand", true)); });
    kernel.types.require(
        fill(compare_and_swap_update, {{"type", type_name},
                                       {"name", name},
                                       {"space", space_name},
                                       {"word", is_long ? "ulong" : "uint"},
                                       {"bits", kernel.types.name({type_kind::unsigned_integer, of.size})},
                                       {"swap", text(prefix, "cmpxchg")},
                                       {"combine", combine},
                                       {"combined", combined.code}}));
    return name;
}

/// Applies `op` to `place` and gives the old value.
inline value atomic_update(builder& kernel, operation op, const value& place, const value& operand) {
    const bool is_uncontended = place.space == memory_space::shared && kernel.device.is_cpu;
    if (is_uncontended) {
        value old = named(kernel, load(kernel, place), "old");
        store(kernel, place, binary(kernel, op, old, operand));
        return old;
    }
    if (place.operand != no_operand) kernel.found.views[place.operand].is_only_at_item = false;
    note_access(kernel, place, false);
    const value old = new_variable(kernel, *place.of, "old");
    emit_write(kernel, place,
               text(old.code, " = ", atomic_function(kernel, op, *place.of, place.space), "(&", place.code, ", ",
                    convert(kernel, operand, *place.of).code, ");"));
    return rvalue(*place.of, old.code, true);
}

inline value atomic_load(builder& kernel, const value& place) {
    if (place.space == memory_space::shared && (kernel.device.is_cpu || kernel.is_group_level))
        return load(kernel, place);
    if (place.operand != no_operand) kernel.found.views[place.operand].is_only_at_item = false;
    note_access(kernel, place, true); // adding zero is OpenCL 1.2's only atomic read

    const type& bits = place.of->size == 8 ? type_of<std::uint64_t> : type_of<std::uint32_t>;
    value read = place;
    read.operand = no_operand;
    read.is_readable = false;
    read.code =
        text("as_", kernel.types.name(*place.of), "(", atomic_function(kernel, operation::add, bits, place.space),
             "((volatile ", place.space == memory_space::global ? "global " : "local ", kernel.types.name(bits), "*)&",
             place.code, ", 0))");
    return named(kernel, load(kernel, read), "t");
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

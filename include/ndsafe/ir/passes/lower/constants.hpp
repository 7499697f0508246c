#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/builder.hpp>
#include <ndsafe/language/fault.hpp>

#include <cstdint>
#include <cstring>
#include <list>
#include <mutex>
#include <string>
#include <string_view>

// From the bytes of a captured constant to the instructions that make exactly that value.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::ir {

/// A copy of `spelling` that is never freed, since an instruction only points to its spelling. A program has only so
/// many constants.
inline std::string_view kept_for_good(const std::string& spelling) {
    struct registry {
        std::mutex mutex;
        std::list<std::string> spellings;
    };
    static auto* const kept = new registry;
    const std::lock_guard lock{kept->mutex};
    for (const std::string& known : kept->spellings)
        if (known == spelling) return known;
    return kept->spellings.emplace_back(spelling);
}

/// A literal where one is exact on every driver. Infinities, NaNs and denormals are made from their bits.
inline id floating_constant(builder& build, const type& of, std::uint64_t bits) {
    const bool is_float = of.size == 4;
    const std::uint64_t sign = std::uint64_t{1} << (8 * of.size - 1), magnitude = bits & ~sign;
    const std::uint64_t least_normal = std::uint64_t{1} << (is_float ? 23 : 52), infinity = sign - least_normal;
    if (magnitude >= infinity || (magnitude != 0 && magnitude < least_normal)) {
        const id word = build.integer(is_float ? type_of<std::uint32_t> : type_of<std::uint64_t>, bits);
        return build.add({opcode::bit_cast, &of, {word}});
    }
    const id literal =
        build.floating(of, kept_for_good(operand_text(static_cast<index_t>(magnitude), is_float ? 'f' : 'd')));
    return magnitude == bits ? literal : build.unary(operation::negate, literal);
}

/// The data of type `of` that the host has at `bytes`.
inline id constant_from(builder& build, const type& of, const char* bytes) {
    if (!of.is_scalar()) {
        ids parts;
        for (int k = 0; k < of.count; ++k)
            parts.push_back(of.kind == type_kind::structure
                                ? constant_from(build, *of.fields[k].of, bytes + of.fields[k].offset)
                                : constant_from(build, *of.element, bytes + k * of.element->size));
        return build.add({opcode::assemble, &of, std::move(parts)});
    }
    std::uint64_t bits = 0; // hosts and devices are little-endian
    std::memcpy(&bits, bytes, to_size(of.size));
    if (of.kind == type_kind::floating) return floating_constant(build, of, bits);
    const bool is_negative = bits > values_of(of).high;
    return build.integer(of, is_negative ? bits - (wide{1} << (8 * of.size)) : bits);
}

} // namespace ndsafe::detail::ir
NDSAFE_DETAIL_COLD_END

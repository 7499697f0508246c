#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/ir/passes/lower/arithmetic_checks.hpp>

// The check that a total of signed integers fits its result, for the kernels that finish one.

namespace ndsafe::detail {

/// A function `(bool fits, Result result)` for one of the library's texts to call. Unless it `fits`, that is a fault.
inline operands total_check_parts(const type& result) {
    operands parts;
    append_builtin(parts, {ir::total_check_name, "[](bool fits, Result result) {}"},
                   {type_of<void>, type_of<bool>, result});
    return parts;
}

/// The step that finishes an accumulator as `finish` does, and has a fault unless it `fits`.
NDSAFE_DETAIL_ENTRY operands checked_finish(const char* where, const type& accumulator, const operands& finish,
                                            const operands& fits) {
    const type& result = *finish[0].of->element;
    const operands check = total_check_parts(result);
    const capture captures[]{{"finish", finish}, {"fits", fits}, {"check", check}};
    operands parts;
    append_builtin(
        parts,
        {where, "[](Total total) { const auto result = finish(total); check(fits(total), result); return result; }"},
        {result, accumulator}, captures);
    return parts;
}

} // namespace ndsafe::detail

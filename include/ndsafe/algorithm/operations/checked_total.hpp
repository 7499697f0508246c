#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/ir/passes/lower/arithmetic_checks.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <string>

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

/// The step that finishes an accumulator as `finish` does, and converts that integer or vector of integers to
/// `result`. Unless it `wraps`, a change of value is a fault.
NDSAFE_DETAIL_ENTRY operands narrowing_finish(const char* where, const type& accumulator, const operands& finish,
                                              const type& result, bool wraps) {
    const type& wide = *finish[0].of->element;
    const auto write = [&] {
        std::string lines;
        for (int k = 0; k < (result.is_scalar() ? 1 : result.count); ++k)
            lines += fill(
                wraps ? "result$k = static_cast<Lane>(wide$k);\n"
                      : "result$k = static_cast<Lane>(wide$k);\n"
                        "fits = fits && static_cast<Wide>(result$k) == wide$k && (result$k < 0) == (wide$k < 0);\n",
                {{"k", result.is_scalar() ? "" : text("[", k, "]")}});
        return text("[](Total total) -> T {\nconst auto wide = finish(total);\nT result{};\nbool fits = true;\n", lines,
                    "check(fits, result);\nreturn result;\n}");
    };
    const operands check = total_check_parts(result);
    const capture captures[]{{"finish", finish}, {"check", check}};
    operands parts;
    append_builtin(parts, {where, write, wraps ? 1 : 0}, {result, accumulator}, captures,
                   {{"T", &result}, {"Lane", &lane_type_of(result)}, {"Wide", &lane_type_of(wide)}});
    return parts;
}

} // namespace ndsafe::detail

#pragma once

#include <ndsafe/codegen/builder.hpp>
#include <ndsafe/codegen/skeleton.hpp>
#include <ndsafe/codegen/value.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/language/fault.hpp>

#include <cstddef>
#include <string>
#include <vector>

// A work-item notes its first failed check in private variables, and reports it once, at the end of the kernel.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* fault_types = R"(typedef struct {
    int site, unused;
    long index[3], extent[3], item[3];
} nd_fault_record;

typedef struct {
    int site;
    uint turns;
    long x, y, z, item_x, item_y, item_z;
} nd_fault_note;
)";

inline constexpr const char* noting =
    R"(void nd_check(nd_fault_note* fault, bool ok, int site, long x, long y, long z, long ix, long iy, long iz) {
    if (__builtin_expect(!ok, 0) && fault->site == 0) *fault = (nd_fault_note){site, 0, x, y, z, ix, iy, iz};
}
)";

// Bad data may also come from an earlier kernel, which has then claimed the fault record. That is polled only once a
// work-item has a million turns behind or before it, so that kernels which had nothing to do with the fault still
// finish their work. A work-item that has seen the claim stays halted, so that it leaves the enclosing loops too.
inline constexpr const char* halting_test =
    R"(bool nd_halted(nd_fault_note* fault, volatile global int* claim, ulong turns) {
    fault->turns += (uint)min(turns, 0x100000UL);
    if (__builtin_expect(fault->turns >= 0x100000, 0)) {
        fault->turns = 0;
        if (fault->site == 0 && *claim != 0) fault->site = -1;
    }
    return fault->site != 0;
}
)";

/// The test of whether to give up, after a fault, on this many turns of a loop that bad data could keep going.
inline std::string is_halted(builder& kernel, const std::string& turns) {
    kernel.found.may_halt = true;
    return text("nd_halted(&nd_fault, nd_claim, ", turns, ")",
                kernel.shares_halts && !kernel.is_group_level ? " || nd_halt" : "");
}

/// Loops of at most this many turns need not stop after a fault. Those over data may be nested, and so have fewer.
inline constexpr index_t few_turns = 1 << 16, few_turns_over_data = 256;

inline std::string three_arguments(const values& numbers) {
    std::string result;
    for (std::size_t axis = 0; axis < 3; ++axis)
        result += text(axis == 0 ? "" : ", ", axis < numbers.size() ? bare(numbers[axis].code) : "0");
    return result;
}

/// Tests `condition` and notes a fault if it fails. Returns the name of the outcome.
inline std::string emit_check(builder& kernel, const std::string& condition, fault_kind kind, const std::string& name,
                              const values& index, const values& extent) {
    check made{{kind, kernel.where, name, static_cast<int>(index.size()), kernel.rank, kernel.blames_group}, {}};
    for (const value& size : extent)
        made.extent.push_back(size.code);
    kernel.checks.push_back(std::move(made));

    kernel.types.require(fault_types);
    kernel.types.require(noting);
    std::string ok = kernel.fresh("ok");
    kernel.line("const bool ", ok, " = ", condition, ";");
    kernel.line("nd_check(&nd_fault, ", ok, ", ", kernel.checks.size(), ", ", three_arguments(index), ", ",
                three_arguments(kernel.item), ");");
    return ok;
}

/// Whether `0 <= index < limit` needs no test here.
inline bool is_proved(builder& kernel, term_id index, term_id limit, bool may_stray = false) {
    return kernel.bounds.is_always_below(index, limit) ||
           (kernel.is_interior && kernel.bounds.oblige(index, limit, may_stray));
}

inline std::string both(const std::string& a, const std::string& b) {
    return a.empty() || b.empty() ? a + b : text("(", a, " & ", b, ")");
}

/// The condition that `index` lies within `extent`, without the axes where that is proved. It may be empty.
inline std::string unproved_bounds(builder& kernel, const values& index, const values& extent, bool may_stray = false) {
    std::string condition;
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
        const value &k = index[axis], &size = extent[axis];
        if (is_proved(kernel, kernel.bound_of(k), kernel.bound_of(size), may_stray)) continue;
        condition = both(condition, kernel.narrow(k, size)
                                        ? text("((uint)", as_int(k.code), " < (uint)", as_int(size.code), ")")
                                        : text("((ulong)", k.code, " < (ulong)", size.code, ")"));
    }
    return condition;
}

/// Guards `place` with the test that `index` lies within `extent`. Returns the test's name, or nothing if it is proved.
inline std::string guard_bounds(builder& kernel, value& place, const std::string& name, const values& index,
                                const values& extent) {
    const std::string condition = unproved_bounds(kernel, index, extent);
    if (condition.empty()) return {};
    std::string ok = emit_check(kernel, bare(condition), fault_kind::read, name, index, extent);
    place.guard = both(place.guard, ok);
    place.sites.push_back(kernel.checks.size() - 1);
    return ok;
}

/// The statements that end a kernel with checks.
inline std::string fault_report(builder& kernel) {
    if (kernel.checks.empty()) return {};
    std::string extents;
    for (std::size_t k = 0; k < kernel.checks.size(); ++k) {
        extents += text("case ", k + 1, ":");
        for (std::size_t axis = 0; axis < kernel.checks[k].extent.size(); ++axis)
            extents += text(" nd_record->extent[", axis, "] = ", kernel.checks[k].extent[axis], ";");
        extents += " break;\n";
    }
    std::string unflatten;
    if (kernel.is_flat && kernel.rank > 1)
        unflatten =
            fill(R"(
nd_fault.item_z = nd_fault.item_x / $width / $height;
nd_fault.item_y = nd_fault.item_x / $width % $height;
nd_fault.item_x %= $width;
)",
                 {{"width", kernel.input(setting::whole, 0).code}, {"height", kernel.input(setting::whole, 1).code}});
    return fill(
        R"(
if (nd_fault.site > 0 && atomic_xchg(nd_claim, 1) == 0) {
    $unflatten
    vstore3((long3)(nd_fault.x, nd_fault.y, nd_fault.z), 0, nd_record->index);
    vstore3((long3)(nd_fault.item_x, nd_fault.item_y, nd_fault.item_z), 0, nd_record->item);
    switch (nd_fault.site) {
        $extents
    }
    nd_record->site = (int)$first_site + nd_fault.site - 1;
}
)",
        {{"first_site", kernel.input(setting::first_site, 0).code}, {"unflatten", unflatten}, {"extents", extents}});
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <string>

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
    int is_hasty, is_suspect;
    long rival_x, rival_y, rival_z;
} nd_fault_note;
)";

inline constexpr const char* noting =
    R"(void nd_check(nd_fault_note* fault, bool ok, int site, long x, long y, long z, long ix, long iy, long iz) {
    if (__builtin_expect(!ok, 0) && fault->site == 0)
        *fault = (nd_fault_note){site, 0, x, y, z, ix, iy, iz, fault->is_hasty, fault->is_suspect};
}
)";

inline constexpr const char* race_noting = R"(
void nd_check_race(nd_fault_note* fault, bool ok, int site, long x, long y, long z, long ix, long iy, long iz,
                   long rx, long ry, long rz) {
    if (__builtin_expect(!ok, 0) && fault->site == 0)
        *fault = (nd_fault_note){site, 0, x, y, z, ix, iy, iz, fault->is_hasty, fault->is_suspect, rx, ry, rz};
}
)";

// Noting operands takes a branch for each operation, and keeps a loop from vectorising. So where a work-item's work can
// be done twice, it is first done *hastily*, which gathers only whether any arithmetic has failed. If some has, a
// second pass finds out what.
inline constexpr const char* arithmetic_noting = R"(
void nd_check_arithmetic(nd_fault_note* fault, uint bad, int site, long x, long y, long z, long ix, long iy, long iz) {
    if (fault->is_hasty)
        fault->is_suspect |= bad;
    else
        nd_check(fault, bad == 0, site, x, y, z, ix, iy, iz);
}
)";

// The text stands twice, since NVIDIA's compiler does not unroll a loop over the two passes, and then takes 16 times as
// long. The copies may round differently, and so the second may miss a conversion that was only just out of range.
inline constexpr const char* hasty_then_careful = R"(
nd_fault.is_hasty = 1;
{
    $body
}
if (__builtin_expect(nd_fault.is_suspect != 0, 0)) {
    $other_labels
    nd_fault = (nd_fault_note){0};
    $body
    if (nd_fault.site == 0) nd_fault.site = $unexplained;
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
    return (fault->site | fault->is_suspect) != 0;
}
)";

inline constexpr const char* has_faulted = "(nd_fault.site | nd_fault.is_suspect) != 0";

inline void require_fault_function(kernel_text& kernel, const char* definition) {
    kernel.require_fault_record();
    kernel.types.require(fault_types);
    kernel.types.require(definition);
}

/// The test of whether to give up on this many turns. `in_concert`, a group's faults are in the variable `nd_halt`.
inline std::string is_halted(kernel_text& kernel, const std::string& turns, bool in_concert) {
    require_fault_function(kernel, halting_test);
    return text("nd_halted(&nd_fault, nd_claim, ", turns, ")", in_concert ? " || nd_halt" : "");
}

/// The statement that notes a fault unless `ok` holds. For arithmetic, that is a word instead, which must be zero.
inline std::string noting_of(kernel_text& kernel, const std::string& ok, const fault_site& site, const c_values& index,
                             const c_values& item, const c_values& extent) {
    require_fault_function(kernel, site.is_race() ? race_noting : noting);
    if (site.is_arithmetic()) kernel.types.require(arithmetic_noting);
    printed_check made{site, {}};
    // An extent is fixed for the launch, but a race has a rival in its place, who has to be noted.
    for (std::size_t axis = 0; axis < extent.size(); ++axis)
        made.extent.push_back(site.is_race() ? text("nd_fault.rival_", axis_names[axis]) : extent[axis].text);
    std::string shown;
    for (const c_values* numbers : {&index, &item, &extent})
        for (std::size_t axis = 0; axis < 3 && (numbers != &extent || site.is_race()); ++axis)
            shown += text(", ", axis < numbers->size() ? (*numbers)[axis].text : "0");
    return text("nd_check",
                site.is_arithmetic() ? "_arithmetic"
                : site.is_race()     ? "_race"
                                     : "",
                "(&nd_fault, ", ok, ", ", kernel.add_check(std::move(made)), shown, ");\n");
}

/// A kernel's statements, done hastily first.
inline std::string in_two_passes(kernel_text& kernel, const std::string& body) {
    const fault_site unexplained{.kind = fault_kind::conversion,
                                 .where = kernel.program.where,
                                 .name = "a result that depends on rounding",
                                 .names_item = false,
                                 .limit = "its type"};
    std::string other_labels;
    for (const std::string& label : kernel.labels)
        other_labels += text("#define ", label, " ", label, "_again\n");
    return fill(hasty_then_careful,
                {{"body", body}, {"other_labels", other_labels}, {"unexplained", kernel.add_check({unexplained, {}})}});
}

inline constexpr const char* fault_reporting = R"(
if (nd_fault.site > 0 && atomic_xchg(nd_claim, 1) == 0) {
    $unflatten
    vstore3((long3)(nd_fault.x, nd_fault.y, nd_fault.z), 0, nd_record->index);
    vstore3((long3)(nd_fault.item_x, nd_fault.item_y, nd_fault.item_z), 0, nd_record->item);
    switch (nd_fault.site) {
        $extents
    }
    nd_record->site = (int)$first_site + nd_fault.site - 1;
}
)";

inline constexpr const char* fault_unflattening = R"(
nd_fault.item_z = nd_fault.item_x / $width / $height;
nd_fault.item_y = nd_fault.item_x / $width % $height;
nd_fault.item_x %= $width;
)";

/// The statements that end a kernel with these checks.
inline std::string fault_report(kernel_text& kernel, const lean_vector<printed_check>& checks) {
    if (checks.empty()) return {};
    std::string extents, unflatten;
    for (std::size_t k = 0; k < checks.size(); ++k) {
        extents += text("case ", k + 1, ":");
        for (std::size_t axis = 0; axis < checks[k].extent.size(); ++axis)
            extents += text(" nd_record->extent[", axis, "] = ", checks[k].extent[axis], ";");
        extents += " break;\n";
    }
    if (kernel.form.is_flat && kernel.form.rank > 1)
        unflatten = fill(fault_unflattening,
                         {{"width", kernel.input(setting::whole, 0)}, {"height", kernel.input(setting::whole, 1)}});
    return fill(fault_reporting,
                {{"first_site", kernel.input(setting::first_site, 0)}, {"unflatten", unflatten}, {"extents", extents}});
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

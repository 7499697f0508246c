#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <algorithm>
#include <string>

// A work-item notes its first failed check in private variables, and reports it once, at the end of the kernel.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline constexpr const char* fault_types = R"(typedef struct {
    int site, unused;
    long index[$most], extent[$most], item[$most];
} nd_fault_record;
typedef struct {
    int site;
    uint turns;
    long $index, $item;
    int is_hasty, is_suspect;
    long $rival;
} nd_fault_note;
)";

inline constexpr const char* noting =
    R"(void nd_check(nd_fault_note* fault, bool ok, int site, $parameters) {
    if (__builtin_expect(!ok, 0) && fault->site == 0)
        *fault = (nd_fault_note){site, 0, $arguments, fault->is_hasty, fault->is_suspect};
}
)";

inline constexpr const char* race_noting = R"(
void nd_check_race(nd_fault_note* fault, bool ok, int site, $parameters,
                   $rival_parameters) {
    if (__builtin_expect(!ok, 0) && fault->site == 0)
        *fault = (nd_fault_note){site, 0, $arguments, fault->is_hasty, fault->is_suspect, $rival_arguments};
}
)";

// Noting operands takes a branch for each operation, and keeps a loop from vectorising. So where a work-item's work can
// be done twice, it is first done *hastily*, which gathers only whether any arithmetic has failed. If some has, a
// second pass finds out what.
inline constexpr const char* arithmetic_noting = R"(
void nd_check_arithmetic(nd_fault_note* fault, uint bad, int site, $parameters) {
    if (fault->is_hasty)
        fault->is_suspect |= bad;
    else
        nd_check(fault, bad == 0, site, $arguments);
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

/// How many coordinates a kernel notes of each index and item.
inline int noted_axes(const kernel_text& kernel) {
    int axes = std::max(kernel.form.rank, grid_rank);
    for (const ir::body& code : kernel.program.bodies)
        for (const fault_site& site : code.sites)
            axes = std::max({axes, site.rank, site.item_rank});
    return axes;
}

/// The texts above, with their lists of coordinates.
inline std::string with_coordinates(const char* definition, int axes) {
    const auto each = [&](const char* prefix) {
        std::string list;
        for (int axis = 0; axis < axes; ++axis)
            list += text(axis == 0 ? "" : ", ", prefix, axis_names[axis]);
        return list;
    };
    return fill(definition, {{"most", max_rank},
                             {"index", each("")},
                             {"item", each("item_")},
                             {"rival", each("rival_")},
                             {"parameters", text(each("long "), ", ", each("long i"))},
                             {"arguments", text(each(""), ", ", each("i"))},
                             {"rival_parameters", each("long r")},
                             {"rival_arguments", each("r")}});
}

inline void require_fault_function(kernel_text& kernel, const char* definition) {
    if (kernel.fault_axes == 0) {
        kernel.fault_axes = noted_axes(kernel);
        kernel.require_fault_record();
        kernel.types.require(with_coordinates(fault_types, kernel.fault_axes));
    }
    kernel.types.require(with_coordinates(definition, kernel.fault_axes));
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
    if (site.is_arithmetic()) require_fault_function(kernel, arithmetic_noting);
    printed_check made{site, {}};
    // An extent is fixed for the launch, but a race has a rival in its place, who has to be noted.
    for (std::size_t axis = 0; axis < extent.size(); ++axis)
        made.extent.push_back(site.is_race() ? text("nd_fault.rival_", axis_names[axis]) : extent[axis].text);
    std::string shown;
    for (const c_values* numbers : {&index, &item, &extent})
        for (std::size_t axis = 0; axis < to_size(kernel.fault_axes) && (numbers != &extent || site.is_race()); ++axis)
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
    $further_axes
    switch (nd_fault.site) {
        $extents
    }
    nd_record->site = (int)$first_site + nd_fault.site - 1;
}
)";

/// Turns the item's number, which a flat kernel has noted as its x, into its coordinates.
inline std::string fault_unflattening(kernel_text& kernel) {
    const int last = std::max(kernel.form.rank, grid_rank) - 1;
    std::string rest = "nd_fault.item_x", lines = text(rest, " %= ", kernel.input(setting::whole, 0), ";\n");
    for (int axis = 1; axis <= last; ++axis) {
        rest += " / " + kernel.input(setting::whole, axis - 1);
        lines.insert(0, text("nd_fault.item_", axis_names[axis], " = ", rest,
                             axis < last ? " % " + kernel.input(setting::whole, axis) : "", ";\n"));
    }
    return lines;
}

/// The statements that end a kernel with these checks.
inline std::string fault_report(kernel_text& kernel, const lean_vector<printed_check>& checks) {
    if (checks.empty()) return {};
    std::string extents, further_axes;
    for (int axis = grid_rank; axis < kernel.fault_axes; ++axis)
        further_axes += fill("nd_record->index[$n] = nd_fault.$a;\nnd_record->item[$n] = nd_fault.item_$a;\n",
                             {{"n", axis}, {"a", axis_names[axis]}});
    for (std::size_t k = 0; k < checks.size(); ++k) {
        extents += text("case ", k + 1, ":");
        for (std::size_t axis = 0; axis < checks[k].extent.size(); ++axis)
            extents += text(" nd_record->extent[", axis, "] = ", checks[k].extent[axis], ";");
        extents += " break;\n";
    }
    const std::string unflatten = kernel.form.is_flat && kernel.form.rank > 1 ? fault_unflattening(kernel) : "";
    return fill(fault_reporting, {{"first_site", kernel.input(setting::first_site, 0)},
                                  {"unflatten", unflatten},
                                  {"further_axes", further_axes},
                                  {"extents", extents}});
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

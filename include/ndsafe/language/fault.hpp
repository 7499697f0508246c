#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/core/type.hpp>

#include <bit>
#include <cstdint>
#include <limits>
#include <locale>
#include <sstream>
#include <string>
#include <string_view>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

enum class fault_kind : std::uint8_t {
    read,
    write,
    halo,
    division,
    overflow,
    shift,
    conversion,
    race_of_items, // of an item kernel
    race_of_groups,
    race_in_phase,   // of the items of one group
    race_of_indices, // that the items of one group share out in a phase
    segment,         // its offsets: the fault's index is its number, its beginning and its end
    access,          // a read or a write, through a reference on the host
};

/// One check in a kernel: all that is known about its fault before the kernel runs.
struct fault_site {
    fault_kind kind = fault_kind::read;
    std::string where; // "the kernel at lattice.cpp:31", or "nd::gather"; of a helper, also what it is called from
    std::string name; // of the view or array; of a division, its sign; of arithmetic, the operation, with a placeholder
                      // for each operand
    int rank = 1;
    int item_rank = 1;
    bool at_group = false;  // the fault is in group-level code, so the item is a group
    bool names_item = true; // false where the items are not those that the user knows
    std::string limit{};    // of arithmetic: the type of its result, or the counts that a shift may have
    std::string argument{}; // what the launched kernel calls the view, if a helper has another name for it

    bool is_arithmetic() const { return kind >= fault_kind::overflow && kind <= fault_kind::conversion; }
    bool is_race() const { return kind >= fault_kind::race_of_items && kind <= fault_kind::race_of_indices; }

    bool operator==(const fault_site&) const = default;
};

/// What a kernel writes when a check fails. The device has a struct of the same layout.
struct fault_record {
    std::int32_t site = 0; // 0 until there is a fault
    std::int32_t unused = 0;
    shape_t index{};  // of a division or other arithmetic: the bits of its operands
    shape_t extent{}; // of a halo fault: the first index held along the last axis, then the end; of a race: the rival
    shape_t item{};
};

/// What stands for an operand of this type in the `name` of a site.
inline const char* placeholder_for(const type& scalar) {
    if (scalar.kind == type_kind::floating) return scalar.size == 4 ? "%f" : "%d";
    return scalar.kind == type_kind::signed_integer ? "%i" : "%u";
}

/// Replaces the k-th placeholder in a site's `name` with `spell(k, its letter)`.
template <class Spell>
std::string with_operands(std::string_view name, Spell spell) {
    std::string result;
    int k = 0;
    for (std::size_t at = 0; at < name.size(); ++at)
        if (name[at] == '%')
            result += spell(k++, name[++at]);
        else
            result += name[at];
    return result;
}

inline std::string operand_text(index_t bits, char form) {
    if (form == 'i') return text(bits);
    if (form == 'u') return text(static_cast<std::uint64_t>(bits));
    std::ostringstream shown;
    shown.imbue(std::locale::classic());
    shown.precision(form == 'f' ? std::numeric_limits<float>::max_digits10 : std::numeric_limits<double>::max_digits10);
    shown << (form == 'f' ? double{std::bit_cast<float>(static_cast<std::int32_t>(bits))}
                          : std::bit_cast<double>(bits));
    return shown.str();
}

inline std::string position_text(const shape_t& position, int rank) {
    return rank == 1 ? text(position[0]) : text("(", join(position, rank, ", "), ")");
}

/// The element that a fault is about, as in "bins[3]" or "image(3, 4)".
inline std::string element_text(const fault_site& site, const fault_record& fault) {
    return site.name + (site.rank == 1 ? text("[", fault.index[0], "]") : position_text(fault.index, site.rank));
}

inline race_error explain_race(const fault_site& site, const fault_record& fault) {
    const bool is_in_phase = site.kind >= fault_kind::race_in_phase;
    const char* const party = site.kind == fault_kind::race_of_groups    ? "group "
                              : site.kind == fault_kind::race_of_indices ? "index "
                                                                         : "item ";
    const std::string rival = fault.extent[0] < 0 ? "another" : party + position_text(fault.extent, site.item_rank);
    return race_error{text(
        "data race in ", site.where, ": ", party, position_text(fault.item, site.item_rank), " and ", rival,
        " both use ", element_text(site, fault), is_in_phase ? " in one phase" : "", ", and at least one writes it; ",
        is_in_phase ? "use two phases, or atomics" : "give each its own element to write, or use nd::atomic")};
}

inline bounds_error explain_segment(const fault_site& site, const fault_record& fault) {
    const index_t begin = fault.index[1], end = fault.index[2], size = fault.extent[0];
    const std::string problem = begin < 0 || end > size ? text("which leaves the source of ", size, " elements")
                                : begin > end           ? "but offsets must not fall"
                                                        : "so it has no element whose position could be given";
    return bounds_error{text("bad offsets in ", site.where, ": segment ", fault.index[0], " is from ", begin, " up to ",
                             end, ", ", problem)};
}

inline bounds_error explain(const fault_site& site, const fault_record& fault) {
    if (site.kind == fault_kind::segment) return explain_segment(site, fault);
    const std::string at = !site.names_item ? ""
                                            : text(site.at_group ? ", at group " : ", at item ",
                                                   position_text(fault.item, site.item_rank));
    if (site.is_arithmetic()) {
        const char* const what = site.kind == fault_kind::overflow ? "signed overflow"
                                 : site.kind == fault_kind::shift  ? "shift out of range"
                                                                   : "conversion out of range";
        const auto operand = [&](int k, char form) { return operand_text(fault.index[k], form); };
        return bounds_error{text(what, " in ", site.where, ": ", with_operands(site.name, operand),
                                 site.kind == fault_kind::shift ? " needs a count from " : " does not fit in ",
                                 site.limit, at)};
    }
    if (site.kind == fault_kind::division)
        return bounds_error{text(fault.index[1] == 0 ? "integer division by zero" : "integer division overflows",
                                 " in ", site.where, ": ", fault.index[0], " ", site.name, " ", fault.index[1], at)};

    const std::string access = element_text(site, fault);
    const std::string passed_as =
        site.argument.empty() ? "" : text("; `", site.name, "` is the kernel's `", site.argument, "`");
    if (site.kind == fault_kind::halo)
        return bounds_error{text("read beyond the halo in ", site.where, ": ", access, " where this device holds ",
                                 fault.extent[0], " to ", fault.extent[1] - 1, " of the last axis", at, passed_as,
                                 "; widen the nd::halo")};
    const char* verb = site.kind == fault_kind::read ? "read" : site.kind == fault_kind::write ? "write" : "access";
    return bounds_error{text("out-of-bounds ", verb, " in ", site.where, ": ", access, " with extent ",
                             join(fault.extent, site.rank, "x"), at, passed_as)};
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/text.hpp>

#include <cstdint>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

enum class fault_kind : std::uint8_t {
    read,
    write,
    halo,
    division,
    access, // a read or a write, through a reference on the host
};

/// One check in a kernel: all that is known about its fault before the kernel runs.
struct fault_site {
    fault_kind kind = fault_kind::read;
    std::string where; // "the kernel at lattice.cpp:31", or "nd::gather"
    std::string name;  // of the view or array
    int rank = 1;
    int item_rank = 1;
    bool at_group = false; // the fault is in group-level code, so the item is a group

    bool operator==(const fault_site&) const = default;
};

/// What a kernel writes when a check fails. The device has a struct of the same layout.
struct fault_record {
    std::int32_t site = 0; // 0 until there is a fault
    std::int32_t unused = 0;
    shape_t index{};  // of a division: the dividend, then the divisor
    shape_t extent{}; // of a halo fault: the first index held along the last axis, then the end
    shape_t item{};
};

inline bounds_error explain(const fault_site& site, const fault_record& fault) {
    const std::string position = join(fault.item, site.item_rank, ", ");
    const std::string at =
        text(site.at_group ? ", at group " : ", at item ", site.item_rank == 1 ? position : text("(", position, ")"));
    if (site.kind == fault_kind::division)
        return bounds_error{text(fault.index[1] == 0 ? "integer division by zero" : "integer division overflows",
                                 " in ", site.where, ": ", fault.index[0], " / ", fault.index[1], at)};

    const bool is_flat = site.rank == 1;
    const std::string access =
        text(site.name, is_flat ? "[" : "(", join(fault.index, site.rank, ", "), is_flat ? "]" : ")");
    if (site.kind == fault_kind::halo)
        return bounds_error{text("read beyond the halo in ", site.where, ": ", access, " where this device holds ",
                                 fault.extent[0], " to ", fault.extent[1] - 1, " of the last axis", at,
                                 "; widen the nd::halo")};
    const char* verb = site.kind == fault_kind::read ? "read" : site.kind == fault_kind::write ? "write" : "access";
    return bounds_error{text("out-of-bounds ", verb, " in ", site.where, ": ", access, " with extent ",
                             join(fault.extent, site.rank, "x"), at)};
}

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/scan/tile_writer.hpp>

#include <string>

// A selection counts the values that each tile keeps, and moves them to the front of its slots. Its carry is then where
// they go. It writes no more than the destination holds, and the last tile gives the count of all.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

struct selection_form : tile_form {};

inline constexpr const char* keeping_in_loop = R"(
$element nd_element;
$read
nd_values[nd_total] = nd_element.$value;
nd_total += nd_element.$is_kept != 0;
)";

inline constexpr const char* keeping_in_slots = R"(
$element nd_element;
$read
nd_values[nd_place] = nd_element.$value;
nd_flags[nd_place] = nd_element.$is_kept;
)";

inline constexpr const char* counting_run = R"(
nd_kept = 0;
#pragma unroll
for (int nd_k = 0; nd_k < $run; ++nd_k)
    if (nd_member * $run + nd_k < nd_length) nd_kept |= (uint)(nd_flags[nd_member * $run + nd_k] != 0) << nd_k;
nd_total = popcount(nd_kept);
)";

inline constexpr const char* packing_runs = R"(
$type nd_run[$run];
#pragma unroll
for (int nd_k = 0; nd_k < $run; ++nd_k) nd_run[nd_k] = nd_values[nd_member * $run + nd_k];
barrier(CLK_LOCAL_MEM_FENCE);
int nd_packed = (int)nd_before;
#pragma unroll
for (int nd_k = 0; nd_k < $run; ++nd_k)
    if (nd_kept >> nd_k & 1) nd_values[nd_packed++] = nd_run[nd_k];
barrier(CLK_LOCAL_MEM_FENCE);
)";

inline constexpr const char* writing_kept = R"(
const int nd_written = (int)clamp($room - nd_carry, 0L, (long)nd_all);
for (int nd_k = nd_member; nd_k < nd_written; nd_k += $team) $destination = nd_values[nd_k];
if (nd_own == nd_tiles - 1 && nd_member == 0) $count = nd_carry + nd_all;
)";

class selection_writer : tile_writer {
public:
    selection_writer(const ir::program& lowered, const operands& all, const target& device, const selection_form& form)
        : tile_writer{lowered, all, device, form} {}

    generated_kernel write_all() {
        const selection_roles roles{kernel_.all};
        const type &pair = *kernel_.all[0].of, &value = *pair.fields[0].of;
        const combination counts{kernel_.position_type(), form_.is_narrow ? 4 : 8, "0",
                                 [](const std::string& into, const std::string& earlier, const std::string& later) {
                                     return text(into, " = ", earlier, " + ", later, ";\n");
                                 }};
        std::string total = plain_bounds() + text(counts.type, " nd_total = 0;\n"), results;
        total += read_tile([&] {
            return fill(form_.is_loop() ? keeping_in_loop : keeping_in_slots,
                        {{"element", element_type()},
                         {"read", read("nd_element")},
                         {"value", kernel_.types.member_name(pair, 0)},
                         {"is_kept", kernel_.types.member_name(pair, 1)}});
        });
        declare_slots(kernel_.types.name(value), value.size, "nd_values");
        if (!form_.is_loop()) {
            declare_slots("uchar", 1, "nd_flags");
            kernel_.declare("uint nd_kept; // a bit for each element of the run");
            total += fill(counting_run, {{"run", form_.run}});
            results = fill(packing_runs, {{"type", kernel_.types.name(value)}, {"run", form_.run}});
        }
        total += team_scan(kernel_, counts, form_.teams(), "nd_before", "nd_all");
        results += fill(writing_kept, {{"room", size_of(roles.destination)},
                                       {"team", form_.team},
                                       {"destination", element_of(roles.destination, "nd_carry + nd_k")},
                                       {"count", element_of(roles.count, "0")}});
        return around(counts, total, results);
    }
};

inline generated_kernel write_kernel(const selection_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return selection_writer{lowered, all, device, form}.write_all();
}

inline traits traits_of(const selection_form& form) {
    return {{"a selection in loops", form.is_loop()},
            {"a selection in teams", !form.is_loop()},
            {"a selection in lanes", form.lanes > 1}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

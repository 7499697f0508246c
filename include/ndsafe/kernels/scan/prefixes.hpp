#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/scan/tile_writer.hpp>

#include <string>

// A scan in tiles. It goes over each run twice: for its total, and again from its carry.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

struct prefix_form : tile_form {};

// The run is moved as a whole, which lets the compiler use the widest loads and stores.
inline constexpr const char* over_run = R"(
{
    nd_slot nd_run[$run];
    #pragma unroll
    for (int nd_k = 0; nd_k < $run; ++nd_k) nd_run[nd_k] = nd_slots$slot;
    #pragma unroll
    for (int nd_k = 0; nd_k < $run; ++nd_k) {
        if (nd_member * $run + nd_k >= nd_length) {
            nd_run[nd_k] = (nd_slot){0};
            continue;
        }
        $step
    }
    $store
}
)";

inline constexpr const char* storing_run = R"(
#pragma unroll
for (int nd_k = 0; nd_k < $run; ++nd_k) nd_slots$slot = nd_run[nd_k];
)";

class prefix_writer : tile_writer {
public:
    prefix_writer(const ir::program& lowered, const operands& all, const target& device, const prefix_form& form)
        : tile_writer{lowered, all, device, form} {}

    generated_kernel write_all() {
        declare_slots_of_steps();
        const combination totals = accumulators();
        const std::string here = "nd_slots" + slot("nd_place");
        const std::string held = form_.is_loop() ? here : "nd_run[nd_k]";

        std::string total = plain_bounds() + text(totals.type, " nd_total = ", totals.identity, ";\n");
        if (form_.is_loop())
            total += read_tile([&] { return read(here + ".element") + add(here + ".element"); });
        else
            total += read_tile([&] { return read(here + ".element"); }) + each_of_run(add(held + ".element"), false);
        total += team_scan(kernel_, totals, form_.teams(), "nd_before", "nd_all");

        std::string results = text(totals.type, " nd_total;\n", totals.combine("nd_total", "nd_carry", "nd_before"));
        const std::string step = scan_step(held + ".element", held + ".result");
        if (!form_.is_loop()) results += each_of_run(step, true);
        results += write_tile(scan_roles{kernel_.all}.destination,
                              [&] { return (form_.is_loop() ? step : "") + write(here + ".result"); });
        return around(totals, total, results);
    }

private:
    std::string each_of_run(const std::string& step, bool stores) {
        const std::string place = slot(text("nd_member * ", form_.run, " + nd_k"));
        return fill(over_run, {{"run", form_.run},
                               {"slot", place},
                               {"step", step},
                               {"store", stores ? fill(storing_run, {{"run", form_.run}, {"slot", place}}) : ""}});
    }
};

inline generated_kernel write_kernel(const prefix_form& form, const ir::program& lowered, const operands& all,
                                     const target& device) {
    return prefix_writer{lowered, all, device, form}.write_all();
}

inline traits traits_of(const prefix_form& form) {
    return {{"a scan in loops", form.is_loop()},
            {"a scan in teams", !form.is_loop()},
            {"a scan in lanes", form.lanes > 1},
            {"a scan of a costly source", !form.is_loop() && !form.is_unrolled},
            {"a scan of short lines", !form.is_chained},
            {"a scan of long lines side by side", form.is_chained && form.columns > 1},
            {"a scan in tiles and in place", form.is_chained && form.has_aliases}};
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

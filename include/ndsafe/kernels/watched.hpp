#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/second_look.hpp>
#include <ndsafe/ir/passes/watch.hpp>
#include <ndsafe/kernels/parts/lower_kernel.hpp>
#include <ndsafe/kernels/schedules.hpp>

#include <cstddef>
#include <string>

// A kernel that looks for races runs on the schedule of the one that it was made from. Only its lowering differs.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

struct race_search {
    bool by_owners;   // or else by a second look
    bool is_screened; // this and the next are as in `ir::watch_request`
    bool is_hashed = false;
};

/// The operand that follows the user's, and says what to look for. `is_watched` has a byte for each of the subjects.
inline operand request_for(race_search how, const std::string& is_watched) {
    return {.of = &type_of<std::uint8_t>,
            .bytes = std::string{static_cast<char>(how.by_owners), static_cast<char>(how.is_screened),
                                 static_cast<char>(how.is_hashed)} +
                     is_watched};
}

/// Rewrites a kernel's body as the request among its operands says.
inline ir::body with_watch(ir::body code, const operands& all) {
    const std::size_t own = all.size() - ir::watch_operand_count - 1;
    const char* next = all[own].bytes.data();
    const race_search how{*next++ != 0, *next++ != 0, *next++ != 0};
    ir::watch_request request{ir::find_subjects(code), own + 1, all[0].code->where(), how.is_screened, how.is_hashed};
    request.subjects.erase_if([&](const ir::subject& /*each*/) { return *next++ == 0; });
    return (how.by_owners ? ir::watch_for_races : ir::second_look)(std::move(code), request);
}

inline ir::program lower_watched(const operands& all, const launch_shape& shape, const target& device) {
    ir::program kernel{all[0].code->where(), {}, {}};
    ir::add_body(kernel, with_watch(ir::lower(all, shape.range.group, device.has_doubles), all),
                 kernel_text::purpose_on(device), all);
    return kernel;
}

/// The schedule for a kernel whose operands are followed by a request and by the `ir::watch_operand`s. One that comes
/// after the plain kernel must leave that one's totals alone, so it runs as an item kernel, which drops its own.
inline schedule watched(const schedule& plain, race_search how) {
    const bool comes_after = !how.by_owners || how.is_screened;
    schedule made = plain.leaves_totals && comes_after ? item_schedule : plain;
    made.lower = made.lower_watched != nullptr ? made.lower_watched : lower_watched;
    return made;
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/second_look.hpp>
#include <ndsafe/ir/passes/watch.hpp>
#include <ndsafe/kernels/parts/lower_kernel.hpp>
#include <ndsafe/kernels/schedule.hpp>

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

inline ir::program lower_watched(const operands& all, const launch_shape& shape, const target& device) {
    const std::size_t own = all.size() - ir::watch_operand_count - 1;
    const char* next = all[own].bytes.data();
    const race_search how{*next++ != 0, *next++ != 0, *next++ != 0};
    ir::body code = ir::lower({all.begin(), all.begin() + own}, shape.range.group, device.has_doubles);
    ir::program kernel{all[0].code->where(), {}, {}};
    ir::watch_request request{ir::find_subjects(code), own + 1, kernel.where, how.is_screened, how.is_hashed};
    request.subjects.erase_if([&](const ir::subject& /*each*/) { return *next++ == 0; });
    code = (how.by_owners ? ir::watch_for_races : ir::second_look)(std::move(code), request);
    ir::add_body(kernel, std::move(code), kernel_text::purpose_on(device), all);
    return kernel;
}

/// The schedule for a kernel whose operands are followed by a request and by the `ir::watch_operand`s.
inline schedule watched(schedule plain) {
    plain.lower = lower_watched;
    return plain;
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

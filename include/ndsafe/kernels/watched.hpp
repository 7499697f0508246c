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

enum class race_search : std::uint8_t { by_owners, by_second_look };

/// The operand that follows the user's, and says what to look for. `is_watched` has a byte for each of the subjects.
inline operand request_for(race_search how, const std::string& is_watched) {
    return {.of = &type_of<std::uint8_t>, .bytes = static_cast<char>(how) + is_watched};
}

inline ir::program lower_watched(const operands& all, const launch_shape& shape, const target& device) {
    const std::size_t own = all.size() - ir::watch_operand_count - 1;
    const std::string& request = all[own].bytes;
    ir::body code = ir::lower({all.begin(), all.begin() + own}, shape.range.group, device.has_doubles);
    lean_vector<ir::subject> subjects = ir::find_subjects(code);
    std::size_t k = 0;
    subjects.erase_if([&](const ir::subject& /*each*/) { return request[++k] == 0; });

    ir::program kernel{all[0].code->where(), {}, {}};
    code = request[0] == static_cast<char>(race_search::by_owners)
               ? ir::watch_for_races(std::move(code), subjects, own + 1, kernel.where)
               : ir::second_look(std::move(code), subjects, kernel.where);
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

#pragma once

#include <ndsafe/algorithm/reduce_into.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/distributed/dispatch.hpp>
#include <ndsafe/distributed/launch.hpp>
#include <ndsafe/distributed/reduce.hpp>
#include <ndsafe/distributed/run.hpp>

#include <cstddef>
#include <string>

namespace ndsafe {

namespace detail {

/// Starts a kernel with reducers on every device. Returns the bytes of the tuple of its results, on every process.
inline std::string reduce_items(const group_state& group, const reducer_launch& given, const reduction& steps) {
    const int rank = given.range.rank;
    const auto rehearse_piece = [&](const local_piece& local) {
        rehearse({local.on, as_one_tile(local.shape), first_pass_of(local.all, rank, steps)},
                 codegen::reducer_schedule);
    };
    const lean_vector<local_piece> pieces =
        ready_pieces(group, given.range, resolved(group, given.kernel), rehearse_piece);
    lean_vector<piece_source> totals;
    group.together({"enqueue", given.range.extent}, [&] {
        for (const local_piece& local : pieces) {
            const index_t items = local.shape.range.extent.product();
            const operands all = first_pass_of(unnested(local.on, local.all, items), rank, steps);
            pending_launch launch{local.on, codegen::reducer_schedule, as_one_tile(local.shape), all};
            launch.run();
            totals.push_back({local.on, {0, 1}, {launch.totals()}});
            start_now(local.on);
        }
    });
    const lean_vector<piece> all = cut_into_pieces(group, given.range, given.kernel, given.kernel[0].code->where());
    return concluded(group, steps,
                     reduce_pieces(group, {all.data(), all.size()}, {totals.data(), totals.size()}, unfinished(steps),
                                   ordering::any));
}

NDSAFE_DETAIL_ENTRY void launch_with_reducers(const group_state& group, const reducer_launch& given) {
    group.together({"the reducers of a launch"}, [&] {
        given.check_not_empty();
        for (const reducer_target& each : given.targets)
            check_destination(group, each.destination, "nd::reduce_into");
    });
    const bool is_empty = given.range.extent.empty();
    if (is_empty) dispatch(group, given.range, given.kernel); // for its checks
    const reduction steps = given.steps();
    const std::string tuple = is_empty ? "" : reduce_items(group, given, steps);
    for (std::size_t k = 0; k < given.targets.size(); ++k) {
        const reducer_target& each = given.targets[k];
        const std::size_t offset = to_size(offset_in_tuple(steps.result(), k, given.targets.size()));
        store_result(group, each.work.steps.result(), is_empty ? each.work.of_nothing[0].bytes : tuple.substr(offset),
                     each.destination);
    }
}

} // namespace detail

/// `launch` on a group for a kernel that has reducers. Each destination is host memory or an `nd::partitioned`. It
/// waits, as the devices' totals meet on the host. Under MPI, every rank gets the results.
template <launch_range Range, device_function Kernel, class... Arguments>
    requires detail::has_reducer_argument<Arguments...>
void launch(const device_group& devices, const Range& range, const Kernel& kernel, Arguments&&... arguments) {
    if constexpr (detail::launch_check<detail::runs_on::device, Range::rank, Kernel, Arguments...>::value)
        detail::launch_with_reducers(*devices.state(), detail::reducer_launch_of(range.shape(), kernel, arguments...));
}

} // namespace ndsafe

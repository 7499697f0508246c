#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/runtime/races/guarded_dispatch.hpp>

#include <functional>
#include <string>

// The way in for users' kernels that have reducers. Their arguments are followed by the operands of a reduction's pass,
// and their launch is one tile, which is not empty.

namespace ndsafe::detail {

/// Enqueues what is to become of the accumulators that a kernel leaves, which are a dense view.
using totals_handler = std::function<void(const operand& totals)>;

} // namespace ndsafe::detail

#if defined(NDSAFE_COMPILED_ELSEWHERE) && !defined(NDSAFE_COMPILE_HERE)

namespace ndsafe::detail {

namespace codegen {
extern const schedule reducer_schedule;
} // namespace codegen

event guarded_reduction(const queue& q, const launch_shape& shape, const operands& all, const totals_handler& next);
std::string guarded_reduction_source(const queue& q, const launch_shape& shape, const operands& all);

} // namespace ndsafe::detail

#else

#include <ndsafe/kernels/reduce/reducers.hpp>

namespace ndsafe::detail {

/// `guarded_dispatch`, and then `next`.
NDSAFE_DETAIL_ENTRY event guarded_reduction(const queue& q, const launch_shape& shape, const operands& all,
                                            const totals_handler& next) {
    const operands ready = unnested(q, resolved(q, all), shape.range.extent.product());
    pending_launch launch{q, codegen::reducer_schedule, shape, ready};
    guard_of(launch.family(), launch.work()).run({launch, q, shape, ready});
    next(launch.totals());
    return launch.work().finish_event();
}

NDSAFE_DETAIL_ENTRY std::string guarded_reduction_source(const queue& q, const launch_shape& shape,
                                                         const operands& all) {
    return guarded_source(q, codegen::reducer_schedule, shape, all);
}

} // namespace ndsafe::detail

#endif

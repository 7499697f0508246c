#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>

#include <memory>
#include <string>

// The way in for users' kernels, which may race. The library's own cannot, and go straight to `dispatch`.

#if defined(NDSAFE_COMPILED_ELSEWHERE) && !defined(NDSAFE_COMPILE_HERE)

namespace ndsafe::detail {

event guarded_dispatch(const queue& q, const launch_shape& shape, const operands& all);
std::string guarded_source(const queue& q, const launch_shape& shape, const operands& all);
std::string unproved_view(const queue& q, const launch_shape& shape, const operands& all);

} // namespace ndsafe::detail

#else

#include <ndsafe/runtime/memory/deferred.hpp>
#include <ndsafe/runtime/races/race_guard.hpp>

namespace ndsafe::detail {

inline race_guard& guard_of(kernel_family& family, const submission& work) {
    return cache_in<race_guard>(family.races, work, family.lowered.bodies[0]);
}

inline event guarded_dispatch_fused(const queue& q, const launch_shape& shape, const operands& all) {
    pending_launch launch{q, schedule_for(shape, all), shape, all};
    if (shape.range.extent.empty())
        launch.enqueue();
    else
        guard_of(launch.family(), launch.work()).run({launch, q, shape, all});
    return launch.work().finish_event();
}

/// `dispatch`, with a `race_error` for any race.
NDSAFE_DETAIL_ENTRY event guarded_dispatch(const queue& q, const launch_shape& shape, const operands& all) {
    if (first_deferred(all) != nullptr) return guarded_dispatch(q, shape, resolved(q, all));
    if (!has_nested_filters(all)) return guarded_dispatch_fused(q, shape, all);
    return guarded_dispatch_fused(q, shape, unnested(q, all, shape.range.extent.product()));
}

inline std::string guarded_source(const queue& q, const codegen::schedule& plan, const launch_shape& shape,
                                  const operands& all) {
    pending_launch given{q, plan, shape, all};
    if (shape.range.extent.empty()) return given.source();
    const operands fused = has_nested_filters(all) ? as_if_unnested(q, all, shape.range.extent.product()) : all;
    given.restate(fused);
    return guard_of(given.family(), given.work()).source({given, q, shape, fused});
}

/// The OpenCL C that `guarded_dispatch` would run.
NDSAFE_DETAIL_ENTRY std::string guarded_source(const queue& q, const launch_shape& shape, const operands& all) {
    return guarded_source(q, schedule_for(shape, all), shape, all);
}

/// The name of a view that a launch would have to watch, or nothing.
NDSAFE_DETAIL_ENTRY std::string unproved_view(const queue& q, const launch_shape& shape, const operands& all) {
    const submission work{q};
    kernel_family& family = kernel_cache::of(work, q).family_for(schedule_for(shape, all), shape, all);
    check_extents(family.lowered, shape, all);
    const ir::subject* const unproved = guard_of(family, work).judge(family.lowered, shape, all, false);
    return unproved == nullptr ? "" : unproved->name;
}

} // namespace ndsafe::detail

#endif

#pragma once

#include <ndsafe/kernels/schedule.hpp>

// The schedules are all that refers to the passes and the printer, so a file whose library is compiled elsewhere need
// not read it.

#if defined(NDSAFE_COMPILED_ELSEWHERE) && !defined(NDSAFE_COMPILE_HERE)

namespace ndsafe::detail::codegen {

extern const schedule item_schedule, group_schedule, reduce_schedule, row_schedule;
extern const schedule scan_schedule, walk_schedule, selection_schedule, segment_schedule, bin_schedule;

} // namespace ndsafe::detail::codegen

#else

#include <ndsafe/kernels/bins/schedule.hpp>
#include <ndsafe/kernels/group/schedule.hpp>
#include <ndsafe/kernels/map/schedule.hpp>
#include <ndsafe/kernels/reduce/schedule.hpp>
#include <ndsafe/kernels/rows/schedule.hpp>
#include <ndsafe/kernels/scan/schedule.hpp>

#endif

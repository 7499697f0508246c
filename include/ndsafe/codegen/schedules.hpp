#pragma once

#include <ndsafe/codegen/schedule.hpp>

// The schedules are all that refers to the emitter, so a file whose library is compiled elsewhere need not read it.

#if defined(NDSAFE_COMPILED_ELSEWHERE) && !defined(NDSAFE_COMPILE_HERE)

namespace ndsafe::detail::codegen {

extern const schedule item_schedule, group_schedule, reduce_schedule;

} // namespace ndsafe::detail::codegen

#else

#include <ndsafe/codegen/group_schedule.hpp>
#include <ndsafe/codegen/item_schedule.hpp>
#include <ndsafe/codegen/reduce_schedule.hpp>

#endif

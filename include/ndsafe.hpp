#pragma once

// All of ndsafe but MPI, which is in <ndsafe/mpi.hpp>.

#include <ndsafe/core/complex.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/half.hpp>
#include <ndsafe/core/index.hpp>
#include <ndsafe/core/lane_wise.hpp>
#include <ndsafe/core/pair.hpp>
#include <ndsafe/core/struct.hpp>
#include <ndsafe/core/vec.hpp>
#include <ndsafe/core/version.hpp>

#include <ndsafe/range/nd_range.hpp>
#include <ndsafe/range/plan.hpp>

#include <ndsafe/language/accessor.hpp>
#include <ndsafe/language/group.hpp>
#include <ndsafe/language/item.hpp>
#include <ndsafe/language/lambda.hpp>
#include <ndsafe/language/library/complex.hpp>
#include <ndsafe/language/library/geometry.hpp>
#include <ndsafe/language/library/philox.hpp>
#include <ndsafe/language/module.hpp>
#include <ndsafe/language/per_item.hpp>
#include <ndsafe/language/reducer.hpp>
#include <ndsafe/language/saturate_cast.hpp>
#include <ndsafe/language/shared.hpp>

#include <ndsafe/runtime/launch/host_launch.hpp>
#include <ndsafe/runtime/launch/launch.hpp>
#include <ndsafe/runtime/launch/tune.hpp>
#include <ndsafe/runtime/memory/array.hpp>
#include <ndsafe/runtime/memory/view.hpp>
#include <ndsafe/runtime/memory/view_of.hpp>
#include <ndsafe/runtime/queue/event.hpp>
#include <ndsafe/runtime/queue/queue.hpp>
#include <ndsafe/runtime/raw_kernel/opencl_kernel.hpp>

#include <ndsafe/algorithm/bit_operators.hpp>
#include <ndsafe/algorithm/cast.hpp>
#include <ndsafe/algorithm/comparisons.hpp>
#include <ndsafe/algorithm/complex_maths.hpp>
#include <ndsafe/algorithm/constant.hpp>
#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/fill.hpp>
#include <ndsafe/algorithm/gather.hpp>
#include <ndsafe/algorithm/generate.hpp>
#include <ndsafe/algorithm/histogram.hpp>
#include <ndsafe/algorithm/interpolate.hpp>
#include <ndsafe/algorithm/lazy_reduce.hpp>
#include <ndsafe/algorithm/map.hpp>
#include <ndsafe/algorithm/maths.hpp>
#include <ndsafe/algorithm/operators.hpp>
#include <ndsafe/algorithm/reduce.hpp>
#include <ndsafe/algorithm/reduce_into.hpp>
#include <ndsafe/algorithm/run.hpp>
#include <ndsafe/algorithm/sample.hpp>
#include <ndsafe/algorithm/scan.hpp>
#include <ndsafe/algorithm/scatter.hpp>
#include <ndsafe/algorithm/search.hpp>
#include <ndsafe/algorithm/segments.hpp>
#include <ndsafe/algorithm/select.hpp>
#include <ndsafe/algorithm/sort.hpp>
#include <ndsafe/algorithm/where.hpp>

#include <ndsafe/distributed/copy.hpp>
#include <ndsafe/distributed/device_group.hpp>
#include <ndsafe/distributed/launch.hpp>
#include <ndsafe/distributed/partitioned.hpp>
#include <ndsafe/distributed/reduce.hpp>
#include <ndsafe/distributed/reduce_into.hpp>
#include <ndsafe/distributed/run.hpp>

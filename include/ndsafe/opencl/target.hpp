#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/ir/proof.hpp>
#include <ndsafe/opencl/quirks.hpp>

namespace ndsafe::detail::codegen {

/// What the generated text depends on, of the device that will run it.
struct target {
    bool is_cpu = false; // which schedule
    bool has_doubles = true;
    index_t max_parameter_bytes = 1024;
    index_t compute_capability = 0; // NVIDIA's major version, which says what PTX it takes
    driver_quirks quirks{};
    ir::site_set doubted = 0; // the checks on arithmetic that it must make, because a launch could not rule them out
};

} // namespace ndsafe::detail::codegen

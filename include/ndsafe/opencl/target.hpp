#pragma once

#include <ndsafe/core/index.hpp>

namespace ndsafe::detail::codegen {

/// What the generated text depends on, of the device that will run it.
struct target {
    bool is_cpu = false; // which schedule
    bool has_doubles = true;
    bool is_nvidia = false; // accepts inline PTX
    bool is_intel = false;  // its compiler needs some loops left alone
    index_t max_parameter_bytes = 1024;
    bool is_pocl = false;           // its compiler needs other loops left alone
    index_t compute_capability = 0; // NVIDIA's major version, which says what PTX it takes
};

} // namespace ndsafe::detail::codegen

#pragma once

#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/proof.hpp>
#include <ndsafe/language/fault.hpp>
#include <ndsafe/opencl/argument_block.hpp>

#include <string>

namespace ndsafe::detail::codegen {

inline constexpr const char* generated_kernel_name = "nd_kernel";

/// A kernel's OpenCL C, and how to call it: first the argument block, then the buffers, then any fault claim and
/// record, or else any local memory whose size each launch gives.
struct generated_kernel {
    std::string source;
    std::string where;
    lean_vector<std::string> remarks; // on what it checks, for the user; they also head the source
    std::string options;              // for its build, each after a space
    argument_block arguments;
    bool has_block_in_memory = false; // the block is passed in a buffer rather than by value
    lean_vector<std::size_t> buffers; // the positions of the views
    bool takes_fault_record = false;
    lean_vector<fault_site> sites;
    ir::proof bounds;
    index_t private_bytes = 0;
    index_t local_bytes = 0;
    bool may_skip_barriers = false;
    bool uses_doubles = false;
    bool uses_long_atomics = false;
};

} // namespace ndsafe::detail::codegen

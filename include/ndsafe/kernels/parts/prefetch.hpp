#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/kernels/parts/streaming.hpp>
#include <ndsafe/kernels/tuning.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

#include <string>

// Asks a CPU for memory ahead of its reads. An address need not lie within its buffer.

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The statement that prefetches the cache line that is `offset` bytes past an address.
inline std::string prefetch_line(kernel_text& kernel, const std::string& address, const std::string& offset = "") {
    kernel.types.require(prefetching);
    return text("nd_prefetch((global const char*)(", address, ")", offset.empty() ? "" : " + ", offset, ");\n");
}

/// The loop that prefetches a line in each step through `bytes`, starting `ahead` bytes past an address.
inline std::string prefetch_lines(kernel_text& kernel, const std::string& address, const std::string& bytes,
                                  index_t ahead = 0) {
    return braced(text("for (long nd_k = 0; nd_k < ", bytes, "; nd_k += ", tuning::cache_line, ")"),
                  prefetch_line(kernel, address, ahead == 0 ? "nd_k" : text("(", ahead, " + nd_k)")));
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

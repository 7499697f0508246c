#pragma once

#include <ndsafe/core/index.hpp>

/// The numbers that only affect the speed of transfers, each with its reason.
namespace ndsafe::detail::tuning {

// Transfers to and from the host.
inline constexpr index_t copy_staging_bytes = 16 << 20;    // between strided device memory and the host
inline constexpr index_t transfer_direct_bytes = 2 << 20;  // up to here the driver's own copy is as fast as ours
inline constexpr index_t transfer_chunk_bytes = 256 << 10; // per thread at a time: all work on the next batch
inline constexpr index_t transfer_batch_chunks = 16;       // each crossing of the bus costs as much as half a megabyte
inline constexpr index_t transfer_batches = 6;             // two on the bus and the rest with the threads, in 24 MiB
inline constexpr index_t transfer_threads = 12;            // at about 5 GB/s each, enough to keep up with the bus
inline constexpr index_t transfer_thread_bytes = 2 << 20;  // starting a thread costs a tenth of copying this

} // namespace ndsafe::detail::tuning

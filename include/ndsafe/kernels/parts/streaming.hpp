#pragma once

namespace ndsafe::detail::codegen {

/// Defines `nd_stream(value, address)`, an aligned store that bypasses the cache where the compiler has one.
inline constexpr const char* streaming_store = R"(#if defined(__has_builtin)
#if __has_builtin(__builtin_nontemporal_store)
#define nd_stream __builtin_nontemporal_store
#endif
#endif
#ifndef nd_stream
#define nd_stream(value, address) (*(address) = (value))
#endif
)";

/// Defines it as a plain store, for an output that is small enough to stay in the cache.
inline constexpr const char* cached_store = "#define nd_stream(value, address) (*(address) = (value))\n";

/// Defines `nd_prefetch(address)`. OpenCL's own `prefetch` does nothing on PoCL, and may not leave its buffer.
inline constexpr const char* prefetching = R"(#if defined(__x86_64__) || defined(__aarch64__)
#define nd_prefetch(address) __builtin_prefetch(address)
#else
#define nd_prefetch(address) 
#endif
)";

} // namespace ndsafe::detail::codegen

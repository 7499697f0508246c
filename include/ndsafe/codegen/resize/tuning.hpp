#pragma once

#include <ndsafe/codegen/tuning.hpp>

/// The numbers that only affect the speed of a resize, each with its reason.
namespace ndsafe::detail::tuning {

inline constexpr index_t walk_group = 64;
inline constexpr index_t walk_registers = 150;
inline constexpr index_t walk_shrinking_registers = 100;
inline constexpr index_t walk_band = 32;
inline constexpr index_t walk_items = 1024;
inline constexpr index_t walk_lines = 4;
inline constexpr index_t walk_taps = 8;
inline constexpr index_t walk_staged_percent = 150;
inline constexpr index_t x_ahead = 3;
inline constexpr index_t x_align = 16;
inline constexpr index_t x_fetch = 1;
inline constexpr index_t stack_rows = 4;
inline constexpr index_t stack_loads = 8;
inline constexpr index_t stack_lanes = 8;
inline constexpr index_t stack_words = 4;
inline constexpr index_t stack_group = 128;
inline constexpr index_t stack_items = 1024;
inline constexpr index_t stack_band = 4;
inline constexpr index_t stack_shared_percent = 150;

} // namespace ndsafe::detail::tuning

#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/sort/form.hpp>
#include <ndsafe/opencl/generated_kernel.hpp>
#include <ndsafe/opencl/names.hpp>
#include <ndsafe/opencl/skeleton.hpp>

#include <algorithm>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

// A key's *code* is an unsigned integer that is less if the key comes earlier, and equal if the keys are. No floating
// arithmetic goes into it, so it does not matter whether a device has doubles, halves or denormals.
inline constexpr const char* sort_prelude_skeleton = R"(
#define GROUP $group
#define ITEMS $items
#define RADIX $radix
#define IS_FLOATING $is_floating
#define HAS_VALUES $has_values
#define KEY_BYTES $key_bytes
#define ALL_ONES ((key)-1)
#define EACH(k, count) _Pragma("unroll") for (int k = 0; k < (count); ++k)

typedef $key key;
typedef $value value;

key code_of(key bits, key flip) {
    if (!IS_FLOATING) return bits ^ flip;
    const key sign = ALL_ONES / 2 + 1, magnitude = bits & (key)~sign;
    const key number = (bits ^ flip) & sign ? sign - magnitude : sign + magnitude;
    return magnitude > $infinity ? ALL_ONES : number;
}

uint digit_of(key bits, key flip, uint place) {
    return (uint)(code_of(bits, flip) >> 8 * place) % RADIX;
}

typedef struct {
    sort_job job;
    long first_group;
} arguments;

#define JOB given.job
#define GROUP_NUMBER (given.first_group + (long)get_group_id(0))
#define KERNEL \
    __attribute__((reqd_work_group_size(GROUP, 1, 1))) \
    kernel void $name(const arguments given, global key* keys, global value* values, global key* spare_keys, \
                      global value* spare_values, global ulong* counts)

)";

/// The types, constants and functions that the kernels of a sort share.
inline std::string sort_prelude(const sort_form& form) {
    const index_t bytes = form.of.key_bytes;
    return fill(sort_prelude_skeleton,
                {{"name", generated_kernel_name},
                 {"group", form.group},
                 {"items", form.items},
                 {"radix", sort_radix},
                 {"is_floating", form.of.is_floating ? 1 : 0},
                 {"has_values", form.of.value_bytes > 0 ? 1 : 0},
                 {"key_bytes", bytes},
                 {"key", scalar_name(type_kind::unsigned_integer, bytes)},
                 {"value", scalar_name(type_kind::unsigned_integer, std::max<index_t>(form.of.value_bytes, 1))},
                 {"infinity", bytes == 8   ? "0x7ff0000000000000UL"
                              : bytes == 4 ? "0x7f800000U"
                                           : "0x7c00U"}});
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END

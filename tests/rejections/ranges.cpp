// Ranges that no device could run.

#include "language_prelude.hpp"

// Change: `8, 8, 4` to `64, 64, 64`
// Error: group_size_exceeds_limit<.*<64, 64, 64>.*total<262144>.*limit<1024>
const nd::nd_range too_large{nd::extent{256, 256, 256}, nd::local<8, 8, 4>};

// Change: `128` to `100`
// Error: exact_group_size_does_not_divide_extent<.*<64>.*<100>
const nd::nd_range inexact{nd::global<128>, nd::local<64>, nd::exact};

// Change: `nvidia` to `amd`
// Error: group_size_exceeds_limit<.*<20, 40>.*total<800>.*limit<256>
const nd::nd_range for_amd{nd::extent{640, 480}, nd::local<20, 40>, nd::limits::nvidia};

// Change: `128, 1, 1` to `1, 1, 128`
// Error: group_size_exceeds_limit_of_axis<.*axis<'z'>.*given<128>.*limit<64>
const nd::nd_range for_nvidia{nd::extent{9, 9, 9}, nd::limits::nvidia, nd::local<128, 1, 1>};

// Change: `4096` to `4097`
// Error: group_size_exceeds_limit<.*total<4097>.*limit<4096>
const nd::nd_range for_cpu{nd::extent{9}, nd::local<4096>, nd::limits::cpu};

// Change: `, 6` to `, 8`
// Error: group_size_exceeds_limit<.*total<64>.*limit<48>
const nd::nd_range for_own{nd::extent{9, 9}, nd::local<8, 6>, nd::group_limits<48, 16, 16, 1>{}};

// Change: `8, 8` to `64`
// Error: group_size_has_the_wrong_rank<.*expected<2>.*given<1>
const nd::nd_range flat_group{nd::extent{9, 9}, nd::local<8, 8>};

// Change: `1` to `0`
// Error: group_size_must_be_positive<.*<0>
const nd::nd_range empty_group{nd::extent{9}, nd::local<1>};

// Change: `0` to `-1`
// Error: extent_has_a_negative_size<.*<-1>
const nd::nd_range negative{nd::global<0>, nd::local<4>};

// Change: `, 2` to `, 4294967296`
// Error: size_overflows_63_bits<.*4294967296
const nd::nd_range overflowing{nd::global<4294967296, 2>, nd::local<4, 1>};

// Change: `nd::local<4>, nd::exact` to `nd::exact`
// Error: range_option_needs_a_group_size<.*exact
const nd::nd_range exact_alone{nd::extent{8}, nd::local<4>, nd::exact};

// Change: `, 7}` to `, 7, 8}`
// Error: a rank is at most 6
const nd::extent many_sizes{2, 3, 4, 5, 6, 7};

// Change: `6` to `7`
// Error: a rank is at most 6
void many_axes(nd::in<float, 6>);

// Change: `}};` to `}, nd::local<2, 2, 2, 2>};`
// Error: group_size_has_rank_1_to_3_so_leave_it_out<.*given<4>
const nd::nd_range of_four_axes{nd::extent{9, 9, 9, 9}};

// Change: `}};` to `}, {2, 2, 2, 2}};`
// Error: a group size has rank 1 to 3
const nd::nd_range<4> stated_later{{9, 9, 9, 9}};

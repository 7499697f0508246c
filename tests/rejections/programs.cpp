// Statements and reducers that do not suit what they are given.

#include "runtime_prelude.hpp"

// Change: `nd::reduce(from))` to `from + from)`
// Error: statement_must_be_an_nd_assign_or_a_whole_reduction<.*argument<2>
void run_an_expression(nd::queue& q, nd::array<float>& from, nd::array<float>& to) {
    nd::run(q, nd::assign(to, from), nd::reduce(from));
}

// Change: `<float>& to` to `<int>& to`
// Error: element_types_differ_so_use_nd_cast<float, int>
nd::assignment assign_another_type(nd::array<float>& from, nd::array<float>& to) {
    return nd::assign(to, from);
}

// Change: `nd::reduce_into(to)` to `to`
// Error: reducer_needs_nd_reduce_into<.*argument<1>
void reducer_given_an_array(nd::queue& q, nd::array<float>& to) {
    const auto count = NDSAFE_LAMBDA([](nd::item<1>, nd::reducer<float> total) { total.combine(1); });
    nd::launch(q, nd::nd_range<1>{9}, count, nd::reduce_into(to));
}

// Change: `nd::maximum` to `nd::arg_max`
// Error: reducer_takes_only_a_sum_product_minimum_or_maximum_of_these<
void reducer_of_positions(nd::queue& q, nd::array<float>& to) {
    const auto count = NDSAFE_LAMBDA([](nd::item<1>, nd::reducer<float> total) { total.combine(1); });
    nd::launch(q, nd::nd_range<1>{9}, count, nd::reduce_into(to, nd::maximum));
}

// Change: `nd::minimum` to `nd::sum`
// Error: element_types_differ_so_use_nd_cast<long( int)?, int>
void sum_of_ints_into_an_int(nd::queue& q, nd::array<int>& to) {
    const auto count = NDSAFE_LAMBDA([](nd::item<1>, nd::reducer<int> total) { total.combine(1); });
    nd::launch(q, nd::nd_range<1>{9}, count, nd::reduce_into(to, nd::minimum));
}

// Change: `nd::item` to `nd::group`
// Error: group_kernel_cannot_take_a_reducer_so_store_each_groups_total_and_reduce_those<
void reducer_in_a_group(nd::queue& q, nd::array<float>& to) {
    const auto count = NDSAFE_LAMBDA([](nd::item<1>, nd::reducer<float> total) { total.combine(1); });
    nd::launch(q, nd::nd_range{nd::extent{64}, nd::local<32>}, count, nd::reduce_into(to));
}

// Expressions and destinations that do not suit each other.

#include "runtime_prelude.hpp"

// Change: `nd::cast<double>(from)` to `from`
// Error: element_types_differ_so_use_nd_cast<int, double>
void ints_to_doubles(nd::queue& q, nd::array<int>& from, std::vector<double>& to) {
    nd::copy(q, nd::cast<double>(from), to);
}

// Change: `2>& to` to `3>& to`
// Error: ranks_differ_so_reshape_one_side<.*given<2>.*expected<3>
void copy_across_ranks(nd::queue& q, nd::array<int, 2>& from, nd::array<int, 2>& to) {
    nd::copy(q, from, to);
}

// Change: `nd::array<int>& to` to `const nd::array<int>& to`
// Error: destination_is_const<
void copy_to_constant(nd::queue& q, const nd::array<int>& from, nd::array<int>& to) {
    nd::copy(q, from, to);
}

// Change: `<float>` to `<double>`
// Error: function_cannot_take_these_elements_so_use_nd_cast<float, double>
void map_narrows(nd::array<float>& from) {
    nd::map(square, from);
}

// Change: `square, from` to `square, from, from`
// Error: wrong_argument_count<.*expected<1>.*given<2>
void map_too_many(nd::array<float>& from) {
    nd::map(square, from);
}

// Change: `<int>` to `<float>`
// Error: indices_must_be_integers<float>
void floating_indices(nd::array<color>& from, nd::array<int>& at) {
    nd::gather(from, at);
}

// Change: `int2` to `int3`
// Error: position_needs_one_lane_for_each_axis<.*expected<2>.*given<3>
void scatter_lanes(nd::queue& q, nd::array<color>& from, nd::array<nd::int2>& at, nd::array<color, 2>& to) {
    nd::scatter(q, from, at, to);
}

// Change: `<float>` to `<int>`
// Error: coordinates_must_be_floating<int>
void integer_coordinates(nd::array<color>& from, nd::array<float>& at) {
    nd::sample(from, at);
}

// Change: `<color>` to `<float>`
// Error: alpha_weighted_needs_a_vector_or_struct_whose_last_part_is_alpha<float>
void resize_without_alpha(nd::array<color>& from) {
    nd::interpolate(from, {9}, nd::linear, nd::alpha_weighted);
}

// Change: `<color>` to `<int>`
// Error: alpha_weighted_needs_a_vector_or_struct_whose_last_part_is_alpha<int>
void sample_without_alpha(nd::array<color>& from, nd::array<float>& at) {
    nd::sample(from, at, nd::linear, nd::alpha_weighted);
}

// Change: `std::int64_t` to `int`
// Error: element_types_differ_so_use_nd_cast<.*long
void sum_into(nd::queue& q, nd::array<int>& values, nd::array<std::int64_t>& total) {
    nd::reduce(q, values, nd::sum, total);
}

// Change: `float x` to `float& x`
// Error: function_cannot_change_its_input<float ?&>
auto bumped(nd::array<float>& values) {
    return nd::map(NDSAFE_LAMBDA([](float x) { return ++x; }), values);
}

// Change: `a, a + b` to `a + b, a`
// Error: expression_cannot_be_written<.*argument<1>
void into_expression(nd::queue& q, nd::array<float>& a, nd::array<float>& b) {
    nd::launch(q, nd::nd_range<1>{8}, scale, a, a + b, 2.0f);
}

// Change: `item` to `group`
// Error: a device group runs only item kernels
void on_devices(nd::device_group& devices, nd::partitioned<float, 1>& field) {
    nd::launch(devices, nd::nd_range{field.extent(), nd::local<8>},
               NDSAFE_LAMBDA([](nd::item<1> i, nd::out<float> to) { to[i] = 1; }), field);
}

// Change: `float4` to `float3`
// Error: pads three lanes to four
auto packed(const char* source) {
    return nd::opencl_kernel<nd::in<nd::float4>>{source, "shade"};
}

// Change: `nd::sum` to `nd::maximum`
// Error: complex_numbers_have_no_order_so_map_them_to_real_ones<std::complex<float>
auto complex_maximum(nd::queue& q, nd::array<std::complex<float>>& values) {
    return nd::reduce(q, values, nd::sum);
}

// Change: `nd::sum` to `nd::minimum`
// Error: complex_numbers_have_no_order_so_map_them_to_real_ones<std::complex<float>
void complex_scatter(nd::queue& q, nd::array<std::complex<float>>& values, nd::array<int>& at) {
    nd::scatter(q, values, at, values, nd::sum);
}

// Change: `<std::complex<double>>` to `<double>`
// Error: complex_numbers_do_not_cast_to_real_ones_so_map_them_to_a_part<std::complex<float>, double>
auto real_parts(nd::array<std::complex<float>>& values) {
    return nd::cast<std::complex<double>>(values);
}

// Change: `<nd::float2>` to `<std::complex<float>>`
// Error: alpha_weighted_needs_a_vector_or_struct_whose_last_part_is_alpha<std::complex<float>
void imaginary_alpha(nd::array<nd::float2>& from) {
    nd::interpolate(from, {9}, nd::linear, nd::alpha_weighted);
}

// Change: `nd::array<int, 1>& sorted` to `nd::array<int, 2>& sorted`
// Error: sorted_elements_must_have_rank_1<.*given<2>
void search_in_a_plane(nd::array<int, 1>& sorted, nd::array<int, 2>& values) {
    static_cast<void>(nd::lower_bound(sorted, values));
}

// Change: `nd::maximum` to `nd::product`
// Error: scan_needs_a_lambda_to_combine_these_elements.*"tile"
constexpr auto scans = NDSAFE_LAMBDA([](nd::group<1> g) {
    nd::shared<int, 64> tile;
    g.scan(tile, nd::maximum);
});

// Change: `nd::array<int>& values` to `nd::array<std::int64_t>& values`
// Error: exclusive_scan_starts_with_a_limit_that_the_destination_cannot_hold_so_use_nd_cast<long.*, int>
void least_so_far(nd::queue& q, nd::array<int>& values, nd::array<int>& least) {
    nd::exclusive_scan(q, values, least, nd::minimum);
}

// Change: `nd::array<float>& values` to `nd::array<nd::float2>& values`
// Error: a_histogram_counts_real_numbers_so_map_the_elements_to_one<
auto histogram_of_vectors(nd::queue& q, nd::array<float>& values) {
    return nd::histogram(q, values, 10, 0, 1);
}

// Change: `<std::int64_t>` to `<int>`
// Error: element_types_differ_so_use_nd_cast<long.*, int>
void histogram_into_ints(nd::queue& q, nd::array<float>& values, nd::array<std::int64_t>& counts) {
    nd::histogram(q, values, 10, 0, 1, counts);
}

// Change: `nd::array<float, 2>& keys` to `nd::array<nd::float2, 2>& keys`
// Error: keys_must_be_real_numbers_or_enums_so_give_each_element_one_with_nd_by<
void sort_of_vectors(nd::queue& q, nd::array<float, 2>& keys) {
    nd::sort(q, keys);
}

// Change: `nd::axis<1>` to `nd::axis<2>`
// Error: sorted_axis_must_be_less_than_the_rank<.*given<2>.*limit<2>
void sort_along_no_axis(nd::queue& q, nd::array<float, 2>& keys) {
    nd::sort(q, keys, nd::axis<1>);
}

// Change: `nd::descending` to `true`
// Error: a_sort_takes_at_most_one_each_of_nd_descending_nd_axis_and_nd_by<bool>
void sort_with_a_flag(nd::queue& q, nd::array<float, 2>& keys) {
    nd::sort(q, keys, nd::descending);
}

// Change: `values > 0.0F` to `values`
// Error: mask_must_be_bools_or_integers_so_compare_it<float>
auto selection_by_floats(nd::queue& q, nd::array<float>& values) {
    return nd::copy_if(q, values, values > 0.0F);
}

// Change: `nd::array<int>& offsets` to `nd::array<float>& offsets`
// Error: offsets_must_be_integers_along_one_axis<float
auto segments_at_floats(nd::array<int>& offsets) {
    return nd::segments{offsets};
}

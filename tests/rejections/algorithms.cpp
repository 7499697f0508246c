// Expressions whose types or ranks do not fit together.

#include "prelude.hpp"

// Change: `nd::cast<double>(from), to` to `from, to`
// Error: element_types_differ_so_use_nd_cast<(int, double|double, int)>
void to_doubles(nd::queue& q, nd::array<int>& from, std::vector<double>& to) {
    nd::copy(q, nd::cast<double>(from), to);
}

// Change: `from.reshape(to.extent())` to `from`
// Error: ranks_differ_so_reshape_one_side<.*2.*>
void to_rank_2(nd::queue& q, nd::array<int>& from, nd::array<int, 2>& to) {
    nd::copy(q, from.reshape(to.extent()), to);
}

// Change: `nd::array<int>& to` to `const nd::array<int>& to`
// Error: destination_is_const
void to_constant(nd::queue& q, const nd::array<int>& from, nd::array<int>& to) {
    nd::copy(q, from, to);
}

// Change: `std::int64_t` to `int`
// Error: element_types_differ_so_use_nd_cast<.*long
void sum_into(nd::queue& q, nd::array<int>& values, nd::array<std::int64_t>& total) {
    nd::reduce(q, values, nd::sum, total);
}

// Change: `nd::cast<float>(values)` to `values`
// Error: function_cannot_take_these_elements_so_use_nd_cast<float, double>
auto squares(nd::array<double>& values) {
    return nd::map(square, nd::cast<float>(values));
}

// Change: `float x` to `float& x`
// Error: function_cannot_change_its_input<float ?&>
auto bumped(nd::array<float>& values) {
    return nd::map(NDSAFE_LAMBDA([](float x) { return ++x; }), values);
}

// Change: `short` to `float`
// Error: indices_must_be_integers<float>
auto gathered(nd::array<float>& values, nd::array<short>& indices) {
    return nd::gather(values, indices);
}

// Change: `int2` to `int3`
// Error: position_needs_one_lane_for_each_axis<.*expected<2>.*given<3>
auto pixels(nd::array<float, 2>& image, nd::array<nd::int2>& positions) {
    return nd::gather(image, positions);
}

// Change: `double` to `int`
// Error: coordinates_must_be_floating<int>
auto sampled(nd::array<float>& values, nd::array<double>& positions) {
    return nd::sample(values, positions, nd::linear);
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

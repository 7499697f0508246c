// Arguments that do not suit their kernel, and structs that a device cannot share.

#include "runtime_prelude.hpp"

// Change: `b, 2.0f)` to `b)`
// Error: wrong_argument_count<.*expected<3>.*given<2>
void too_few(nd::queue& q, nd::array<float>& a, nd::array<float>& b) {
    nd::launch(q, nd::nd_range<1>{8}, scale, a, b, 2.0f);
}

// Change: `nd::array<float>& b` to `nd::array<double>& b`
// Error: wrong_element_type<.*argument<2>, float, double
void other_type(nd::queue& q, nd::array<float>& a, nd::array<float>& b) {
    nd::launch(q, nd::nd_range<1>{8}, scale, a, b, 2.0f);
}

// Change: `, 1` to `, 2`
// Error: wrong_rank<.*argument<1>.*expected<1>.*given<2>
void other_rank(nd::queue& q, nd::array<float, 1>& a, nd::array<float>& b) {
    nd::launch(q, nd::nd_range<1>{8}, scale, a, b, 2.0f);
}

// Change: `nd::nd_range<1>{8}` to `nd::nd_range<2>{{4, 2}}`
// Error: range_has_the_wrong_rank<.*expected<1>.*given<2>
void other_range(nd::queue& q, nd::array<float>& a, nd::array<float>& b) {
    nd::launch(q, nd::nd_range<1>{8}, scale, a, b, 2.0f);
}

// Change: `nd::array<float>& a` to `const nd::array<float>& a`
// Error: const_array_cannot_be_written<.*argument<1>
void constant(nd::queue& q, nd::array<float>& a, const nd::array<float>& b) {
    nd::launch(q, nd::nd_range<1>{8}, scale, a, b, 2.0f);
}

// Change: `3.14f` to `3.14`
// Error: floating_value_would_be_narrowed<.*argument<3>, float, double
void narrowed(nd::queue& q, nd::array<float>& a, nd::array<float>& b) {
    nd::launch(q, nd::nd_range<1>{8}, scale, a, b, 3.14f);
}

// Change: `2U` to `2.0f`
// Error: floating_value_would_be_narrowed<.*argument<1>, int, float
void truncated(nd::queue& q) {
    nd::launch(q, nd::nd_range<1>{8}, NDSAFE_LAMBDA([](nd::item<1>, int) {}), 2U);
}

// Change: `1.0f` to `color{}`
// Error: wrong_value_type<.*argument<3>, float, color
void not_a_number(nd::queue& q, nd::array<float>& a, nd::array<float>& b) {
    nd::launch(q, nd::nd_range<1>{8}, scale, a, b, 1.0f);
}

// Change: `b, 2.0f` to `1.0f, 2.0f`
// Error: parameter_needs_an_array_or_a_view<.*argument<2>
void not_a_view(nd::queue& q, nd::array<float>& a, nd::array<float>& b) {
    nd::launch(q, nd::nd_range<1>{8}, scale, a, b, 2.0f);
}

// Change: `nd::host, nd::nd_range` to `q, nd::nd_range`
// Error: host_memory_must_first_be_copied_to_an_array<.*argument<1>
void host_memory(nd::queue& q, std::vector<float>& a) {
    nd::launch(nd::host, nd::nd_range<1>{8}, scale, a, a, 2.0f);
}

// Change: `scale` to `square`
// Error: kernel_must_start_with_an_item_or_a_group<float>
void function(nd::queue& q, nd::array<float>& a, nd::array<float>& b) {
    nd::launch(q, nd::nd_range<1>{8}, scale, a, b, 2.0f);
}

// Change: `return;` to `return 1;`
// Error: kernel_must_return_void<int>
void with_result(nd::queue& q) {
    nd::launch(q, nd::nd_range<1>{8}, NDSAFE_LAMBDA([](nd::item<1>) { return; }));
}

// Change: `std::vector<float>& a` to `std::vector<int>& a`
// Error: wrong_element_type<.*argument<1>, float, int
void on_the_host(std::vector<float>& a, std::vector<float>& b) {
    nd::launch(nd::host, nd::nd_range<1>{8}, scale, a, b, 2.0f);
}

// Change: `out<float` to `out<double`
// Error: wrong_element_type<.*argument<1>, double, float
void existing(nd::queue& q, const nd::opencl_kernel<nd::out<float>>& kernel, nd::array<float>& a) {
    nd::launch(q, nd::nd_range<1>{8}, kernel, a);
}

// Change: `first, second)` to `first)`
// Error: must list every member
struct pair {
    int first, second;
};
NDSAFE_STRUCT(pair, first, second)

// Change: `int next` to `int* next`
// Error: must be a scalar, an nd::vec
struct chain {
    int next;
};
NDSAFE_STRUCT(chain, next)

// Change: `alignas(4)` to `[[gnu::packed]]`
// Error: devices cannot read a packed struct
struct alignas(4) record {
    char tag;
    int value;
};
NDSAFE_STRUCT(record, tag, value)

// Change: `nd::array<rgb::pixel>` to `nd::array<bgr::pixel>`
// Error: wrong_element_type<.*argument<1>, rgb::pixel, bgr::pixel
void namesake(nd::queue& q, nd::array<rgb::pixel>& a) {
    nd::launch(q, nd::nd_range<1>{8}, NDSAFE_LAMBDA([](nd::item<1>, nd::in<rgb::pixel>) {}), a);
}

// Change: `nd::array<rgb::pixel>` to `nd::array<bgr::pixel>`
// Error: function_cannot_take_these_elements.*<rgb::pixel, bgr::pixel
void mapped_namesake(nd::array<rgb::pixel>& a) {
    nd::map(NDSAFE_LAMBDA([](rgb::pixel p) { return p.r; }), a);
}

// Change: `rgb::pixel>& to` to `bgr::pixel>& to`
// Error: rgb::pixel.*bgr::pixel|bgr::pixel.*rgb::pixel
void copied_namesake(nd::queue& q, nd::array<rgb::pixel>& from, nd::array<rgb::pixel>& to) {
    nd::copy(q, from, to);
}

// Change: `std::tie(a, b)` to `a`
// Error: struct_of_views_needs_a_tuple_of_its_members<.*argument<1>
struct two_views {
    nd::out<float> to;
    nd::in<float> from;
};
NDSAFE_STRUCT(two_views, to, from)
void with_struct(nd::queue& q, nd::array<float>& a, [[maybe_unused]] nd::array<float>& b) {
    constexpr auto copy = NDSAFE_LAMBDA([](nd::item<1> i, two_views both) { both.to[i] = both.from[i]; });
    nd::launch(q, nd::nd_range<1>{8}, copy, std::tie(a, b));
}

// Change: `nd::item` to `nd::group`
// Error: group_kernel_has_rank_1_to_3<.*given<4>
void four_axes(nd::queue& q) {
    nd::launch(q, nd::nd_range<4>{{2, 2, 2, 2}}, NDSAFE_LAMBDA([](nd::item<4>) {}));
}

// Change: `2, 2, 2` to `2, 2, 2, 2`
// Error: an OpenCL C kernel takes a range of rank 1 to 3
void raw_axes(nd::queue& q, const nd::opencl_kernel<nd::out<float, 5>>& kernel, nd::array<float, 5>& a) {
    nd::launch(q, nd::nd_range{nd::extent{2, 2, 2}}, kernel, a);
}

// Change: `<3>` to `<4>`
// Error: layer_needs_an_axis_to_drop_and_one_to_keep<.*given<4>
void missing_layer(nd::array<float, 4>& a) {
    a.layer<3>(0);
}

// Change: `, 6>` to `, 7>`
// Error: a rank is at most 6
void seven_axes(nd::array<float, 6>&);

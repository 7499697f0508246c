// Elements that a function, a mask or a view of a member cannot take.

#include "runtime_prelude.hpp"

// Change: `<float>` to `<int>`
// Error: function_needs_floating_elements_so_use_nd_cast<int>
auto root_of_integers(nd::array<float>& x) {
    return nd::sqrt(x);
}

// Change: `<int>` to `<unsigned>`
// Error: unsigned_elements_have_no_sign_to_drop<unsigned int>
auto magnitude_of_unsigned(nd::array<int>& x) {
    return nd::abs(x);
}

// Change: `x.lane(0)` to `x`
// Error: function_takes_no_vectors_so_use_a_lane<
auto classify_vectors(nd::array<nd::float2>& x) {
    return nd::isnan(x.lane(0));
}

// Change: `<std::uint16_t>` to `<unsigned>`
// Error: negative_elements_would_become_unsigned_so_use_nd_cast<int, unsigned int>
auto least_of_mixed_signs(nd::array<int>& a, nd::array<std::uint16_t>& b) {
    return nd::min(a, b);
}

// Change: `x > 0` to `x`
// Error: mask_must_be_bools_or_integers_so_compare_it<float>
auto floating_mask(nd::array<float>& x) {
    return nd::where(x > 0, 1, 2);
}

// Change: `color{}` to `0`
// Error: sides_have_no_common_type_so_use_nd_cast<color, int>
auto struct_or_number(nd::array<bool>& mask, nd::array<color>& pixels) {
    return nd::where(mask, pixels, color{});
}

// Change: `2` to `2.5`
// Error: value_would_lose_its_fraction_or_is_of_another_type<double, int>
void fill_with_a_fraction(nd::queue& q, nd::array<int>& x) {
    nd::fill(q, x, 2);
}

// Change: `nd::array<color>&` to `const nd::array<color>&`
// Error: destination_is_const<
void fill_a_constant_member(nd::queue& q, nd::array<color>& pixels) {
    nd::fill(q, pixels.member(&color::g), 2);
}

// Change: `, &nd::float3::x` to ``
// Error: a view of a member needs the struct's size to be a multiple of the member's
struct body {
    nd::float3 position;
    float mass;
};
NDSAFE_STRUCT(body, position, mass)
auto member_out_of_step(nd::array<body>& bodies) {
    return bodies.member(&body::position, &nd::float3::x);
}

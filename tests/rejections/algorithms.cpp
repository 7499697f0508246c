// Expressions and destinations that do not suit each other.

#include "prelude.hpp"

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

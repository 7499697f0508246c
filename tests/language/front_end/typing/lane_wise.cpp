#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace lane_wise_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("the library's numbers refuse what they would not mean on the host") {
    support::check_rules(
        support::item_kernel,
        {
            {type_is_not_allowed_here, "nd::floor(nd::int2{});", "nd::floor(nd::float2{});"},
            {type_is_not_allowed_here, "nd::abs(nd::uint2{});", "nd::abs(nd::uchar2{});"},
            {invalid_operands, "nd::min(nd::int2{}, x);", "nd::min(nd::int2{}, n);"},
            {invalid_operands, "nd::float2{} % 2;", "nd::int2{} % 2;"},
            {invalid_operands, "nd::half h; ++h;", "nd::half h; h += 1;"},
            {invalid_operands, "std::complex<float>{} * 2;", "std::complex<float>{} * 2.0f;"},
            {invalid_operands, "std::pair{1, 2} == std::pair{1, 2};", "std::pair{1, 2}.first == 1;"},
            {invalid_operands, "i + nd::index{1};", "i + nd::index{1, 0};"},
            {type_is_not_allowed_here, "std::complex<int> z;", "std::complex<double> z;"},
            {no_overload_takes_these_arguments, "std::tan(std::complex{x});", "std::exp(std::complex{x});"},
            {order_of_evaluation_is_unspecified, "std::pair{n, n++};", "std::pair{n + 0, n++};"},
            {order_of_evaluation_is_unspecified, "nd::philox r{1, 2}; r() - r();",
             "nd::philox r{1, 2}; nd::uint2{r(), r()};"},
            {wrong_rank, "image.sample(x);", "image.sample(nd::float2{x, x});"},
            {wrong_rank, "image[nd::int3{}];", "image[nd::int2{}];"},
            {reading_an_out, "result.sample(nd::float2{});", "counts.sample(x);"},
        });
}

} // namespace lane_wise_tests

#include <ndsafe.hpp>

#include "support/device.hpp"
#include "support/half_oracle.hpp"

#include <doctest/doctest.h>

#include <cstddef>
#include <string>
#include <vector>

namespace half_conversion_tests {

namespace nd = ndsafe;

template <class From, class To>
constexpr auto convert = NDSAFE_LAMBDA([](nd::item<1> i, nd::out<To> to, nd::in<From> from) { to[i] = from[i]; });

double exactly(double number) {
    return number;
}

double exactly(nd::half number) {
    return support::value_of(number);
}

double exactly(float number) {
    return number;
}

/// How many of `to` are not the half that is nearest to their number in `from`.
template <class From, class To>
int mistakes(const std::vector<From>& from, const std::vector<To>& to) {
    int count = 0;
    for (std::size_t k = 0; k < from.size(); ++k)
        count += support::is_same_number(support::nearest_half(exactly(from[k])), exactly(to.at(k))) ? 0 : 1;
    return count;
}

template <class To, class From, class Kernel>
std::vector<To> on_device(const nd::queue& q, const Kernel& kernel, const std::vector<From>& from) {
    nd::array<To> to(q, {from.size()});
    nd::launch(q, nd::nd_range{to.extent()}, kernel, to, nd::array<From>(q, from));
    return to.to_vector();
}

template <class To, class From>
void check_everywhere(const std::vector<From>& from) {
    std::vector<To> to(from.size());
    nd::launch(nd::host, nd::nd_range<1>{from.size()}, convert<From, To>, to, from);
    CHECK(mistakes(from, to) == 0);
    for (const bool is_cpu : {true, false})
        CHECK(mistakes(from, on_device<To>(support::queue_with_schedule(is_cpu), convert<From, To>, from)) == 0);
}

TEST_CASE("all 65,536 halves have their value as floats") {
    check_everywhere<float>(support::all_halves());
}

TEST_CASE("floats and doubles round once to the nearest half, and to the even one on a tie") {
    check_everywhere<nd::half>(support::rounding_cases<float>());
    check_everywhere<nd::half>(support::rounding_cases<double>());
}

TEST_CASE("a CPU without instructions for halves converts them too") {
    const std::string source = std::string{"#undef __F16C__"} + nd::detail::codegen::half_conversions_on_cpus + R"(
        kernel void widen(global float* to, global const ushort* from) {
            to[get_global_id(0)] = nd_half_to_float(from[get_global_id(0)]);
        }
        kernel void narrow(global ushort* to, global const float* from) {
            to[get_global_id(0)] = nd_to_half(from[get_global_id(0)]);
        })";
    const nd::queue& q = support::queue();
    boost::compute::command_queue commands = q.native();
    const auto program = boost::compute::program::build_with_source(source, commands.get_context());
    const auto check = [&]<class To, class From>(const char* name, To /*like*/, const std::vector<From>& from) {
        nd::array<From> input(q, from);
        nd::array<To> output(q, input.extent());
        boost::compute::kernel kernel{program, name};
        kernel.set_args(output.buffer(), input.buffer());
        commands.enqueue_1d_range_kernel(kernel, 0, from.size(), 1);
        CHECK(mistakes(from, output.to_vector()) == 0);
    };
    check("widen", float{}, support::all_halves());
    check("narrow", nd::half{}, support::rounding_cases<float>());
}

} // namespace half_conversion_tests

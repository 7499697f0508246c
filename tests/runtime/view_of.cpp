#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/runtime/memory/array.hpp>
#include <ndsafe/runtime/memory/view_of.hpp>

#include "../support/device.hpp"
#include "../support/sequence.hpp"

#include <boost/compute/algorithm/reverse.hpp>
#include <boost/compute/container/vector.hpp>
#include <doctest/doctest.h>

#include <concepts>
#include <list>
#include <span>
#include <string>
#include <vector>

namespace view_of_tests {

namespace nd = ndsafe;
namespace compute = boost::compute;
using doctest::Contains;
using support::sequence;

template <class X>
concept viewable_as_temporary = requires { nd::view_of(std::declval<X>()); };

static_assert(std::same_as<nd::view_type<nd::array<int, 2>>, nd::view<int, 2>>);
static_assert(std::same_as<nd::view_type<const nd::array<int, 2>>, nd::view<const int, 2>>);
static_assert(std::same_as<nd::view_type<compute::vector<float>>, nd::view<float>>);
static_assert(std::same_as<nd::view_type<const compute::vector<float>>, nd::view<const float>>);
static_assert(std::same_as<nd::view_type<const std::vector<int>>, nd::view<const int>>);
static_assert(!nd::viewable<int> && !nd::viewable<std::list<int>> && !nd::viewable<std::vector<std::string>>);
static_assert(viewable_as_temporary<std::span<int>> && !viewable_as_temporary<std::vector<int>>);

TEST_CASE("a view of a Boost.Compute vector shares its buffer and keeps it alive") {
    const nd::queue q = support::queue_in_another_context();
    const std::vector<int> numbers = sequence(6);
    nd::view<int, 2> table;
    {
        compute::vector<int> vector(numbers.begin(), numbers.end(), q.native());
        table = nd::view_of(vector, nd::extent{3, 2});
        CHECK(table.memory()->buffer == vector.get_buffer());
        CHECK_THROWS_WITH_AS(nd::view_of(vector, nd::extent{2, 2}), Contains("the data has 6"), nd::argument_error);
    }
    CHECK(table.to_vector() == numbers);

    const compute::vector<int> empty{q.native().get_context()};
    CHECK(nd::view_of(empty).to_vector().empty());
}

TEST_CASE("a buffer can be read with no queue at hand, but not past its end") {
    std::vector<int> numbers = sequence(8);
    const compute::context context{support::queue().native().get_device()};
    const compute::buffer buffer{context, 32, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, numbers.data()};
    CHECK(nd::view_of<int>(buffer, nd::extent{7}).to_vector() == sequence(7));
    CHECK_THROWS_WITH_AS(nd::view_of<int>(buffer, nd::extent{9}), Contains("needs 36 bytes, but the buffer has 32"),
                         nd::argument_error);
    CHECK_THROWS_AS(nd::view_of<int>(compute::buffer{}, nd::extent{1}), nd::argument_error);
}

TEST_CASE("kernels obey a buffer's access flags, and transfers need not") {
    const nd::queue& q = support::queue();
    const auto view_with = [&](cl_mem_flags flags) {
        return nd::view_of<int>(compute::buffer{q.native().get_context(), 16, flags}, nd::extent{4});
    };
    const nd::view<int> input = view_with(CL_MEM_READ_ONLY), output = view_with(CL_MEM_WRITE_ONLY);
    nd::copy(q, sequence(4), input);
    nd::copy(q, input, output);
    CHECK(output.to_vector() == sequence(4));
    CHECK_THROWS_WITH_AS(nd::copy(q, nd::array<int>{q, 4}, input), Contains("write a read-only"), nd::argument_error);
    CHECK_THROWS_WITH_AS(nd::copy(q, output, nd::array<int>{q, 4}), Contains("read a write-only"), nd::argument_error);
}

TEST_CASE("Boost.Compute's algorithms work on an array") {
    const nd::array<int> numbers{support::queue(), sequence(4)};
    compute::reverse(numbers.begin(), numbers.end(), support::queue().native());
    CHECK(numbers.to_vector() == std::vector{3, 2, 1, 0});
}

TEST_CASE("the histories of buffers that users have freed do not pile up") {
    const nd::queue q = support::queue_in_another_context();
    std::vector<compute::buffer> buffers;
    for (int k = 0; k < 3000; ++k)
        nd::view_of<int>(buffers.emplace_back(q.native().get_context(), 4), nd::extent{1});
    CHECK(q.stream().context->histories.size() < 1100);
}

} // namespace view_of_tests

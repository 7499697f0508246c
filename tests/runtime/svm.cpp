#include <ndsafe.hpp>

#include "../support/device.hpp"
#include "../support/sequence.hpp"

#include <boost/compute/svm.hpp>
#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace svm_tests {

namespace nd = ndsafe;
namespace compute = boost::compute;
using doctest::Contains;
using support::sequence;

#ifdef CL_VERSION_2_0

constexpr auto shift =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<int> to, nd::in<int> from, int by) { to[i] = from[i.x() + by]; });

bool supports(const nd::queue& q, cl_device_svm_capabilities capability) {
    return q.has_svm() &&
           (q.native().get_device().get_info<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES) & capability) != 0;
}

struct svm_block {
    svm_block(const nd::queue& home, int size, cl_svm_mem_flags flags = 0)
        : q{home}, pointer{compute::svm_alloc<int>(q.native().get_context(), static_cast<std::size_t>(size),
                                                   CL_MEM_READ_WRITE | flags)},
          all{nd::view_of(pointer, nd::extent{size})} {}
    svm_block(const svm_block&) = delete;
    svm_block& operator=(const svm_block&) = delete;
    ~svm_block() {
        q.native().finish();
        compute::svm_free(pointer);
    }

    nd::queue q;
    compute::svm_ptr<int> pointer;
    nd::view<int> all;
};

TEST_CASE("coarse-grained SVM works in kernels, algorithms and transfers of every size") {
    if (!supports(support::queue(), CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)) return;
    for (const bool is_cpu : {true, false}) {
        for (const int size : {100, 1'000'003}) {
            const nd::queue& q = support::queue_with_schedule(is_cpu);
            const svm_block from{q, size + 1}, to{q, size};
            nd::copy(q, sequence(size + 1), from.all);
            nd::launch(q, nd::nd_range{to.all.extent()}, shift, to.all, from.all, 1);
            CHECK(to.all.to_vector() == sequence(size, 1));
            CHECK(nd::reduce(q, to.all) == nd::index_t{size} * (size + 1) / 2);
        }
    }
}

TEST_CASE("an SVM view is checked against its own extent, and may start anywhere in its block") {
    const nd::queue& q = support::queue();
    if (!supports(q, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)) return;
    svm_block block{q, 5000};
    nd::copy(q, sequence(5000), block.all);
    const nd::view<int> inner = nd::view_of(block.pointer + 1, nd::extent{4096});

    nd::array<int> result{q, inner.extent()};
    const nd::nd_range range{inner.extent()};
    nd::launch(q, range, shift, result, inner, 1);
    CHECK_THROWS_WITH_AS(q.finish(), Contains("from[4096] with extent 4096"), nd::bounds_error);
    CHECK_THROWS_WITH_AS(nd::launch(q, range, shift, inner, block.all, 0), Contains("overlaps"), nd::argument_error);
    CHECK_THROWS_WITH_AS(inner.as<nd::int4>(), Contains("aligned"), nd::argument_error);

    nd::copy(q, inner + 1, inner);
    CHECK(block.all.slice(4095, 3).to_vector() == std::vector{4096, 4097, 4097});
    CHECK(nd::evaluate(q, nd::gather(inner.flip(0), std::vector{0, 4095})).to_vector() == std::vector{4097, 2});
}

TEST_CASE("fine-grained SVM is shared with the host without a copy") {
    const nd::queue& q = support::queue();
    if (!supports(q, CL_DEVICE_SVM_FINE_GRAIN_BUFFER)) return;
    const svm_block block{q, 8, CL_MEM_SVM_FINE_GRAIN_BUFFER};
    int* const numbers = static_cast<int*>(block.pointer.get());
    std::fill_n(numbers, 4, 7);
    nd::launch(q, nd::nd_range<1>{{4}}, shift, block.all.slice(4, 4), block.all.slice(0, 4), 0).wait();
    CHECK(std::vector(numbers, numbers + 8) == std::vector(8, 7));
}

TEST_CASE("SVM on a device without it is a limit error" * doctest::test_suite("small")) {
    const nd::queue& q = support::queue();
    CHECK_THROWS_AS(nd::view_of(compute::svm_ptr<int>{}, nd::extent{4}), nd::argument_error);
    if (q.has_svm()) return; // Oclgrind has none
    int numbers[4]{};
    const auto claimed = nd::view_of(compute::svm_ptr<int>{numbers, q.native().get_context()}, nd::extent{4});
    CHECK_THROWS_WITH_AS(nd::reduce(q, claimed), Contains("no shared virtual memory"), nd::limit_error);
}

#endif

} // namespace svm_tests

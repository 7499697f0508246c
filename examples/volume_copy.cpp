// Copies `float a[301][300][300]` eight floats at a time, with no group size to guess: on one device, through shared
// virtual memory, and on two devices together.
// Usage: volume_copy [depth]

#include "example.hpp"

#include <boost/compute/svm.hpp>

#include <cstring>

constexpr auto copy_eights =
    NDSAFE_LAMBDA([](nd::item<1> i, nd::out<nd::float8> to, nd::in<nd::float8> from) { to[i] = from[i]; });

/// 8 does not divide a row of 300, but it does divide the whole volume.
nd::view<nd::float8> as_eights(nd::view<float, 3> volume) {
    return volume.reshape(nd::extent{volume.size()}).as<nd::float8>();
}

void on_one_device(const nd::queue& q, const nd::extent<3>& size, const std::vector<float>& values) {
    nd::array<float, 3> source(q, size), target(q, size);
    nd::copy(q, values, source);
    const nd::view<nd::float8> from = as_eights(source), to = as_eights(target);

    // A range that would leave part of the output unwritten is an error.
    example::show_refusal<nd::argument_error>(
        [&] { nd::launch(q, nd::nd_range<1>{to.size() / 8}, copy_eights, to, from); });

    const nd::nd_range range{to.extent()};
    example::show_plan(q, range);
    example::measure(q, "float8 kernel", 8 * size.size(), [&] { nd::launch(q, range, copy_eights, to, from); });
    example::check(target.to_vector() == values, "the kernel copies every float");

    nd::copy(q, nd::constant(size, 0.0f), target);
    example::measure(q, "nd::copy", 8 * size.size(), [&] { nd::copy(q, source, target); });
    example::check(target.to_vector() == values, "nd::copy does too");
}

void through_svm(const nd::queue& q, const nd::extent<3>& size, const std::vector<float>& values) {
    if (!q.has_svm()) {
        std::cout << "skipped: " << q.name() << " has no shared virtual memory\n";
        return;
    }
    const auto pointer = boost::compute::svm_alloc<float>(q.native().get_context(), values.size());
    const nd::view<float, 3> shared = nd::view_of(pointer, size);
    nd::array<float, 3> target(q, size);
    nd::copy(q, values, shared);

    const nd::view<nd::float8> from = as_eights(shared), to = as_eights(target);
    example::measure(q, "from SVM", 8 * size.size(),
                     [&] { nd::launch(q, nd::nd_range{to.extent()}, copy_eights, to, from); });
    boost::compute::svm_free(pointer);
    example::check(target.to_vector() == values, "the same kernel copies from SVM");
}

void on_two_devices(const nd::device_group& devices, const std::vector<float>& values) {
    std::vector<nd::float8> eights(values.size() / 8), back(eights.size());
    std::memcpy(static_cast<void*>(eights.data()), values.data(), values.size() * sizeof(float));
    nd::partitioned<nd::float8> from(devices, eights.size()), to(devices, eights.size());
    nd::copy(devices, eights, from);

    const nd::nd_range range{to.extent()};
    for (const nd::queue& q : devices.queues())
        std::cout << "device:  " << q.name() << '\n';
    example::measure(devices, "half on each", 64 * to.size(),
                     [&] { nd::launch(devices, range, copy_eights, to, from); });
    nd::copy(devices, to, back);
    example::check(back == eights, "the same kernel copies on two devices at once");
}

int main(int argc, char** argv) try {
    const nd::extent size{300, 300, example::size_argument(argc, argv, 301)}; // x comes first
    const auto values =
        example::tabulate(size.size(), [](nd::index_t k) { return static_cast<float>(k % 999'983 + 1); });
    const nd::queue q;
    on_one_device(q, size, values);
    through_svm(q, size, values);
    on_two_devices({q, example::second_queue(q)}, values);
} catch (const std::exception& error) {
    return example::fail(error);
}

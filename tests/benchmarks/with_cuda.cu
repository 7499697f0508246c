#include "peers.hpp"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/device_vector.h>
#include <thrust/gather.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

#include <cstdint>
#include <memory>
#include <type_traits>

namespace bench::with_cuda {

template <class T>
std::shared_ptr<thrust::device_vector<T>> sequence(std::size_t count) {
    auto elements = std::make_shared<thrust::device_vector<T>>(count);
    thrust::sequence(elements->begin(), elements->end());
    return elements;
}

std::function<void()> sum(std::size_t count) {
    const auto terms = sequence<float>(count), total = sequence<float>(1);
    std::size_t bytes = 0;
    cub::DeviceReduce::Sum(nullptr, bytes, terms->data().get(), total->data().get(), count);
    const auto scratch = sequence<char>(bytes);
    return [=]() mutable {
        float result = 0;
        cub::DeviceReduce::Sum(scratch->data().get(), bytes, terms->data().get(), total->data().get(), count);
        cudaMemcpy(&result, total->data().get(), sizeof result, cudaMemcpyDeviceToHost);
    };
}

std::function<void()> add(std::size_t count) {
    const auto a = sequence<float>(count), b = sequence<float>(count), c = sequence<float>(count);
    return [=] { thrust::transform(a->begin(), a->end(), b->begin(), c->begin(), cuda::std::plus<float>{}); };
}

std::function<void()> gather(const std::vector<int>& indices) {
    const auto map = std::make_shared<thrust::device_vector<int>>(indices);
    const auto from = sequence<double>(indices.size()), to = sequence<double>(indices.size());
    return [=] { thrust::gather(map->begin(), map->end(), from->begin(), to->begin()); };
}

/// `call(scratch, bytes)` is one of CUB's, which with no scratch says how much it needs.
template <class Call>
std::function<void()> with_scratch(Call call) {
    std::size_t bytes = 0;
    call(nullptr, bytes);
    const auto scratch = sequence<char>(bytes);
    return [=]() mutable {
        call(scratch->data().get(), bytes);
        cudaDeviceSynchronize();
    };
}

std::function<void()> inclusive_scan(std::size_t count) {
    const auto from = sequence<int>(count), to = sequence<int>(count);
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        cub::DeviceScan::InclusiveSum(scratch, bytes, from->data().get(), to->data().get(), static_cast<int>(count));
    });
}

struct is_above {
    int least;
    __device__ bool operator()(int x) const { return x > least; }
};

std::function<void()> keep_above(const std::vector<int>& ints, int least) {
    const auto from = std::make_shared<thrust::device_vector<int>>(ints);
    const auto to = sequence<int>(ints.size()), count = sequence<int>(1);
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        int kept = 0;
        cub::DeviceSelect::If(scratch, bytes, from->data().get(), to->data().get(), count->data().get(),
                              static_cast<int>(from->size()), is_above{least});
        cudaMemcpy(&kept, count->data().get(), sizeof kept, cudaMemcpyDeviceToHost);
    });
}

std::function<void()> segment_sums(const std::vector<int>& offsets) {
    const auto ends = std::make_shared<thrust::device_vector<int>>(offsets);
    const auto from = sequence<float>(offsets.back()), to = sequence<float>(offsets.size());
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        cub::DeviceSegmentedReduce::Sum(scratch, bytes, from->data().get(), to->data().get(),
                                        static_cast<int>(ends->size() - 1), ends->data().get(), ends->data().get() + 1);
    });
}

template <class Key>
std::function<void()> sort(const std::vector<Key>& keys, bool has_values) {
    const auto count = static_cast<int>(keys.size());
    const auto from = std::make_shared<thrust::device_vector<Key>>(keys), to = sequence<Key>(keys.size());
    const auto values = sequence<int>(has_values ? 2 * keys.size() : 0);
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        int* const value = values->data().get();
        if (has_values)
            cub::DeviceRadixSort::SortPairs(scratch, bytes, from->data().get(), to->data().get(), value, value + count,
                                            count);
        else
            cub::DeviceRadixSort::SortKeys(scratch, bytes, from->data().get(), to->data().get(), count);
    });
}

template std::function<void()> sort(const std::vector<std::uint32_t>&, bool);
template std::function<void()> sort(const std::vector<std::uint64_t>&, bool);

template <class T>
std::function<void()> histogram(const std::vector<T>& elements, int bins, int high) {
    using level = std::conditional_t<std::is_integral_v<T>, int, T>;
    const auto source = std::make_shared<thrust::device_vector<T>>(elements);
    const auto counts = sequence<unsigned>(bins);
    return with_scratch([=](void* scratch, std::size_t& bytes) {
        cub::DeviceHistogram::HistogramEven(scratch, bytes, source->data().get(), counts->data().get(), bins + 1,
                                            level{0}, static_cast<level>(high), static_cast<int>(source->size()));
    });
}

template std::function<void()> histogram(const std::vector<std::uint8_t>&, int, int);
template std::function<void()> histogram(const std::vector<std::uint16_t>&, int, int);
template std::function<void()> histogram(const std::vector<int>&, int, int);
template std::function<void()> histogram(const std::vector<float>&, int, int);
template std::function<void()> histogram(const std::vector<double>&, int, int);

} // namespace bench::with_cuda

#include "peers.hpp"

#include <cub/device/device_reduce.cuh>
#include <thrust/device_vector.h>
#include <thrust/gather.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

#include <memory>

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

} // namespace bench::with_cuda

#include "sort_peers.hpp"

#include <cub/device/device_radix_sort.cuh>
#include <thrust/device_vector.h>

#include <memory>

namespace bench::with_cuda {

template <class Key>
std::function<void()> sort(const std::vector<Key>& keys, bool has_values) {
    const auto count = static_cast<int>(keys.size());
    const auto from = std::make_shared<thrust::device_vector<Key>>(keys);
    const auto to = std::make_shared<thrust::device_vector<Key>>(keys.size());
    const auto values = std::make_shared<thrust::device_vector<int>>(has_values ? 2 * keys.size() : 0);
    const auto run = [=](void* scratch, std::size_t bytes) {
        int* const value = values->data().get();
        if (has_values)
            cub::DeviceRadixSort::SortPairs(scratch, bytes, from->data().get(), to->data().get(), value, value + count,
                                            count);
        else
            cub::DeviceRadixSort::SortKeys(scratch, bytes, from->data().get(), to->data().get(), count);
        return bytes;
    };
    const auto scratch = std::make_shared<thrust::device_vector<char>>(run(nullptr, 0));
    return [=] {
        run(scratch->data().get(), scratch->size());
        cudaDeviceSynchronize();
    };
}

template std::function<void()> sort(const std::vector<std::uint32_t>&, bool);
template std::function<void()> sort(const std::vector<std::uint64_t>&, bool);

} // namespace bench::with_cuda

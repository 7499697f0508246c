#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

// The peers' versions of each job. They are in files of their own, as they are slow to compile.

namespace boost::compute {
class buffer;
class command_queue;
} // namespace boost::compute

namespace bench {

/// Each works on the first `count` elements of its buffers, and waits.
namespace with_boost {

using boost::compute::buffer;
using boost::compute::command_queue;

void sum(command_queue& commands, const buffer& floats, std::size_t count);
void maximum(command_queue& commands, const buffer& floats, std::size_t count);
void position_of_maximum(command_queue& commands, const buffer& floats, std::size_t count);
/// Does not wait.
void add(command_queue& commands, const buffer& c, const buffer& a, const buffer& b, std::size_t count);
void gather(command_queue& commands, const buffer& to, const buffer& doubles, const buffer& indices, std::size_t count);
void scatter(command_queue& commands, const buffer& to, const buffer& floats, const buffer& indices, std::size_t count);
void sum_of_squares(command_queue& commands, const buffer& doubles, std::size_t count);
void copy(command_queue& commands, const buffer& to, const buffer& floats, std::size_t count);
void upload(command_queue& commands, const buffer& to, const std::vector<float>& floats);
void download(command_queue& commands, std::vector<float>& to, const buffer& floats);
void inclusive_scan(command_queue& commands, const buffer& to, const buffer& ints, std::size_t count);
void keep_above(command_queue& commands, const buffer& to, const buffer& ints, std::size_t count, int least);
/// Of unsigned keys of 32 or 64 bits.
template <class Key>
void sort(command_queue& commands, const buffer& keys, std::size_t count);
/// Keys and values have 32 bits.
void sort_by_key(command_queue& commands, const buffer& keys, const buffer& values, std::size_t count);

} // namespace with_boost

/// Each makes its own copies of the data, and returns the work. Call them only under `if constexpr (is_built)`.
namespace with_cuda {

#ifdef NDSAFE_BENCHMARK_CUDA
inline constexpr bool is_built = true;
#else
inline constexpr bool is_built = false;
#endif

std::function<void()> sum(std::size_t count);
std::function<void()> add(std::size_t count);
std::function<void()> gather(const std::vector<int>& indices);
std::function<void()> inclusive_scan(std::size_t count);
std::function<void()> keep_above(const std::vector<int>& ints, int least);
std::function<void()> segment_sums(const std::vector<int>& offsets);
/// Of unsigned keys of 32 or 64 bits, into a second array. Any values have 32 bits.
template <class Key>
std::function<void()> sort(const std::vector<Key>& keys, bool has_values);
/// From 0 to `high`, with counts of 32 bits.
template <class T>
std::function<void()> histogram(const std::vector<T>& elements, int bins, int high);

} // namespace with_cuda

/// An image of bytes, and what to resize it to. `method` is the name of one of ndsafe's.
struct resize_job {
    int channels;
    int width, height;
    int new_width, new_height;
    std::string method;
};

/// Like those above, but the work is empty if the library has no such method.
namespace with_opencv {

#ifdef NDSAFE_BENCHMARK_OPENCV
inline constexpr bool is_built = true;
#else
inline constexpr bool is_built = false;
#endif

/// On the CPU, or through OpenCV's own OpenCL kernels.
std::function<void()> resize(const resize_job& job, bool on_gpu);

} // namespace with_opencv

namespace with_npp {

#ifdef NDSAFE_BENCHMARK_NPP
inline constexpr bool is_built = true;
#else
inline constexpr bool is_built = false;
#endif

std::function<void()> resize(const resize_job& job);

} // namespace with_npp

} // namespace bench

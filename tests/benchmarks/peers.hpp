#pragma once

#include <cstddef>
#include <functional>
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
void sum_of_squares(command_queue& commands, const buffer& doubles, std::size_t count);
void copy(command_queue& commands, const buffer& to, const buffer& floats, std::size_t count);
void upload(command_queue& commands, const buffer& to, const std::vector<float>& floats);
void download(command_queue& commands, std::vector<float>& to, const buffer& floats);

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

} // namespace with_cuda

} // namespace bench

#include <ndsafe/runtime/queue/opencl.hpp>

#include "sort_peers.hpp"

#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>

namespace bench::with_boost {

using boost::compute::make_buffer_iterator;

template <class Key>
void sort(command_queue& commands, const buffer& keys, std::size_t count) {
    boost::compute::sort(make_buffer_iterator<Key>(keys), make_buffer_iterator<Key>(keys, count), commands);
    commands.finish();
}

template void sort<std::uint32_t>(command_queue&, const buffer&, std::size_t);
template void sort<std::uint64_t>(command_queue&, const buffer&, std::size_t);

void sort_by_key(command_queue& commands, const buffer& keys, const buffer& values, std::size_t count) {
    boost::compute::sort_by_key(make_buffer_iterator<cl_uint>(keys), make_buffer_iterator<cl_uint>(keys, count),
                                make_buffer_iterator<cl_uint>(values), commands);
    commands.finish();
}

} // namespace bench::with_boost

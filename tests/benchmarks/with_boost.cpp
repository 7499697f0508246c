#include <ndsafe/runtime/queue/opencl.hpp>

#include "peers.hpp"

#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/gather.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/max_element.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/scatter.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/function.hpp>
#include <boost/compute/functional.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>
#include <boost/compute/lambda.hpp>

namespace bench::with_boost {

namespace compute = boost::compute;

template <class T = float>
compute::buffer_iterator<T> at(const buffer& elements, std::size_t position = 0) {
    return {elements, position};
}

void sum(command_queue& commands, const buffer& floats, std::size_t count) {
    float result = 0;
    compute::reduce(at(floats), at(floats, count), &result, commands);
}

void maximum(command_queue& commands, const buffer& floats, std::size_t count) {
    float result = 0;
    compute::reduce(at(floats), at(floats, count), &result, compute::max<float>(), commands);
}

void position_of_maximum(command_queue& commands, const buffer& floats, std::size_t count) {
    compute::max_element(at(floats), at(floats, count), commands);
}

void add(command_queue& commands, const buffer& c, const buffer& a, const buffer& b, std::size_t count) {
    compute::transform(at(a), at(a, count), at(b), at(c), compute::plus<float>(), commands);
}

void gather(command_queue& commands, const buffer& to, const buffer& doubles, const buffer& indices,
            std::size_t count) {
    compute::gather(at<int>(indices), at<int>(indices, count), at<double>(doubles), at<double>(to), commands);
    commands.finish();
}

void scatter(command_queue& commands, const buffer& to, const buffer& floats, const buffer& indices,
             std::size_t count) {
    compute::scatter(at(floats), at(floats, count), at<int>(indices), at(to), commands);
    commands.finish();
}

void sum_of_squares(command_queue& commands, const buffer& doubles, std::size_t count) {
    static const auto square =
        compute::make_function_from_source<double(double)>("square", "double square(double x) { return x * x; }");
    double result = 0;
    compute::transform(at<double>(doubles), at<double>(doubles, count), at<double>(doubles), square, commands);
    compute::reduce(at<double>(doubles), at<double>(doubles, count), &result, commands);
}

void copy(command_queue& commands, const buffer& to, const buffer& floats, std::size_t count) {
    compute::copy(at(floats), at(floats, count), at(to), commands);
    commands.finish();
}

void upload(command_queue& commands, const buffer& to, const std::vector<float>& floats) {
    compute::copy(floats.begin(), floats.end(), at(to), commands);
}

void download(command_queue& commands, std::vector<float>& to, const buffer& floats) {
    compute::copy(at(floats), at(floats, to.size()), to.begin(), commands);
}

void inclusive_scan(command_queue& commands, const buffer& to, const buffer& ints, std::size_t count) {
    compute::inclusive_scan(at<int>(ints), at<int>(ints, count), at<int>(to), commands);
    commands.finish();
}

void keep_above(command_queue& commands, const buffer& to, const buffer& ints, std::size_t count, int least) {
    compute::copy_if(at<int>(ints), at<int>(ints, count), at<int>(to), compute::lambda::_1 > least, commands);
    commands.finish();
}

template <class Key>
void sort(command_queue& commands, const buffer& keys, std::size_t count) {
    compute::sort(at<Key>(keys), at<Key>(keys, count), commands);
    commands.finish();
}

template void sort<cl_uint>(command_queue&, const buffer&, std::size_t);
template void sort<cl_ulong>(command_queue&, const buffer&, std::size_t);

void sort_by_key(command_queue& commands, const buffer& keys, const buffer& values, std::size_t count) {
    compute::sort_by_key(at<cl_uint>(keys), at<cl_uint>(keys, count), at<cl_uint>(values), commands);
    commands.finish();
}

} // namespace bench::with_boost

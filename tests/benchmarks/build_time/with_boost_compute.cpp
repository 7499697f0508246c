// The nearest program to with_ndsafe.cpp. Boost.Compute cannot resize, so that step is a transform.

#define CL_TARGET_OPENCL_VERSION 300
#include <boost/compute.hpp>

#include <cstdio>
#include <vector>

namespace compute = boost::compute;

int main() {
    compute::command_queue& q = compute::system::default_queue();
    const std::vector<float> host_values{1, 2, 3, 4};
    const std::vector<int> host_indices{3, 1};
    compute::vector<float> values(4, q.get_context()), picked(2, q.get_context()), resized(4, q.get_context());
    compute::vector<int> indices(2, q.get_context());
    compute::copy(host_values.begin(), host_values.end(), values.begin(), q);
    compute::copy(host_indices.begin(), host_indices.end(), indices.begin(), q);
    compute::gather(indices.begin(), indices.end(), values.begin(), picked.begin(), q);
    BOOST_COMPUTE_CLOSURE(float, linear, (int k), (picked),
                          { return mix(picked[0], picked[1], clamp(k * 0.5f - 0.25f, 0.0f, 1.0f)); });
    compute::transform(compute::make_counting_iterator(0), compute::make_counting_iterator(4), resized.begin(), linear,
                       q);
    float sum = 0;
    compute::reduce(resized.begin(), resized.end(), &sum, q);
    std::printf("%g\n", static_cast<double>(sum));
    return sum == 12 ? 0 : 1;
}

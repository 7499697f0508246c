#include "peers.hpp"

#include <nppi_geometry_transforms.h>
#include <thrust/device_vector.h>

#include <map>
#include <memory>

namespace bench::with_npp {

NppStreamContext default_stream() {
    cudaDeviceProp device{};
    cudaGetDeviceProperties(&device, 0);
    NppStreamContext context{};
    context.nMultiProcessorCount = device.multiProcessorCount;
    context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
    context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
    context.nSharedMemPerBlock = device.sharedMemPerBlock;
    context.nCudaDevAttrComputeCapabilityMajor = device.major;
    context.nCudaDevAttrComputeCapabilityMinor = device.minor;
    return context;
}

std::function<void()> resize(const resize_job& job) {
    std::map<std::string, int> methods{
        {"nearest", NPPI_INTER_NN}, {"linear", NPPI_INTER_LINEAR}, {"cubic", NPPI_INTER_CUBIC}};
    if (job.new_width > job.width) methods["lanczos"] = NPPI_INTER_LANCZOS;
    if (job.new_width < job.width) methods["area"] = NPPI_INTER_SUPER;
    if (methods.count(job.method) == 0) return {};

    const auto image = [&](int width, int height) {
        return std::make_shared<thrust::device_vector<Npp8u>>(std::size_t(job.channels) * width * height, Npp8u{1});
    };
    const auto source = image(job.width, job.height), result = image(job.new_width, job.new_height);
    const auto call = job.channels == 4   ? nppiResize_8u_C4R_Ctx
                      : job.channels == 3 ? nppiResize_8u_C3R_Ctx
                                          : nppiResize_8u_C1R_Ctx;
    return [=, method = methods.at(job.method), context = default_stream()] {
        call(source->data().get(), job.width * job.channels, {job.width, job.height}, {0, 0, job.width, job.height},
             result->data().get(), job.new_width * job.channels, {job.new_width, job.new_height},
             {0, 0, job.new_width, job.new_height}, method, context);
        cudaDeviceSynchronize();
    };
}

} // namespace bench::with_npp

#include "peers.hpp"

#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>

#include <map>

namespace bench::with_opencv {

std::function<void()> resize(const resize_job& job, bool on_gpu) {
    const std::map<std::string, int> methods{{"nearest", cv::INTER_NEAREST},
                                             {"linear", cv::INTER_LINEAR},
                                             {"cubic", cv::INTER_CUBIC},
                                             {"area", cv::INTER_AREA}};
    if (!methods.contains(job.method)) return {};
    const int method = methods.at(job.method);
    const cv::Size size{job.new_width, job.new_height};
    cv::Mat source(job.height, job.width, CV_8UC(job.channels));
    cv::randu(source, 0, 128);
    if (!on_gpu) return [=, result = cv::Mat{}]() mutable { cv::resize(source, result, size, 0, 0, method); };

    cv::UMat on_device;
    source.copyTo(on_device);
    return [=, result = cv::UMat{}]() mutable {
        cv::resize(on_device, result, size, 0, 0, method);
        cv::ocl::finish();
    };
}

} // namespace bench::with_opencv

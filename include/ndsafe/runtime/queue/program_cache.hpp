#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/runtime/queue/opencl.hpp>

#include <algorithm>
#include <mutex>
#include <string>
#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

inline std::string build_log(const compute::program& program, cl_device_id device) {
    try {
        return query_text(clGetProgramBuildInfo, program.get(), device, cl_program_build_info{CL_PROGRAM_BUILD_LOG});
    } catch (const device_error&) {
        return "(the driver gave none)";
    }
}

inline compute::program build_program(cl_context context, cl_device_id device, const std::string& source,
                                      const std::string& options) {
    const char* characters = source.c_str();
    const std::size_t length = source.size();
    cl_int status = CL_SUCCESS;
    compute::program program{clCreateProgramWithSource(context, 1, &characters, &length, &status), false};
    check_status(status, "clCreateProgramWithSource");

    status = clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
    if (status == CL_INVALID_BUILD_OPTIONS)
        throw source_error{text("the driver does not accept the build options \"", options, "\"")};
    if (status == CL_BUILD_PROGRAM_FAILURE)
        throw source_error{text("the driver could not build the program; its log:\n", build_log(program, device))};
    check_status(status, "clBuildProgram");
    return program;
}

/// The programs of one context that were used last. Threads may share it.
class program_cache {
public:
    static constexpr std::size_t capacity = 256;

    struct key {
        cl_device_id device;
        std::string options;
        std::string source;

        bool operator==(const key&) const = default;
    };

    /// A null program if there is none.
    compute::program find(const key& wanted) {
        const std::lock_guard lock{mutex_};
        for (entry& candidate : entries_) {
            if (candidate.built_from != wanted) continue;
            candidate.last_use = ++clock_;
            return candidate.program;
        }
        return {};
    }

    void insert(key built_from, compute::program program) {
        const std::lock_guard lock{mutex_};
        const auto is_older = [](const entry& a, const entry& b) { return a.last_use < b.last_use; };
        entry& place = entries_.size() < capacity ? entries_.push_back({})
                                                  : *std::min_element(entries_.begin(), entries_.end(), is_older);
        place = {std::move(built_from), std::move(program), ++clock_};
    }

private:
    struct entry {
        key built_from;
        compute::program program;
        index_t last_use;
    };

    std::mutex mutex_;
    lean_vector<entry> entries_;
    index_t clock_ = 0;
};

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END

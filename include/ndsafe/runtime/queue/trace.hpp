#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/runtime/queue/command_stream.hpp>

#include <chrono>
#include <cstdio>
#include <span>
#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

inline void trace_remarks(std::span<const std::string> remarks) {
    for (const std::string& sentence : remarks)
        static_cast<void>(std::fprintf(stderr, "ndsafe:     %s\n", sentence.c_str()));
}

inline void trace_remarks(const std::string& heading, std::span<const std::string> remarks) {
    static_cast<void>(std::fprintf(stderr, "ndsafe: %s\n", heading.c_str()));
    trace_remarks(remarks);
}

inline void trace_scratch(index_t bytes) {
    trace_remarks(text("scratch of ", bytes, " bytes"), {});
}

/// Times one build or launch for NDSAFE_TRACE, with the queue idle before and after.
class trace_timer {
public:
    explicit trace_timer(const command_stream& stream) : stream_{stream} {
        clFinish(stream_.native.get());
        start_ = std::chrono::steady_clock::now();
    }

    void print(const std::string& work, std::span<const std::string> remarks = {}) const {
        clFinish(stream_.native.get());
        const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start_;
        static_cast<void>(std::fprintf(stderr, "ndsafe: %s, %.3f ms on \"%s\"\n", work.c_str(), elapsed.count(),
                                       stream_.name.c_str()));
        trace_remarks(remarks);
    }

private:
    const command_stream& stream_;
    std::chrono::steady_clock::time_point start_;
};

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END

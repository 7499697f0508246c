#pragma once

#include <string>

namespace support {

/// The message of the `Error` that `work` throws, or "nothing was thrown". Any other exception passes through.
template <class Error, class Work>
std::string message_of(Work work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "nothing was thrown";
}

} // namespace support

#pragma once

#include <cstdio>
#include <string>

#include <unistd.h>

namespace support {

/// What `work` prints to the standard error stream.
template <class Work>
std::string printed_by(Work work) {
    struct redirection {
        std::FILE* file = std::tmpfile();
        int original = dup(STDERR_FILENO);

        ~redirection() {
            dup2(original, STDERR_FILENO);
            close(original);
            std::fclose(file);
        }
    } const captured;
    dup2(fileno(captured.file), STDERR_FILENO);
    work();
    std::rewind(captured.file);
    std::string printed;
    for (int letter = 0; (letter = std::fgetc(captured.file)) != EOF;)
        printed += static_cast<char>(letter);
    return printed;
}

} // namespace support

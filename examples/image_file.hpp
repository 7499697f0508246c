#pragma once

#include <ndsafe.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_FAILURE_USERMSG
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

// Reads and writes image files through stb. A pixel is one to four bytes: grey, grey and alpha, RGB or RGBA.
namespace example {

/// stb counts an image's bytes in an int.
inline constexpr ndsafe::index_t most_pixels = ndsafe::index_t{16384} * 16384;

/// Reads a PNG or JPEG of any depth and colour type, if it has at most `limit` pixels.
template <class Pixel>
ndsafe::array<Pixel, 2> read_image(const ndsafe::queue& q, const std::string& path, ndsafe::index_t limit) {
    const auto failure = [&](const std::string& why) { return std::runtime_error{"cannot read " + path + ": " + why}; };
    if (!std::ifstream{path}) throw failure(std::strerror(errno));

    int width = 0, height = 0;
    if (stbi_info(path.c_str(), &width, &height, nullptr) == 0) throw failure("it is not a PNG or a JPEG");
    const ndsafe::extent size{width, height};
    if (size.size() > limit)
        throw failure("it has " + std::to_string(size.size()) + " pixels; the limit is " + std::to_string(limit));

    const std::unique_ptr<void, void (*)(void*)> pixels{
        stbi_load(path.c_str(), &width, &height, nullptr, sizeof(Pixel)), stbi_image_free};
    if (!pixels) throw failure(std::string{"it is damaged or cut short ("} + stbi_failure_reason() + ")");
    return {q,
            {width, height},
            std::span{static_cast<const Pixel*>(pixels.get()), static_cast<std::size_t>(width * height)}};
}

template <class Pixel>
void write_png(const std::string& path, const ndsafe::extent<2>& size, const std::vector<Pixel>& pixels) {
    // stb's own file writer would not notice a full disk.
    std::ofstream file{path, std::ios::binary};
    const auto append = [](void* stream, void* bytes, int count) {
        static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(bytes), count);
    };
    if (!file ||
        stbi_write_png_to_func(append, &file, static_cast<int>(size.x()), static_cast<int>(size.y()), sizeof(Pixel),
                               pixels.data(), 0) == 0 ||
        !file.flush())
        throw std::runtime_error{"cannot write " + path + ": " + std::strerror(errno)};
}

} // namespace example

// Runs the example image_upscale on small files, which are written to the current folder.

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#define STBI_ONLY_PNG
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

namespace image_upscale_tests {

using pixel = std::array<std::uint8_t, 4>;

struct image {
    int width = 0, height = 0;
    std::vector<pixel> pixels{};

    const pixel& at(int x, int y) const { return pixels.begin()[x + width * y]; }
};

template <class Paint>
image painted(int width, int height, Paint paint) {
    image result{width, height};
    for (int k = 0; k < width * height; ++k)
        result.pixels.push_back(paint(k % width, k / width));
    return result;
}

image upscaled(const std::string& path) {
    REQUIRE(std::system(("'" NDSAFE_IMAGE_UPSCALE "' " + path + " large.png >/dev/null").c_str()) == 0);
    image result;
    const std::unique_ptr<void, void (*)(void*)> loaded{
        stbi_load("large.png", &result.width, &result.height, nullptr, 4), stbi_image_free};
    REQUIRE(loaded != nullptr);
    const auto* const first = static_cast<const pixel*>(loaded.get());
    result.pixels.assign(first, first + result.width * result.height);
    return result;
}

/// A JPEG whose EXIF data has one entry, the orientation. Makers differ in their order of bytes.
void write_jpeg(const std::string& path, const image& stored, int orientation, bool is_big_endian) {
    std::string jpeg;
    const auto append = [](void* to, void* bytes, int count) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), static_cast<std::size_t>(count));
    };
    REQUIRE(stbi_write_jpg_to_func(append, &jpeg, stored.width, stored.height, 4, stored.pixels.data(), 100) != 0);

    const auto number = [&](int value, std::size_t size) {
        std::string bytes{static_cast<char>(value), static_cast<char>(value >> 8)};
        bytes.resize(size);
        return is_big_endian ? std::string{bytes.rbegin(), bytes.rend()} : bytes;
    };
    const std::string header = (is_big_endian ? "MM" : "II") + number(42, 2) + number(8, 4);
    const std::string entry = number(0x112, 2) + number(3, 2) + number(1, 4) + number(orientation, 2) + number(0, 2);
    const std::string exif = std::string{"Exif\0\0", 6} + header + number(1, 2) + entry + number(0, 4);
    jpeg.insert(2, std::string{'\xff', '\xe1', 0, static_cast<char>(exif.size() + 2)} + exif);
    std::ofstream{path, std::ios::binary} << jpeg;
}

TEST_CASE("a red shape over transparent green gets no green fringe") {
    const image shape = painted(9, 7, [](int x, int y) {
        return x >= 3 && x < 6 && y >= 2 && y < 5 ? pixel{255, 0, 0, 255} : pixel{0, 255, 0, 0};
    });
    REQUIRE(stbi_write_png("shape.png", shape.width, shape.height, 4, shape.pixels.data(), 0) != 0);
    const image large = upscaled("shape.png");
    const auto is_red_or_clear = [](const pixel& p) { return p == pixel{} || p == pixel{255, 0, 0, p[3]}; };
    CHECK(std::all_of(large.pixels.begin(), large.pixels.end(), is_red_or_clear));
    CHECK(large.at(17, 13) == pixel{255, 0, 0, 255});
    CHECK(large.at(11, 13) == pixel{255, 0, 0, 96});
}

TEST_CASE("a JPEG comes out upright, whatever its orientation") {
    // The stored corners are shades of grey: 0 and 1 in the first row, and 2 and 3 in the last.
    const image stored = painted(32, 16, [](int x, int y) {
        const auto shade = static_cast<std::uint8_t>(32 + 64 * (x / 16 + 2 * (y / 8)));
        return pixel{shade, shade, shade, 255};
    });
    // The EXIF standard says on which sides the first row and the first column are seen. 0 has no meaning.
    const std::array<std::string, 9> seen{"0123", "0123", "1032", "3210", "2301", "0213", "2031", "3120", "1302"};
    for (int orientation = 0; const std::string& expected : seen) {
        CAPTURE(orientation);
        write_jpeg("photo.jpg", stored, orientation, orientation % 2 == 0);
        const image large = upscaled("photo.jpg");
        CHECK(large.width == (orientation > 4 ? 64 : 128));
        CHECK(large.height == (orientation > 4 ? 128 : 64));
        std::string corners;
        for (const int y : {0, large.height - 1})
            for (const int x : {0, large.width - 1})
                corners += std::to_string(large.at(x, y)[0] / 64);
        CHECK(corners == expected);
        ++orientation;
    }
}

} // namespace image_upscale_tests

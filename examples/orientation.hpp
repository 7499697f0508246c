#pragma once

#include <ndsafe.hpp>

#include <memory>
#include <string>

#include <libexif/exif-data.h>

// A phone stores a photograph as its sensor saw it, and notes in the EXIF data how to turn it upright.
namespace example {

/// The EXIF orientation of a JPEG, from 1 to 8. A file that states none of those is upright, which is 1.
inline int read_orientation(const std::string& path) {
    const std::unique_ptr<ExifData, void (*)(ExifData*)> data{exif_data_new_from_file(path.c_str()), exif_data_unref};
    const ExifEntry* const entry = data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < sizeof(ExifShort)) return 1;
    const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

/// A view that shows `image` upright. Orientations 5 to 8 are 1 to 4 of the transposed image.
template <class Pixel>
ndsafe::view<Pixel, 2> upright(ndsafe::view<Pixel, 2> image, int orientation) {
    if (orientation > 4) image = image.permute({1, 0});
    const int flips = (orientation - 1) % 4;
    if (flips == 1 || flips == 2) image = image.flip(0);
    if (flips == 2 || flips == 3) image = image.flip(1);
    return image;
}

} // namespace example

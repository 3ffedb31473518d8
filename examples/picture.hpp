// What the examples that make a picture share.
#pragma once
#include <png.h>
#include <unistd.h>

#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

/// Each pixel is red, green, blue and opacity, from its low byte up.
inline void write_png(const std::string& path, const std::vector<unsigned>& pixels, std::size_t width) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = static_cast<png_uint_32>(width);
    image.height = static_cast<png_uint_32>(pixels.size() / width);
    image.format = PNG_FORMAT_RGBA;
    if (png_image_write_to_file(&image, path.c_str(), 0, pixels.data(), 0, nullptr) == 0)
        throw std::runtime_error("cannot write " + path + ": " + image.message);
}

/// Shows how far a run has come: on one line of a terminal, and elsewhere on a line for each tenth.
class Progress {
public:
    explicit Progress(std::size_t total) : total_(total) {}

    void show(std::size_t done) {
        const std::size_t percent = is_terminal_ ? done * 100 / total_ : done * 10 / total_ * 10;
        if (percent != shown_) std::cerr << percent << (is_terminal_ && percent != 100 ? "%\r" : "%\n");
        shown_ = percent;
    }

private:
    std::size_t total_;
    std::size_t shown_ = 0;
    bool is_terminal_ = isatty(STDERR_FILENO) != 0;
};

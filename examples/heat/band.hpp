// Some rows of the plate, on one device.
#pragma once
#include "heat.cubex.hpp"

class Band {
public:
    Band(const cubex::Stream& stream, std::size_t size, std::size_t first_row, std::size_t rows)
        : size_(size),
          rows_(rows),
          first_row_(static_cast<unsigned>(first_row)),
          links_(stream.allocate<unsigned>(rows * size)) {
        heat::connect(stream, first_row_, cubex::tensor(links_, {rows, size}));
        for (cubex::Buffer<float>* grid : {&now_, &next_}) {
            *grid = stream.allocate<float>((rows + 2) * size);
            stream.fill(*grid, 0);
        }
    }

    void step(const cubex::Stream& stream) {
        heat::spread(stream,
            cubex::tensor(links_, {rows_, size_}),
            first_row_,
            cubex::tensor(now_, {rows_ + 2, size_}),
            cubex::tensor(next_, {rows_ + 2, size_}));
        std::swap(now_, next_);
    }

    /// Its own are 1 to `rows`. The two beyond those are the halo.
    [[nodiscard]] cubex::View<float> row(std::size_t index) { return now_.view(index * size_, size_); }
    [[nodiscard]] cubex::View<const float> cells() const { return now_.view(size_, rows_ * size_); }

    [[nodiscard]] std::vector<unsigned> pixels(const cubex::Stream& stream) const {
        cubex::Buffer<unsigned> painted = stream.allocate<unsigned>(rows_ * size_);
        heat::paint(stream, links_, cells(), painted);
        return painted.download();
    }

private:
    std::size_t size_;
    std::size_t rows_;
    unsigned first_row_;
    cubex::Buffer<unsigned> links_;
    cubex::Buffer<float> now_;
    cubex::Buffer<float> next_;
};

// The shape of a convolution, with channels last and its filter as PyTorch keeps it.
#pragma once
#include "models/layer.hpp"

namespace bench {

struct Conv {
    const char* model;
    std::size_t images, side, channels, features;
    cubex::u32 taps = 3;
    cubex::u32 stride = 1;
    cubex::u32 groups = 1;

    // Patches have none.
    [[nodiscard]] cubex::u32 padding() const { return taps == stride ? 0 : taps / 2; }
    [[nodiscard]] std::size_t new_side() const { return (side + 2 * std::size_t{padding()} - taps) / stride + 1; }
    [[nodiscard]] std::size_t depth() const { return channels / groups * taps * taps; }
    [[nodiscard]] std::size_t inputs() const { return images * side * side * channels; }
    [[nodiscard]] std::size_t outputs() const { return images * new_side() * new_side() * features; }

    template <class T> [[nodiscard]] auto input(const cubex::View<T>& all) const {
        return tensor(all, {images, side, side, channels});
    }
    template <class T> [[nodiscard]] auto output(const cubex::View<T>& all) const {
        return tensor(all, {images, new_side(), new_side(), features});
    }
    template <class T> [[nodiscard]] auto filter(const cubex::View<T>& all) const {
        const std::size_t own = channels / groups;
        return tensor(all, {taps, taps, own, features}, {taps * own, own, 1, depth()});
    }
    [[nodiscard]] cubex::ops::ConvOptions options() const {
        return {.stride = {stride, stride}, .padding = {padding(), padding()}, .groups = groups};
    }

    [[nodiscard]] Extents numbers() const {
        return {images, side, channels, features, taps, stride, padding(), groups};
    }
    [[nodiscard]] std::string name() const {
        return crossed({images, side, channels, features}) + "_k" + std::to_string(taps) + 's' +
               std::to_string(stride) + 'g' + std::to_string(groups);
    }
};

}  // namespace bench

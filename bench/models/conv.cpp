// The convolutions of models.
#include "models/conv.hpp"

namespace bench {
namespace {

using namespace cubex;

template <class T> Run convolve(const Device& device, std::size_t copies, const Conv& n) {
    const std::size_t own = n.channels / n.groups;
    const Copies<T> x(device, n.inputs(), 1, 1);
    const Copies<T> filter(device, n.features * n.depth(), copies, 2);
    const Copies<T> y(device, n.outputs());
    const auto call = [=](const Stream& stream, std::size_t copy) {
        ops::conv2d(stream, n.input(x[0]), n.filter(filter[copy]), n.output(y[0]), n.options());
    };
    // Of the last feature of the last pixel, whose taps may reach past the image.
    const auto is_right = [=](benchmark::State& state) {
        const std::size_t first = (n.new_side() - 1) * n.stride - n.padding();
        const std::size_t inside = std::min<std::size_t>(n.taps, n.side - first);
        const std::size_t corner = (((n.images - 1) * n.side + first) * n.side + first + 1) * n.channels - own;
        const Numbers window = x.part(corner, {1, inside, inside, own}, {0, n.side * n.channels, n.channels, 1});
        const Numbers weights =
            filter.part((n.features - 1) * n.depth(), {1, inside, inside, own}, {0, n.taps * own, own, 1});
        double sum = 0;
        for (std::size_t i = 0; i < window.size(); ++i) sum += window[i] * weights[i];
        return agree(state, y.part(n.outputs() - 1, 1), {sum}, tolerance<T>);
    };
    return {call, is_right};
}

template <class T> void add_convs(std::initializer_list<Conv> all) {
    for (const Conv& n : all) {
        const std::size_t weights = n.features * n.depth() * sizeof(T);
        add({.name = std::string("conv/") + n.model + '/' + name_of<T>() + '/' + n.name(),
             .kind = "conv",
             .type = name_of<T>(),
             .numbers = n.numbers(),
             .copied_bytes = weights,
             .flops = 2 * static_cast<double>(n.outputs() * n.depth()),
             .bytes = weights + (n.inputs() + n.outputs()) * sizeof(T),
             .make = [=](const Device& device, std::size_t copies) { return convolve<T>(device, copies, n); }});
    }
}

[[maybe_unused]] const bool has_convs = [] {
    add_convs<bf16>({{"resnet", 64, 224, 3, 64, 7, 2},
                     {"resnet", 64, 56, 64, 64},
                     {"resnet", 64, 56, 64, 256, 1},
                     {"resnet", 64, 28, 128, 128},
                     {"resnet", 64, 28, 256, 256, 3, 2},
                     {"resnet", 64, 14, 1024, 256, 1},
                     {"resnet", 64, 7, 512, 512},
                     {"resnet", 1, 14, 256, 256},
                     {"resnet", 4, 28, 128, 128},
                     {"vit", 16, 224, 3, 1024, 14, 14},
                     {"resnext", 16, 56, 128, 128, 3, 1, 32},
                     {"resnext", 64, 14, 512, 512, 3, 1, 32},
                     {"mobilenet", 64, 28, 192, 192, 3, 1, 192},
                     {"mobilenet", 64, 56, 144, 144, 3, 2, 144},
                     {"convnext", 32, 28, 192, 192, 7, 1, 192}});
    add_convs<f16>({{"yolo", 8, 160, 48, 48},
                    {"unet", 2, 128, 320, 320},
                    {"unet", 2, 64, 640, 640},
                    {"unet", 2, 32, 1920, 1280},
                    {"unet", 2, 8, 1280, 1280},
                    {"decoder", 1, 128, 512, 512},
                    {"decoder", 1, 512, 128, 128},
                    {"decoder", 1, 512, 128, 3}});
    add_convs<f32>({{"resnet", 16, 14, 256, 256}});
    return true;
}();

}  // namespace
}  // namespace bench

// Pooling and resizing, both ways.
#include "common/request.hpp"
#include "cubex_ops_images.cubex.hpp"

namespace cubex_ops_images {
void max_pool2d(), average_pool2d(), max_pool2d_backward(), average_pool2d_backward(), resize2d(), resize2d_backward();
}  // namespace cubex_ops_images

namespace cubex::ops {
namespace {

using namespace cubex_ops;

// What an operation reads and what it writes, with the same images and channels.
struct Images {
    Images(const char* name, const Stream& stream, const Input& given, const Output& made, bool goes_back)
        : request(name, stream),
          from(request.take(goes_back ? "output_gradient" : "input", given)),
          to(request.take_output(goes_back ? "input_gradient" : "output", made)),
          before(goes_back ? to : from),
          after(goes_back ? from : to) {
        request.require_type(from, narrow_floats);
        request.require_same_type(to, from);
        for (const Operand& operand : {from, to}) request.require_axes(operand, 4, "image, y, x and channel");
        request.require_shape(after,
                              std::array{before.shape[0], after.shape[1], after.shape[2], before.shape[3]},
                              before);
        request.require_apart(to, from);
        if (before.shape[1] == 0 || before.shape[2] == 0) request.refuse(before.describe(), " must have pixels");
    }

    // Calls `launch(stream, from, to, more...)`.
    void run(const auto& launch, const auto&... more) const {
        request.with_type(built(narrow_floats), from.type, [&]<class T> {
            launch(request.stream, from.typed<const T, 4>(), to.typed<T, 4>(), more...);
        });
    }

    void pool(const PoolOptions& options, const auto& launch) const {
        const std::array<u32, 2> stride = options.stride.value_or(options.window);
        const auto extent = [&](std::size_t axis) {
            const std::size_t window = options.window[axis];
            const std::size_t padding = 2 * std::size_t{options.padding[axis]};
            if (window == 0 || stride[axis] == 0) request.refuse("a window or a stride must be at least 1");
            if (padding > window) request.refuse("the padding must be at most half the window");
            if (window > before.shape[axis + 1] + padding)
                request.refuse("the window ",
                               show_list(options.window),
                               " must fit in ",
                               before.describe(),
                               " with its padding");
            return (before.shape[axis + 1] + padding - window) / stride[axis] + 1;
        };
        request.require_shape(after, std::array{before.shape[0], extent(0), extent(1), before.shape[3]}, before);
        const auto pair = [](const std::array<u32, 2>& both) { return Line<u32, 2>{both[0], both[1]}; };
        run(launch, pair(options.window), pair(stride), pair(options.padding));
    }

    Request request;
    Operand from, to;
    Operand before, after;  // those two, in the order of the forward pass
};

}  // namespace

void max_pool2d(const Stream& stream, const Input& input, const Output& output, const PoolOptions& options) {
    Images("max_pool2d", stream, input, output, false).pool(options, [](const auto&... given) {
        cubex_ops_images::max_pool2d(given...);
    });
}

void average_pool2d(const Stream& stream, const Input& input, const Output& output, const PoolOptions& options) {
    Images("average_pool2d", stream, input, output, false).pool(options, [](const auto&... given) {
        cubex_ops_images::average_pool2d(given...);
    });
}

void max_pool2d_backward(const Stream& stream, const Input& input, const Input& output_gradient,
                         const Output& input_gradient, const PoolOptions& options) {
    const Images images("max_pool2d_backward", stream, output_gradient, input_gradient, true);
    const Operand kept = images.request.take("input", input);
    images.request.require_alike(images.to, kept);
    images.request.require_apart(images.to, kept);
    images.pool(options, [&]<class T>(const Stream&, const Tensor<T, 4>& seed, const auto&... rest) {
        cubex_ops_images::max_pool2d_backward(stream, kept.typed<T, 4>(), seed, rest...);
    });
}

void average_pool2d_backward(const Stream& stream, const Input& output_gradient, const Output& input_gradient,
                             const PoolOptions& options) {
    Images("average_pool2d_backward", stream, output_gradient, input_gradient, true)
        .pool(options, [](const auto&... given) { cubex_ops_images::average_pool2d_backward(given...); });
}

void resize2d(const Stream& stream, const Input& input, const Output& output, const ResizeOptions& options) {
    Images("resize2d", stream, input, output, false)
        .run([](const auto&... given) { cubex_ops_images::resize2d(given...); },
             options.filter == Filter::linear,
             options.align_corners);
}

void resize2d_backward(const Stream& stream, const Input& output_gradient, const Output& input_gradient,
                       const ResizeOptions& options) {
    Images("resize2d_backward", stream, output_gradient, input_gradient, true)
        .run([](const auto&... given) { cubex_ops_images::resize2d_backward(given...); },
             options.filter == Filter::linear,
             options.align_corners);
}

}  // namespace cubex::ops

// Convolution and its gradients.
#include "common/request.hpp"
#include "cubex_ops_conv.cubex.hpp"
#include "cubex_ops_conv_filter.cubex.hpp"

namespace cubex_ops_conv {
void conv2d(), backward_input();
}  // namespace cubex_ops_conv

namespace cubex_ops_conv_filter {
void backward_filter(), backward_wide_filter();
}  // namespace cubex_ops_conv_filter

namespace cubex::ops {
namespace {

using namespace cubex_ops;

// Each of the three may be a gradient.
void require_convolution(const Request& request, const Operand& from, const Operand& taps, const Operand& to,
                         const ConvOptions& options) {
    request.require_type(from, narrow_floats);
    request.require_same_type(to, from);
    request.require_axes(from, 4, "image, y, x and channel");
    request.require_axes(taps, 4, "y, x, channel and feature");
    const std::size_t groups = options.groups;
    if (groups == 0 || from.shape[3] % groups != 0 || taps.shape[3] % groups != 0)
        request.refuse(groups,
                       " groups must share out evenly the channels of ",
                       from.describe(),
                       " and the features of ",
                       taps.describe());
    request.require_shape(taps, std::array{taps.shape[0], taps.shape[1], from.shape[3] / groups, taps.shape[3]}, from);

    const auto extent = [&](std::size_t axis) {
        if (options.stride[axis] == 0 || options.dilation[axis] == 0)
            request.refuse("a stride or a dilation must be at least 1");
        const std::size_t padded = from.shape[axis + 1] + 2 * std::size_t{options.padding[axis]};
        if (taps.shape[axis] == 0 || padded == 0 || taps.shape[axis] - 1 > (padded - 1) / options.dilation[axis])
            request.refuse(taps.describe(),
                           " with its dilation must have a tap, and fit in ",
                           from.describe(),
                           " with its padding");
        return (padded - 1 - (taps.shape[axis] - 1) * options.dilation[axis]) / options.stride[axis] + 1;
    };
    request.require_shape(to, std::array{from.shape[0], extent(0), extent(1), taps.shape[3]}, from);
}

Line<u32, 2> pair(const std::array<u32, 2>& both) { return {both[0], both[1]}; }

}  // namespace

void conv2d(const Stream& stream, const Input& input, const Input& filter, const Output& output,
            const ConvOptions& options) {
    const Request request("conv2d", stream);
    const Operand from = request.take("input", input);
    const Operand taps = request.take("filter", filter);
    const Operand to = request.take_output("output", output);
    request.require_same_type(taps, from);
    request.require_all_apart({to}, {from, taps});
    require_convolution(request, from, taps, to, options);
    request.with_type(built(narrow_floats), from.type, [&]<class T> {
        cubex_ops_conv::conv2d(stream,
                               from.typed<const T, 4>(),
                               taps.typed<const T, 4>(),
                               to.typed<T, 4>(),
                               pair(options.stride),
                               pair(options.padding),
                               pair(options.dilation));
    });
}

void conv2d_backward_input(const Stream& stream, const Input& output_gradient, const Input& filter,
                           const Output& input_gradient, const ConvOptions& options) {
    const Request request("conv2d_backward_input", stream);
    const Operand seed = request.take("output_gradient", output_gradient);
    const Operand taps = request.take("filter", filter);
    const Operand to = request.take_output("input_gradient", input_gradient);
    request.require_same_type(taps, to);
    request.require_all_apart({to}, {seed, taps});
    require_convolution(request, to, taps, seed, options);
    request.with_type(built(narrow_floats), to.type, [&]<class T> {
        cubex_ops_conv::backward_input(stream,
                                       seed.typed<const T, 4>(),
                                       taps.typed<const T, 4>(),
                                       to.typed<T, 4>(),
                                       pair(options.stride),
                                       pair(options.padding),
                                       pair(options.dilation));
    });
}

void conv2d_backward_filter(const Stream& stream, const Input& input, const Input& output_gradient,
                            const Output& filter_gradient, const ConvOptions& options) {
    const Request request("conv2d_backward_filter", stream);
    const Operand from = request.take("input", input);
    const Operand seed = request.take("output_gradient", output_gradient);
    const Operand to = request.take_output("filter_gradient", filter_gradient);
    request.require_all_apart({to}, {from, seed});
    require_convolution(request, from, to, seed, options);
    request.require_type(to, {from.type, ElementType::f32});
    const auto run = [&]<class T, class G>(const auto& launch) {
        launch(stream,
               from.typed<const T, 4>(),
               seed.typed<const T, 4>(),
               to.typed<G, 4>(),
               pair(options.stride),
               pair(options.padding),
               pair(options.dilation));
    };
    if (to.type == from.type) {
        request.with_type(built(narrow_floats), from.type, [&]<class T> {
            run.template operator()<T, T>(
                [](const auto&... given) { cubex_ops_conv_filter::backward_filter(given...); });
        });
    } else {
        request.with_type(built(halves), from.type, [&]<class T> {
            run.template operator()<T, f32>(
                [](const auto&... given) { cubex_ops_conv_filter::backward_wide_filter(given...); });
        });
    }
}

}  // namespace cubex::ops

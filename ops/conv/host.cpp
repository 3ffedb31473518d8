// Convolution.
#include "common/request.hpp"
#include "cubex_ops_conv.cubex.hpp"

namespace cubex_ops_conv {
void conv2d();
}  // namespace cubex_ops_conv

namespace cubex::ops {

using namespace cubex_ops;

void conv2d(const Stream& stream, const Input& input, const Input& filter, const Output& output,
            const ConvOptions& options) {
    const Request request("conv2d", stream);
    const Operand from = request.take("input", input);
    const Operand taps = request.take("filter", filter);
    const Operand to = request.take_output("output", output);
    request.require_type(from, narrow_floats);
    request.require_same_type(taps, from);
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
    request.require_apart(to, from);
    request.require_apart(to, taps);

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

    const auto pair = [](const std::array<u32, 2>& both) { return Line<u32, 2>{both[0], both[1]}; };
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

}  // namespace cubex::ops

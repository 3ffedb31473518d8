// Sampling.
#include <cubex/runtime/joint_axes.hpp>

#include "common/numbers.hpp"
#include "cubex_ops_samples.cubex.hpp"
#include "sample/types.hpp"

namespace cubex_ops_samples {
void sample();
}  // namespace cubex_ops_samples

namespace cubex::ops {

using namespace cubex_ops;

void sample(const Stream& stream, const Input& input, const Input& points, const Output& output,
            const SampleOptions& options) {
    const Request request("sample", stream);
    Operand from = request.take("input", input);
    const Operand at = request.take("points", points);
    Operand to = request.take_output("output", output);
    request.require_type(from, sampled);
    request.require_same_type(from, to);
    request.require_type(at, {from.type == ElementType::f64 ? ElementType::f64 : ElementType::f32});
    const std::size_t last = at.rank - 1;
    const std::size_t axes = at.shape[last];
    if (axes < 1 || axes > 3 || (from.rank != axes && from.rank != axes + 1)) {
        request.refuse("the last axis of ",
                       at.describe(),
                       " must have 1 to 3 coordinates, for the axes of ",
                       from.describe(),
                       " or for all but its last");
    }
    const bool has_channels = from.rank != axes;
    auto shape = at.shape;
    shape[last] = has_channels ? from.shape[axes] : 1;
    request.require_shape(to, std::span(shape).first(has_channels || last == 0 ? at.rank : last), at);
    for (const Operand* other : {&std::as_const(from), &at}) request.require_apart(to, *other);
    if (!has_channels) from.shape[axes] = from.strides[axes] = to.shape[last] = to.strides[last] = 1;

    JointAxes<2> joined;
    for (std::size_t i = 0; i < last; ++i) joined.add(at.shape[i]).strides = {at.strides[i], to.strides[i]};
    joined.join();
    if (joined.all().size() > 2)
        request.refuse(at.describe(), " and the output have more than two axes that cannot be joined");
    const auto rows = joined.all()[0];
    const auto columns = joined.all().size() == 2 ? joined.all()[1] : JointAxes<2>::Axis{};

    request.with_type(built(sampled), from.type, [&]<class T> {
        const auto launch = [&](const auto& source) {
            cubex_ops_samples::sample(stream,
                                      source,
                                      tensor(at.storage<const Real<T>>(),
                                             {rows.extent, columns.extent, axes},
                                             {rows.strides[0], columns.strides[0], at.strides[last]}),
                                      tensor(to.storage<T>(),
                                             {rows.extent, columns.extent, to.shape[last]},
                                             {rows.strides[1], columns.strides[1], to.strides[last]}),
                                      options.filter == Filter::linear,
                                      static_cast<u32>(options.edge));
        };
        if (axes == 1) launch(from.typed<const T, 2>());
        if (axes == 2) launch(from.typed<const T, 3>());
        if (axes == 3) launch(from.typed<const T, 4>());
    });
}

}  // namespace cubex::ops

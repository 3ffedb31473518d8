// Conversions.

#include "casts/halves.hpp"
#include "common/layout.hpp"
#include "cubex_ops_casts.cubex.hpp"

namespace cubex_ops_casts {
void cast(), convert(), to_f64(), from_f64();
}  // namespace cubex_ops_casts

namespace cubex::ops {

void cast(const Stream& stream, const Input& input, const Output& output) {
    using namespace cubex_ops;
    const Request request("cast", stream);
    const Operand to = request.take_output("output", output);
    const Operand from = request.broadcast(request.take("input", input), to);
    request.require_apart(to, from, true);
    if (from.type == to.type) return copy(stream, input, output);

    const auto is_half = [](ElementType type) { return type == ElementType::f16 || type == ElementType::bf16; };
    elementwise({to, from}).for_each_part(request, 1, [&](const Part& part) {
        if (from.type == ElementType::f32 && is_half(to.type)) {
            request.with_type(cast_halves, to.type, [&]<class T> {
                cubex_ops_casts::cast(stream, part.tensor<const f32>(1), part.tensor<T>(0));
            });
        } else if (to.type == ElementType::f32 && is_half(from.type)) {
            request.with_type(cast_halves, from.type, [&]<class T> {
                cubex_ops_casts::cast(stream, part.tensor<const T>(1), part.tensor<f32>(0));
            });
        } else if (to.type == ElementType::f64) {
            request.with_type(cast_doubles, to.type, [&]<class F> {
                request.with_type(sizes, as_bits(from.type), [&]<class From> {
                    cubex_ops_casts::to_f64(stream,
                                            part.tensor<const From>(1),
                                            part.tensor<F>(0),
                                            static_cast<u32>(from.type));
                });
            });
        } else if (from.type == ElementType::f64) {
            request.with_type(cast_doubles, from.type, [&]<class F> {
                request.with_type(sizes, as_bits(to.type), [&]<class To> {
                    cubex_ops_casts::from_f64(stream,
                                              part.tensor<const F>(1),
                                              part.tensor<To>(0),
                                              static_cast<u32>(to.type));
                });
            });
        } else {
            request.with_type(sizes, as_bits(from.type), [&]<class From> {
                request.with_type(sizes, as_bits(to.type), [&]<class To> {
                    cubex_ops_casts::convert(stream,
                                             part.tensor<const From>(1),
                                             part.tensor<To>(0),
                                             static_cast<u32>(from.type),
                                             static_cast<u32>(to.type));
                });
            });
        }
    });
}

}  // namespace cubex::ops

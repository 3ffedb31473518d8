// Conversions.

#include "cubex_ops_casts.cubex.hpp"
#include "ops/layout.hpp"

namespace cubex::ops {

void cast(const Stream& stream, const Input& input, const Output& output) {
    using namespace detail::ops;
    using detail::Elem;
    const Request request("cast", stream);
    const Operand to = request.take_output("output", output);
    const Operand from = request.broadcast(request.take("input", input), to);
    request.require_apart(to, from, true);
    if (from.elem == to.elem) return copy(stream, input, output);

    const auto is_half = [](Elem elem) { return elem == Elem::f16 || elem == Elem::bf16; };
    constexpr Among<f16, bf16> halves;
    elementwise({to, from}).for_each_part(request, 1, [&](const Part& part) {
        if (from.elem == Elem::f32 && is_half(to.elem)) {
            with_type(halves, to.elem, [&]<class T> {
                cubex_ops_casts::cast(stream, part.tensor<const f32>(1), part.tensor<T>(0));
            });
        } else if (to.elem == Elem::f32 && is_half(from.elem)) {
            with_type(halves, from.elem, [&]<class T> {
                cubex_ops_casts::cast(stream, part.tensor<const T>(1), part.tensor<f32>(0));
            });
        } else {
            with_type(sizes, bits_elem(from.elem), [&]<class From> {
                with_type(sizes, bits_elem(to.elem), [&]<class To> {
                    cubex_ops_casts::convert(stream,
                                             part.tensor<const From>(1),
                                             part.tensor<To>(0),
                                             static_cast<u32>(from.elem),
                                             static_cast<u32>(to.elem));
                });
            });
        }
    });
}

}  // namespace cubex::ops

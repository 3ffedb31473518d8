// Arithmetic, element by element.

#include "arithmetic/choices.hpp"
#include "common/layout.hpp"
#include "cubex_ops_maps.cubex.hpp"

namespace cubex_ops_maps {
void binary(), unary();
}  // namespace cubex_ops_maps

namespace cubex::ops {
namespace {

using namespace cubex_ops;

void binary(const Request& request, Binary which, const Input& a, const Input& b, const Output& output) {
    const Operand to = request.take_output("output", output);
    const Operand first = request.broadcast(request.take("a", a), to);
    const Operand second = request.broadcast(request.take("b", b), to);
    request.require_type(first, ordered);
    request.require_same_type(first, second);
    request.require_same_type(first, to);
    request.require_apart(to, first, true);
    request.require_apart(to, second, true);
    elementwise({to, first, second}).for_each_part(request, 1, [&](const Part& part) {
        request.with_type(built(ordered), to.type, [&]<class T> {
            cubex_ops_maps::binary(request.stream,
                                   part.tensor<const T>(1),
                                   part.tensor<const T>(2),
                                   part.tensor<T>(0),
                                   static_cast<u32>(which));
        });
    });
}

void unary(const Request& request, Unary which, const Input& input, const Output& output) {
    const Operand to = request.take_output("output", output);
    const Operand from = request.broadcast(request.take("input", input), to);
    request.require_type(from, floats);
    request.require_same_type(from, to);
    request.require_apart(to, from, true);
    elementwise({to, from}).for_each_part(request, 1, [&](const Part& part) {
        request.with_type(built(floats), to.type, [&]<class T> {
            cubex_ops_maps::unary(request.stream, part.tensor<const T>(1), part.tensor<T>(0), static_cast<u32>(which));
        });
    });
}

}  // namespace

#define CUBEX_BINARY(name)                                                                  \
    void name(const Stream& stream, const Input& a, const Input& b, const Output& output) { \
        binary({#name, stream}, Binary::name, a, b, output);                                \
    }
#define CUBEX_UNARY(name)                                                       \
    void name(const Stream& stream, const Input& input, const Output& output) { \
        unary({#name, stream}, Unary::name, input, output);                     \
    }

// clang-format off
CUBEX_BINARY(add) CUBEX_BINARY(subtract) CUBEX_BINARY(multiply) CUBEX_BINARY(divide)
CUBEX_BINARY(minimum) CUBEX_BINARY(maximum)
CUBEX_UNARY(negate) CUBEX_UNARY(abs) CUBEX_UNARY(exp) CUBEX_UNARY(log) CUBEX_UNARY(sqrt)
CUBEX_UNARY(tanh) CUBEX_UNARY(sigmoid) CUBEX_UNARY(relu) CUBEX_UNARY(silu) CUBEX_UNARY(gelu)
// clang-format on

}  // namespace cubex::ops

// The grouped product, and that of fp8 with block scales.
#include "common/request.hpp"
#include "cubex_ops_experts.cubex.hpp"

namespace cubex_ops_experts {
void grouped(), scaled();
}  // namespace cubex_ops_experts

namespace cubex::ops {

using namespace cubex_ops;

void grouped_matmul(const Stream& stream, const Input& a, const Input& b, const Input& offsets, const Output& output) {
    const Request request("grouped_matmul", stream);
    const Operand left = request.take("a", a);
    const Operand right = request.take("b", b);
    const Operand cuts = request.take_vector("offsets", offsets);
    const Operand to = request.take_output("output", output);
    request.require_type(left, narrow_floats);
    request.require_type(cuts, Among<i32, u32>{});
    for (const Operand& one : {right, to}) request.require_same_type(one, left);
    request.require_axes(left, 2, "row and depth");
    request.require_axes(right, 3, "group, depth and column");
    request.require_shape(right, std::array{right.shape[0], left.shape[1], right.shape[2]}, left);
    request.require_shape(cuts, std::array{right.shape[0] + 1}, right);
    request.require_shape(to, std::array{left.shape[0], right.shape[2]}, left);
    for (const Operand& other : {left, right, cuts}) request.require_apart(to, other);
    request.with_type(built(narrow_floats), left.type, [&]<class T> {
        cubex_ops_experts::grouped(stream,
                                   left.typed<const T, 2>(),
                                   right.typed<const T, 3>(),
                                   cuts.storage<const u32>(),
                                   to.typed<T, 2>());
    });
}

void scaled_matmul(const Stream& stream, const Input& a, const Input& a_scales, const Input& b, const Input& b_scales,
                   const Output& output) {
    const Request request("scaled_matmul", stream);
    const Operand left = request.take("a", a);
    const Operand of_left = request.take("a_scales", a_scales);
    const Operand right = request.take("b", b);
    const Operand of_right = request.take("b_scales", b_scales);
    const Operand to = request.take_output("output", output);
    for (const Operand& one : {left, right}) {
        request.require_type(one, Among<e4m3>{});
        request.require_axes(one, 2, "row and column");
    }
    for (const Operand& one : {of_left, of_right}) request.require_type(one, Among<f32>{});
    request.require_type(to, Among<bf16>{});
    const auto blocks = [](std::size_t extent) { return (extent + 127) / 128; };
    request.require_shape(right, std::array{left.shape[1], right.shape[1]}, left);
    request.require_shape(of_left, std::array{left.shape[0], blocks(left.shape[1])}, left);
    request.require_shape(of_right, std::array{blocks(right.shape[0]), blocks(right.shape[1])}, right);
    request.require_shape(to, std::array{left.shape[0], right.shape[1]}, left);
    for (const Operand& other : {left, of_left, right, of_right}) request.require_apart(to, other);
    request.with_type(built(Among<e4m3>{}), left.type, [&]<class T> {
        cubex_ops_experts::scaled(stream,
                                  left.typed<const T, 2>(),
                                  of_left.typed<const f32, 2>(),
                                  right.typed<const T, 2>(),
                                  of_right.typed<const f32, 2>(),
                                  to.typed<bf16, 2>());
    });
}

}  // namespace cubex::ops

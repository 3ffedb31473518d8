// Attention.
#include <cmath>

#include "common/request.hpp"
#include "cubex_ops_attention.cubex.hpp"

namespace cubex_ops_attention {
void attention();
}  // namespace cubex_ops_attention

namespace cubex::ops {

using namespace cubex_ops;

void attention(const Stream& stream, const Input& query, const Input& key, const Input& value, const Output& output,
               const AttentionOptions& options) {
    const Request request("attention", stream);
    const Operand q = request.take("query", query);
    const Operand k = request.take("key", key);
    const Operand v = request.take("value", value);
    const Operand to = request.take_output("output", output);
    request.require_type(q, narrow_floats);
    for (const Operand& operand : {q, k, v, to}) {
        request.require_same_type(operand, q);
        request.require_axes(operand, 4, "batch, head, position and size");
    }
    for (const Operand& operand : {q, k, v}) request.require_apart(to, operand);
    request.require_same_shape(to, q);
    request.require_shape(k, std::array{q.shape[0], k.shape[1], k.shape[2], q.shape[3]}, q);
    request.require_same_shape(v, k);
    if (q.shape[3] == 0 || q.shape[3] > 256 || q.shape[3] % 8 != 0)
        request.refuse(q.describe(), " must have heads whose size is a multiple of 8, from 8 to 256");
    if (k.shape[1] == 0 || q.shape[1] % k.shape[1] != 0)
        request.refuse("the heads of ", q.describe(), " must be a multiple of those of ", k.describe());
    const double wanted = options.scale.value_or(1 / std::sqrt(static_cast<double>(q.shape[3])));
    const auto scale = static_cast<f32>(wanted);
    if (!(scale > 0 && std::isnormal(scale)))
        request.refuse("the scale is ", show(wanted), ", and must be a positive f32");

    request.with_type(built(narrow_floats), q.type, [&]<class T> {
        cubex_ops_attention::attention(stream,
                                       q.typed<const T, 4>(),
                                       k.typed<const T, 4>(),
                                       v.typed<const T, 4>(),
                                       to.typed<T, 4>(),
                                       scale,
                                       options.causal);
    });
}

}  // namespace cubex::ops

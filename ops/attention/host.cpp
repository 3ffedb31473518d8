// Attention.
#include "common/heads.hpp"
#include "cubex_ops_attention.cubex.hpp"

namespace cubex_ops_attention {
void attention();
}  // namespace cubex_ops_attention

namespace cubex::ops {

using namespace cubex_ops;

void attention(const Stream& stream, const Input& query, const Input& key, const Input& value, const Output& output,
               const AttentionOptions& options) {
    const Request request("attention", stream);
    const Heads in(request, query, key, value, 256, options.scale);
    const Operand to = request.take_output("output", output);
    request.require_alike(to, in.q);
    for (const Operand& operand : {in.q, in.k, in.v}) request.require_apart(to, operand);

    request.with_type(built(narrow_floats), in.q.type, [&]<class T> {
        cubex_ops_attention::attention(stream,
                                       in.q.typed<const T, 4>(),
                                       in.k.typed<const T, 4>(),
                                       in.v.typed<const T, 4>(),
                                       to.typed<T, 4>(),
                                       in.scale,
                                       options.causal);
    });
}

}  // namespace cubex::ops

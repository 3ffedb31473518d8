// Attention in training.
#include "common/heads.hpp"
#include "cubex_ops_attention_backward.cubex.hpp"
#include "cubex_ops_attention_forward.cubex.hpp"

namespace cubex_ops_attention_forward {
void forward();
}  // namespace cubex_ops_attention_forward

namespace cubex_ops_attention_backward {
void backward();
}  // namespace cubex_ops_attention_backward

namespace cubex::ops {
namespace {

using namespace cubex_ops;

// What both passes take.
struct Masked : Heads {
    Masked(const Request& request, const Input& query, const Input& key, const Input& value, const Operand& output,
           const Operand& log_sums, const MaskOptions& options)
        : Heads(request, query, key, value, 128, options.scale),
          cap(options.soft_cap == 0 ? 0 : request.positive("soft_cap", options.soft_cap)) {
        request.require_alike(output, q);
        request.require_type(log_sums, Among<f32>{});
        request.require_shape(log_sums, q.extents().first(3), q);
        if (!options.query_offsets) {
            if (options.key_offsets) request.refuse("key_offsets needs query_offsets");
            return;
        }
        const Operand of_queries = request.take_vector("query_offsets", *options.query_offsets);
        const Operand of_keys =
            request.take_vector("key_offsets", options.key_offsets.value_or(*options.query_offsets));
        for (const Operand& one : {of_queries, of_keys}) request.require_type(one, Among<i32, u32>{});
        request.require_same_shape(of_keys, of_queries);
        if (of_queries.size() == 0) request.refuse("query_offsets is empty, and must have one more than the sequences");
        if (q.shape[0] != 1) request.refuse("with offsets, ", q.describe(), " must be one batch of all the positions");
        query_offsets = of_queries.storage<const u32>();
        key_offsets = of_keys.storage<const u32>();
    }

    f32 cap;
    std::optional<View<const u32>> query_offsets, key_offsets;
};

}  // namespace

void attention_forward(const Stream& stream, const Input& query, const Input& key, const Input& value,
                       const Output& output, const Output& log_sums, const MaskOptions& options) {
    const Request request("attention_forward", stream);
    const Operand to = request.take_output("output", output);
    const Operand sums = request.take_output("log_sums", log_sums);
    const Masked in(request, query, key, value, to, sums, options);
    request.require_all_apart({to, sums}, {in.q, in.k, in.v});
    request.with_type(built(narrow_floats), to.type, [&]<class T> {
        cubex_ops_attention_forward::forward(stream,
                                             in.q.typed<const T, 4>(),
                                             in.k.typed<const T, 4>(),
                                             in.v.typed<const T, 4>(),
                                             to.typed<T, 4>(),
                                             sums.typed<f32, 3>(),
                                             in.query_offsets,
                                             in.key_offsets,
                                             in.scale,
                                             options.causal,
                                             options.window,
                                             in.cap);
    });
}

void attention_backward(const Stream& stream, const Input& query, const Input& key, const Input& value,
                        const Input& output, const Input& log_sums, const Input& output_gradient,
                        const Output& query_gradient, const Output& key_gradient, const Output& value_gradient,
                        const MaskOptions& options) {
    const Request request("attention_backward", stream);
    const Operand made = request.take("output", output);
    const Operand sums = request.take("log_sums", log_sums);
    const Operand seed = request.take("output_gradient", output_gradient);
    const Operand by_query = request.take_output("query_gradient", query_gradient);
    const Operand by_key = request.take_output("key_gradient", key_gradient);
    const Operand by_value = request.take_output("value_gradient", value_gradient);
    const Masked in(request, query, key, value, made, sums, options);
    for (const Operand& operand : {seed, by_query}) request.require_alike(operand, in.q);
    for (const Operand& operand : {by_key, by_value}) request.require_alike(operand, in.k);
    request.require_all_apart({by_query, by_key, by_value}, {in.q, in.k, in.v, made, sums, seed});
    request.with_type(built(narrow_floats), made.type, [&]<class T> {
        cubex_ops_attention_backward::backward(stream,
                                               in.q.typed<const T, 4>(),
                                               in.k.typed<const T, 4>(),
                                               in.v.typed<const T, 4>(),
                                               made.typed<const T, 4>(),
                                               sums.typed<const f32, 3>(),
                                               seed.typed<const T, 4>(),
                                               by_query.typed<T, 4>(),
                                               by_key.typed<T, 4>(),
                                               by_value.typed<T, 4>(),
                                               in.query_offsets,
                                               in.key_offsets,
                                               in.scale,
                                               options.causal,
                                               options.window,
                                               in.cap);
    });
}

}  // namespace cubex::ops

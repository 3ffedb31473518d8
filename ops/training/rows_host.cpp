// The backward passes of softmax, the norms and an embedding, and cross-entropy.
#include "common/along.hpp"
#include "common/request.hpp"
#include "cubex_ops_row_gradients.cubex.hpp"

namespace cubex_ops_row_gradients {
void softmax(), norm(), cross_entropy(), embedding(), narrow_embedding();
}  // namespace cubex_ops_row_gradients

namespace cubex::ops {
namespace {

using namespace cubex_ops;

// What a forward pass kept, and the two gradients, all of one shape.
struct Backward {
    Backward(const Request& request, const char* name, const Input& given, const Input& output_gradient,
             const Output& input_gradient, int axis)
        : kept(request.take(name, given)),
          seed(request.take("output_gradient", output_gradient)),
          to(request.take_output("input_gradient", input_gradient)),
          all(checked(request, axis), {&kept, &seed, &to}) {}

    [[nodiscard]] Operand per_column(const Request& request, const Operand& vector) const {
        request.require_shape(vector, kept.extents().last(1), kept);
        request.require_apart(to, vector);
        return vector;
    }

    Operand kept, seed, to;
    Along<3> all;

private:
    [[nodiscard]] std::size_t checked(const Request& request, int axis) const {
        request.require_type(kept, narrow_floats);
        for (const Operand& operand : {seed, to}) request.require_alike(operand, kept);
        request.require_apart(to, seed, true);
        return request.axis_of(kept, axis);
    }
};

void through_softmax(const Request& request, const Input& output, const Input& output_gradient,
                     const Output& input_gradient, int axis, bool logarithm) {
    const Backward rows(request, "output", output, output_gradient, input_gradient, axis);
    request.require_apart(rows.to, rows.kept, true);
    if (rows.to.size() == 0) return;
    request.with_type(built(narrow_floats), rows.to.type, [&]<class T> {
        for (std::size_t part = 0; part < rows.all.parts(); ++part) {
            cubex_ops_row_gradients::softmax(request.stream,
                                             rows.all.rows<const T>(0, part),
                                             rows.all.rows<const T>(1, part),
                                             rows.all.rows<T>(2, part),
                                             logarithm);
        }
    });
}

template <class T, std::size_t axes> std::optional<Tensor<T, axes>> typed_if(const std::optional<Operand>& operand) {
    return operand ? std::optional(operand->typed<T, axes>()) : std::nullopt;
}

// A vector's gradient in f32, so that a narrow one is rounded once however many launches add to it.
struct WideSums {
    WideSums(const Stream& stream, const std::optional<Output>& given, bool accumulate, bool has_rows) {
        if (!given) return;
        const Operand own("", *given);
        if (own.type != ElementType::f32) narrow = given;
        sums = narrow ? tensor(stream.allocate<f32>(own.size()).view(), {own.size()}) : own.typed<f32, 1>();
        if (narrow && accumulate) cast(stream, *narrow, *sums);
        if (!accumulate && !has_rows) fill(stream, *sums, 0);
    }

    void finish(const Stream& stream) const {
        if (narrow && sums) cast(stream, *sums, *narrow);
    }

    std::optional<Output> narrow;
    std::optional<Tensor<f32, 1>> sums;
};

void through_norm(const Request& request, const Input& input, const std::optional<Input>& weight,
                  const Input& output_gradient, const Output& input_gradient, const NormBackwardOptions& options,
                  bool is_centred) {
    const Backward rows(request, "input", input, output_gradient, input_gradient, -1);
    request.require_apart(rows.to, rows.kept);
    if (!(options.epsilon >= 0)) request.refuse("epsilon is ", show(options.epsilon), ", and must be at least 0");
    std::optional<Operand> weights;
    if (weight) {
        weights = rows.per_column(request, request.take("weight", *weight));
        request.require_same_type(*weights, rows.kept);
    }
    std::vector<Operand> others{rows.kept, rows.seed, weights.value_or(rows.kept)};
    const auto take_sums = [&](const char* name, const std::optional<Output>& given) {
        if (!given) return;
        const Operand own = rows.per_column(request, request.take_output(name, *given));
        request.require_type(own, {rows.kept.type, ElementType::f32});
        for (const Operand& other : others) request.require_apart(own, other);
        others.push_back(own);
    };
    take_sums("weight_gradient", options.weight_gradient);
    take_sums("bias_gradient", options.bias_gradient);
    request.with_type(built(narrow_floats), rows.to.type, [&]<class T> {
        const WideSums by_weight(request.stream,
                                 options.weight_gradient,
                                 options.accumulate_vectors,
                                 rows.all.parts() != 0);
        const WideSums by_bias(request.stream,
                               options.bias_gradient,
                               options.accumulate_vectors,
                               rows.all.parts() != 0);
        for (std::size_t part = 0; part < rows.all.parts(); ++part) {
            cubex_ops_row_gradients::norm(request.stream,
                                          rows.all.rows<const T>(0, part),
                                          typed_if<const T, 1>(weights),
                                          rows.all.rows<const T>(1, part),
                                          rows.all.rows<T>(2, part),
                                          by_weight.sums,
                                          by_bias.sums,
                                          static_cast<f32>(options.epsilon),
                                          is_centred,
                                          options.accumulate,
                                          options.accumulate_vectors || part != 0);
        }
        by_weight.finish(request.stream);
        by_bias.finish(request.stream);
    });
}

// An index for each row of a matrix of floats.
Operand indices_of(const Request& request, const char* name, const Input& given, const Operand& matrix) {
    const Operand indices = request.take(name, given);
    request.require_type(indices, index_types);
    request.require_shape(indices, matrix.extents().first(1), matrix);
    return indices;
}

}  // namespace

void softmax_backward(const Stream& stream, const Input& output, const Input& output_gradient,
                      const Output& input_gradient, int axis) {
    through_softmax({"softmax_backward", stream}, output, output_gradient, input_gradient, axis, false);
}

void log_softmax_backward(const Stream& stream, const Input& output, const Input& output_gradient,
                          const Output& input_gradient, int axis) {
    through_softmax({"log_softmax_backward", stream}, output, output_gradient, input_gradient, axis, true);
}

void layernorm_backward(const Stream& stream, const Input& input, const std::optional<Input>& weight,
                        const Input& output_gradient, const Output& input_gradient,
                        const NormBackwardOptions& options) {
    through_norm({"layernorm_backward", stream}, input, weight, output_gradient, input_gradient, options, true);
}

void rmsnorm_backward(const Stream& stream, const Input& input, const std::optional<Input>& weight,
                      const Input& output_gradient, const Output& input_gradient, const NormBackwardOptions& options) {
    through_norm({"rmsnorm_backward", stream}, input, weight, output_gradient, input_gradient, options, false);
}

void cross_entropy(const Stream& stream, const Input& logits, const Input& targets, const Output& losses,
                   const CrossEntropyOptions& options) {
    const Request request("cross_entropy", stream);
    const Operand from = request.take("logits", logits);
    request.require_type(from, narrow_floats);
    request.require_axes(from, 2, "row and class");
    const Operand chosen = indices_of(request, "targets", targets, from);
    const auto for_rows = [&](const Operand& operand) {
        request.require_type(operand, Among<f32>{});
        request.require_same_shape(operand, chosen);
        return operand;
    };
    const Operand to = for_rows(request.take_output("losses", losses));
    std::optional<Operand> weights;
    if (options.weights) weights = for_rows(request.take("weights", *options.weights));
    request.require_all_apart({to}, {from, chosen, weights.value_or(chosen)});
    std::optional<Operand> gradient;
    if (options.gradient) {
        gradient = request.take_output("gradient", *options.gradient);
        request.require_alike(*gradient, from);
        request.require_apart(*gradient, from, true);
        request.require_all_apart({*gradient}, {to, chosen, weights.value_or(chosen)});
    }
    request.with_type(built(narrow_floats), from.type, [&]<class T> {
        request.with_type(index_bits, as_bits(chosen.type), [&]<class Index> {
            cubex_ops_row_gradients::cross_entropy(stream,
                                                   from.typed<const T, 2>(),
                                                   chosen.typed<const Index, 1>(),
                                                   to.typed<f32, 1>(),
                                                   typed_if<T, 2>(gradient),
                                                   typed_if<const f32, 1>(weights),
                                                   static_cast<f32>(options.scale));
        });
    });
}

void embedding_backward(const Stream& stream, const Input& indices, const Input& output_gradient,
                        const Output& table_gradient) {
    const Request request("embedding_backward", stream);
    const Operand seed = request.take("output_gradient", output_gradient);
    const Operand table = request.take_output("table_gradient", table_gradient);
    request.require_type(seed, narrow_floats);
    request.require_type(table, {seed.type, ElementType::f32});
    for (const Operand& operand : {seed, table}) request.require_axes(operand, 2, "row and column");
    const Operand rows = indices_of(request, "indices", indices, seed);
    request.require_shape(table, std::array{table.shape[0], seed.shape[1]}, seed);
    request.require_all_apart({table}, {seed, rows});
    request.with_type(index_bits, as_bits(rows.type), [&]<class Index> {
        if (table.type == ElementType::f32) {
            request.with_type(built(narrow_floats), seed.type, [&]<class T> {
                cubex_ops_row_gradients::embedding(stream,
                                                   rows.typed<const Index, 1>(),
                                                   seed.typed<const T, 2>(),
                                                   table.typed<f32, 2>());
            });
        } else {
            request.with_type(built(halves), seed.type, [&]<class T> {
                cubex_ops_row_gradients::narrow_embedding(stream,
                                                          rows.typed<const Index, 1>(),
                                                          seed.typed<const T, 2>(),
                                                          table.typed<T, 2>());
            });
        }
    });
}

}  // namespace cubex::ops

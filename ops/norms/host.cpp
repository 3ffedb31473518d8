// Layer norm and RMS norm.

#include "common/along.hpp"
#include "common/numbers.hpp"
#include "common/rows.hpp"
#include "cubex_ops_layernorm.cubex.hpp"
#include "cubex_ops_rmsnorm.cubex.hpp"
#include "cubex_ops_vectors.cubex.hpp"

namespace cubex_ops_layernorm {
void layernorm();
}  // namespace cubex_ops_layernorm

namespace cubex_ops_rmsnorm {
void rmsnorm(), add_rmsnorm();
}  // namespace cubex_ops_rmsnorm

namespace cubex_ops_vectors {
void densify();
}  // namespace cubex_ops_vectors

namespace cubex::ops {
namespace {

using namespace cubex_ops;

Rows rows_to_norm(const Request& request, const Input& input, const Output& output, double epsilon) {
    const Rows rows(request, input, -1, output);
    request.require_type(rows.from, floats);
    if (!(epsilon >= 0)) request.refuse("epsilon is ", show(epsilon), ", and must be at least 0");
    return rows;
}

// A weight or a bias. The kernels want neighbours, so one with a stride is copied.
class PerColumn {
public:
    PerColumn(const Rows& rows, const char* name, const std::optional<Input>& given)
        : stream_(rows.request.stream), given_(given) {
        if (!given) return;
        const Operand operand = rows.request.take(name, *given);
        rows.request.require_same_type(operand, rows.from);
        rows.request.require_shape(operand, rows.from.extents().last(1), rows.from);
        rows.request.require_apart(rows.to, operand);
    }

    template <class T> std::optional<View<const T>> view() {
        if (!given_) return {};
        const Operand operand("", *given_);
        if (operand.strides[0] == 1) return operand.storage<const T>();
        dense_ = stream_.allocate<u8>(operand.size() * sizeof(T));
        View<T> copied = AnyTensor(dense_).storage<T>();
        cubex_ops_vectors::densify(stream_, operand.typed<const T, 1>(), copied);
        return copied;
    }

private:
    const Stream& stream_;
    const std::optional<Input>& given_;
    Buffer<u8> dense_;
};

}  // namespace

void layernorm(const Stream& stream, const Input& input, const std::optional<Input>& weight,
               const std::optional<Input>& bias, const Output& output, double epsilon) {
    const Request request("layernorm", stream);
    const Rows rows = rows_to_norm(request, input, output, epsilon);
    PerColumn weights(rows, "weight", weight);
    PerColumn biases(rows, "bias", bias);
    rows.run(built(floats), rows.from.type, [&]<class T>(auto from, auto to) {
        cubex_ops_layernorm::layernorm(stream,
                                       from,
                                       to,
                                       weights.view<T>(),
                                       biases.view<T>(),
                                       static_cast<Real<T>>(epsilon));
    });
}

void rmsnorm(const Stream& stream, const Input& input, const std::optional<Input>& weight, const Output& output,
             double epsilon) {
    const Request request("rmsnorm", stream);
    const Rows rows = rows_to_norm(request, input, output, epsilon);
    PerColumn weights(rows, "weight", weight);
    rows.run(built(floats), rows.from.type, [&]<class T>(auto from, auto to) {
        cubex_ops_rmsnorm::rmsnorm(stream, from, to, weights.view<T>(), static_cast<Real<T>>(epsilon));
    });
}

void add_rmsnorm(const Stream& stream, const Input& input, const Output& residual, const std::optional<Input>& weight,
                 const Output& output, double epsilon) {
    const Request request("add_rmsnorm", stream);
    const Rows rows = rows_to_norm(request, input, output, epsilon);
    const Operand sum = request.take_output("residual", residual);
    request.require_type(sum, narrow_floats);
    request.require_same_type(sum, rows.from);
    request.require_same_shape(sum, rows.from);
    for (const Operand& other : {rows.from, rows.to}) request.require_apart(sum, other);
    PerColumn weights(rows, "weight", weight);
    if (sum.size() == 0) return;
    request.with_type(built(narrow_floats), sum.type, [&]<class T> {
        const Along<3> all(sum.rank - 1, {&rows.from, &sum, &rows.to});
        const std::optional<View<const T>> dense = weights.view<T>();
        for (std::size_t part = 0; part < all.parts(); ++part) {
            cubex_ops_rmsnorm::add_rmsnorm(stream,
                                           all.rows<const T>(0, part),
                                           all.rows<const T>(1, part),
                                           all.rows<T>(1, part),
                                           all.rows<T>(2, part),
                                           dense,
                                           static_cast<f32>(epsilon));
        }
    });
}

}  // namespace cubex::ops

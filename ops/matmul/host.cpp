// Matrix products, in batches of any rank.
#include <algorithm>

#include "common/layout.hpp"
#include "cubex_ops_matmul_bf16.cubex.hpp"
#include "cubex_ops_matmul_bytes.cubex.hpp"
#include "cubex_ops_matmul_f16.cubex.hpp"
#include "cubex_ops_matmul_floats.cubex.hpp"

namespace cubex_ops_matmul_bf16 {
void matmul();
}  // namespace cubex_ops_matmul_bf16

namespace cubex_ops_matmul_bytes {
void matmul();
}  // namespace cubex_ops_matmul_bytes

namespace cubex_ops_matmul_f16 {
void matmul();
}  // namespace cubex_ops_matmul_f16

namespace cubex_ops_matmul_floats {
void matmul(), matmul_tf32();
}  // namespace cubex_ops_matmul_floats

namespace cubex::ops {
namespace {

using namespace cubex_ops;

template <class T> using Batch = Tensor<T, 3>;
template <class T>
using ResultOf = std::conditional_t<std::is_same_v<T, i8>, i32, std::conditional_t<sizeof(T) == 1, bf16, T>>;

template <class T, class Result>
void multiply(const Stream& stream, Batch<const T> a, Batch<const T> b, Batch<Result> output, Precision precision,
              bool accumulate) {
    if constexpr (std::is_same_v<T, f16>) {
        cubex_ops_matmul_f16::matmul(stream, a, b, output, accumulate);
    } else if constexpr (std::is_same_v<T, bf16>) {
        cubex_ops_matmul_bf16::matmul(stream, a, b, output, accumulate);
    } else if constexpr (sizeof(T) == 1) {
        cubex_ops_matmul_bytes::matmul(stream, a, b, output, accumulate);
    } else {
        if constexpr (std::is_same_v<T, f32>) {
            if (precision == Precision::tf32)
                return cubex_ops_matmul_floats::matmul_tf32(stream, a, b, output, accumulate);
        }
        cubex_ops_matmul_floats::matmul(stream, a, b, output, accumulate);
    }
}

// An operand as a batch of matrices.
struct Matrices {
    Matrices(const Request& request, const Operand& all) : operand(all) {
        if (all.rank < 2) request.refuse(all.describe(), " must have at least two axes");
    }

    [[nodiscard]] std::size_t rows() const { return operand.shape[operand.rank - 2]; }
    [[nodiscard]] std::size_t columns() const { return operand.shape[operand.rank - 1]; }

    // The axes of the output's batch, with a stride of 0 where this repeats.
    [[nodiscard]] Operand batch_axes(const Request& request, const Matrices& output) const {
        Operand whole = output.operand;
        whole.shape[whole.rank - 2] = rows();
        whole.shape[whole.rank - 1] = columns();
        for (std::size_t back = 3; back <= operand.rank; ++back) {
            const std::size_t extent = operand.shape[operand.rank - back];
            if (extent != 1 && (back > whole.rank || extent != whole.shape[whole.rank - back]))
                request.refuse("the batch of ",
                               operand.describe(),
                               " does not broadcast to that of ",
                               output.operand.describe());
        }
        Operand axes = request.broadcast(operand, whole);
        axes.rank -= 2;
        return axes;
    }

    template <class T> [[nodiscard]] Batch<T> from(std::size_t first, std::size_t count, std::size_t stride) const {
        const View<T> all = operand.storage<T>();
        const std::size_t skipped = std::min(first, all.size());
        return tensor(all.view(skipped, all.size() - skipped),
                      {stride == 0 ? 1 : count, rows(), columns()},
                      {stride, operand.strides[operand.rank - 2], operand.strides[operand.rank - 1]});
    }

    Operand operand;
};

void product(const Request& request, const Input& a, const Input& b, const Output& output, Precision precision,
             bool accumulate) {
    constexpr Among<f16, bf16, f32, f64, i8, e4m3, e5m2> factors;
    const Matrices left(request, request.take("a", a));
    const Matrices right(request, request.take("b", b));
    const Matrices to(request, request.take_output("output", output));
    request.require_type(left.operand, factors);
    request.require_same_type(left.operand, right.operand);
    if (precision == Precision::tf32) request.require_type(left.operand, {ElementType::f32});
    if (left.columns() != right.rows())
        request.refuse(left.operand.describe(),
                       " must have as many columns as ",
                       right.operand.describe(),
                       " has rows");
    if (to.rows() != left.rows() || to.columns() != right.columns())
        request.refuse(to.operand.describe(),
                       " must have the rows of ",
                       left.operand.describe(),
                       " and the columns of ",
                       right.operand.describe());
    request.require_apart(to.operand, left.operand);
    request.require_apart(to.operand, right.operand);

    const Operand batches[] = {to.batch_axes(request, to), left.batch_axes(request, to), right.batch_axes(request, to)};
    Layout layout = elementwise({batches[0], batches[1], batches[2]});
    const Axis last = layout.all().back();
    const auto each_batch = [&]<class T, class Result> {
        for (std::size_t done = 0; done < batches[0].size() && to.operand.size() != 0; done += last.extent) {
            std::array<std::size_t, most_operands> first{};
            std::size_t rest = done / last.extent;
            for (const Axis& axis : layout.all().first(layout.all().size() - 1)) {
                for (std::size_t i = 0; i < most_operands; ++i) first[i] += rest % axis.extent * axis.strides[i];
                rest /= axis.extent;
            }
            multiply(request.stream,
                     left.from<const T>(first[1], last.extent, last.strides[1]),
                     right.from<const T>(first[2], last.extent, last.strides[2]),
                     to.from<Result>(first[0], last.extent, last.strides[0]),
                     precision,
                     accumulate);
        }
    };
    request.with_type(built(factors), left.operand.type, [&]<class T> {
        if constexpr (sizeof(ResultOf<T>) == 2) {
            request.require_type(to.operand, Among<ResultOf<T>, f32>{});
            if (to.operand.type == ElementType::f32) return each_batch.template operator()<T, f32>();
        } else {
            request.require_type(to.operand, Among<ResultOf<T>>{});
        }
        each_batch.template operator()<T, ResultOf<T>>();
    });
}

}  // namespace

void matmul(const Stream& stream, const Input& a, const Input& b, const Output& output, Precision precision) {
    product(Request("matmul", stream), a, b, output, precision, false);
}

void matmul_add(const Stream& stream, const Input& a, const Input& b, const Output& output, Precision precision) {
    product(Request("matmul_add", stream), a, b, output, precision, true);
}

}  // namespace cubex::ops

// Copies, transpositions and fills.
#include <algorithm>

#include "common/layout.hpp"
#include "common/numbers.hpp"
#include "cubex_ops_copies.cubex.hpp"

namespace cubex::ops {
namespace {

using namespace cubex_ops;

// Narrower than this, most of a tile would be idle.
constexpr std::size_t least_tiled_extent = 12;

// Whether a GPU has a kernel for so narrow a matrix. `read` is contiguous in the input, and `written` in the output.
bool suits_narrow(const Request& request, const Axis& read, const Axis& written, std::size_t bytes) {
    const auto [narrow, broad] = std::minmax(read.extent, written.extent);
    const bool is_packed = (read.extent == narrow ? written.strides[1] : read.strides[0]) == narrow;
    return is_packed && read.strides[1] == 1 && written.strides[0] == 1 && bytes < 8 && narrow * bytes != 32 &&
           broad >= 1024 && request.stream.device().backend() != Backend::cpu;
}

void transpose_tiles(const Request& request, const Layout& layout) {
    layout.for_each_part(request, 2, [&](Part part) {
        request.with_type(sizes, layout.bits(0), [&]<class T> {
            const Tensor<T, kernel_rank> output = part.tensor<T>(0);
            std::swap(part.axes[kernel_rank - 2], part.axes[kernel_rank - 1]);
            cubex_ops_copies::transpose(request.stream, part.tensor<const T>(1), output);
        });
    });
}

// They have one shape.
void move(const Request& request, const Operand& from, const Operand& to) {
    request.require_same_type(from, to);
    request.require_apart(to, from, true);
    request.require_built_size(to);
    Layout layout = elementwise({to, from});
    const std::span<Axis> axes = layout.all();
    const auto fastest = std::ranges::min_element(axes, {}, [](const Axis& axis) { return axis.strides[1] - 1; });
    if (fastest + 1 != axes.end() && axes.back().strides[1] != 0 &&
        (std::min(fastest->extent, axes.back().extent) >= least_tiled_extent ||
         (axes.size() <= 3 && from.is_aligned(16) && to.is_aligned(16) &&
          suits_narrow(request, *fastest, axes.back(), element_bytes(to.type))))) {
        std::rotate(fastest, fastest + 1, axes.end() - 1);
        return transpose_tiles(request, layout);
    }
    layout.widen({0, 1});
    layout.for_each_part(request, 1, [&](const Part& part) {
        request.with_type(joined_sizes, layout.bits(0), [&]<class T> {
            cubex_ops_copies::copy(request.stream, part.tensor<const T>(1), part.tensor<T>(0));
        });
    });
}

void move_permuted(const Request& request, const Operand& from, std::span<const std::size_t> axes,
                   const Output& output) {
    const Operand to = request.take_output("output", output);
    Operand permuted = from;
    for (std::size_t i = 0; i < from.rank; ++i) {
        permuted.shape[i] = from.shape[axes[i]];
        permuted.strides[i] = from.strides[axes[i]];
    }
    request.require_shape(to, permuted.extents(), from);
    move(request, permuted, to);
}

}  // namespace

void copy(const Stream& stream, const Input& input, const Output& output) {
    const Request request("copy", stream);
    const Operand to = request.take_output("output", output);
    move(request, request.broadcast(request.take("input", input), to), to);
}

void transpose(const Stream& stream, const Input& input, const Output& output) {
    const Request request("transpose", stream);
    const Operand from = request.take("input", input);
    if (from.rank < 2) request.refuse(from.describe(), " must have at least two axes");
    std::array<std::size_t, AnyTensor::most_axes> axes{};
    for (std::size_t i = 0; i < from.rank; ++i) axes[i] = i;
    std::swap(axes[from.rank - 2], axes[from.rank - 1]);
    move_permuted(request, from, axes, output);
}

void permute(const Stream& stream, const Input& input, std::span<const int> axes, const Output& output) {
    const Request request("permute", stream);
    const Operand from = request.take("input", input);
    std::array<std::size_t, AnyTensor::most_axes> order{};
    u32 seen = 0;
    for (std::size_t i = 0; i < from.rank && axes.size() == from.rank; ++i)
        seen |= 1U << (order[i] = request.axis_of(from, axes[i]));
    if (seen + 1 != 1U << from.rank)
        request.refuse(show_list(axes), " must name each axis of ", from.describe(), " once");
    move_permuted(request, from, order, output);
}

void fill(const Stream& stream, const Output& output, Number value) {
    const Request request("fill", stream);
    const Operand to = request.take_output("output", output);
    u64 bits = bits_for(request, to.type, value.value());
    for (std::size_t bytes = element_bytes(to.type); bytes < sizeof bits; bytes *= 2) bits |= bits << (8 * bytes);
    request.require_built_size(to);
    Layout layout = elementwise({to});
    layout.widen({0});
    layout.for_each_part(request, 1, [&](const Part& part) {
        request.with_type(joined_sizes, layout.bits(0), [&]<class T> {
            cubex_ops_copies::fill(stream, part.tensor<T>(0), static_cast<T>(bits));
        });
    });
}

}  // namespace cubex::ops

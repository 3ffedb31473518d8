// Linear layers whose weights may be quantised.
#include "common/request.hpp"
#include "cubex_ops_k_weights.cubex.hpp"
#include "cubex_ops_weights.cubex.hpp"

namespace cubex::ops {
namespace {

using namespace cubex_ops;
using namespace cubex_ops_weights;
using namespace cubex_ops_k_weights;

constexpr std::size_t panel_rows = 16;
constexpr std::size_t group = 128;

struct Blocks {
    const char* name;
    std::size_t weights;
    std::size_t bytes;
    std::size_t together = 1;  // in a block of the kernels' format
};
// In the order of WeightFormat.
constexpr Blocks all_blocks[] = {{"f32", 1, 4, 8},
                                 {"f16", 1, 2, 16},
                                 {"bf16", 1, 2, 16},
                                 {"q4_0", 32, 18, 2},
                                 {"q8_0", 32, 34, 2},
                                 {"q4_k", 256, 144},
                                 {"q6_k", 256, 210},
                                 {"mxfp4", 32, 17, 2},
                                 {"int4", group, 68},
                                 {"int8", group, 132}};

const Blocks& blocks_of(WeightFormat format) {
    if (static_cast<std::size_t>(format) >= std::size(all_blocks))
        throw Error(ErrorCode::invalid_argument, "there is no such WeightFormat");
    return all_blocks[static_cast<std::size_t>(format)];
}

void check_weights(const Request& request, const Weights& weights, const Operand& output) {
    const Operand words = request.take("the weights", weights.words);
    request.require_apart(output, words);
    request.require_type(output, Among<f32>{});
    request.require_axes(output, 2, "row and column");
}

}  // namespace

std::size_t weight_row_bytes(WeightFormat format, std::size_t depth) {
    const Blocks& blocks = blocks_of(format);
    if (depth % blocks.weights != 0) {
        throw Error(ErrorCode::invalid_argument,
                    "a row of " + std::to_string(depth) + " weights is not whole blocks of " + blocks.name +
                        ", which have " + std::to_string(blocks.weights));
    }
    return depth / blocks.weights * blocks.bytes;
}

Weights pack_weights(const Stream& stream, WeightFormat format, const Input& matrix, bool is_gated) {
    const Request request("pack_weights", stream);
    const Operand from = request.take("matrix", matrix);
    request.require_axes(from, 2, "row and byte");
    const Blocks& blocks = blocks_of(format);
    const std::size_t size = element_bytes(from.type);
    const std::size_t rows = from.shape[0];
    const std::size_t row_bytes = from.shape[1] * size;
    if (from.size() == 0 || (from.shape[1] > 1 && from.strides[1] != 1))
        request.refuse(from.describe(), " must have contiguous rows, and not be empty");
    if (row_bytes % blocks.bytes != 0) {
        request.refuse("a row of ",
                       from.describe(),
                       " has ",
                       row_bytes,
                       " bytes, and a block of ",
                       blocks.name,
                       " has ",
                       blocks.bytes);
    }
    if (is_gated && rows % 2 != 0)
        request.refuse(from.describe(), " is gated, and so must have an even number of rows");

    const auto whole = [](std::size_t count, std::size_t each) { return (count + each - 1) / each; };
    const std::size_t block_bytes = blocks.bytes * blocks.together;
    const std::size_t words =
        whole(rows, panel_rows) * panel_rows * whole(row_bytes, block_bytes) * whole(block_bytes, 4);
    if (words >> 32 != 0) request.refuse(from.describe(), " is too large: packed weights take under 16 GiB");
    Weights packed{format, rows, row_bytes / blocks.bytes * blocks.weights, is_gated, stream.allocate<u32>(words)};
    pack(stream,
         tensor(from.storage<const u8>(), {rows, row_bytes}, {from.strides[0] * size, 1}),
         block_bytes,
         is_gated,
         packed.words);
    return packed;
}

Weights pack_weights(const Stream& stream, const Input& codes, const Input& scales, bool is_gated) {
    const Request request("pack_weights", stream);
    const Operand from = request.take("codes", codes);
    const Operand by = request.take("scales", scales);
    request.require_type(from, Among<u8, i8>{});
    request.require_type(by, Among<f32>{});
    request.require_axes(from, 2, "row and code");
    const WeightFormat format = from.type == ElementType::u8 ? WeightFormat::int4 : WeightFormat::int8;
    const std::size_t bytes = blocks_of(format).bytes;
    const std::size_t rows = from.shape[0];
    const std::size_t groups = from.shape[1] / (bytes - sizeof(f32));
    if (groups * (bytes - sizeof(f32)) != from.shape[1])
        request.refuse("the rows of ", from.describe(), " must be whole groups of ", group, " weights");
    request.require_shape(by, std::array{rows, groups}, from);
    Buffer<u8> joined = stream.allocate<u8>(rows * groups * bytes);
    join_groups(stream, from.typed<const u8, 2>(), by.typed<const f32, 2>(), tensor(joined, {rows, groups, bytes}));
    return pack_weights(stream, format, tensor(joined, {rows, groups * bytes}), is_gated);
}

void weight_matmul(const Stream& stream, const Input& x, const Weights& weights, const Output& output,
                   const LinearOptions& options) {
    const Request request("weight_matmul", stream);
    const Operand from = request.take("x", x);
    const Operand to = request.take_output("output", output);
    check_weights(request, weights, to);
    request.require_same_type(from, to);
    request.require_axes(from, 2, "row and depth");
    if (from.shape[1] != weights.depth)
        request.refuse(from.describe(), " must have the weights' depth, ", weights.depth);
    request.require_shape(to, std::array{from.shape[0], weights.rows / (weights.is_gated ? 2 : 1)}, from);
    request.require_apart(to, from);
    std::optional<View<const f32>> bias;
    if (options.bias) {
        const Operand given = request.take_vector("bias", *options.bias);
        request.require_same_type(given, to);
        if (given.size() != weights.rows)
            request.refuse(given.describe(), " must have the weights' ", weights.rows, " rows");
        request.require_apart(to, given);
        bias = given.storage<const f32>();
    }
    constexpr std::array products{&f32_product,
                                  &f16_product,
                                  &bf16_product,
                                  &q4_0_product,
                                  &q8_0_product,
                                  &q4_k_product,
                                  &q6_k_product,
                                  &mxfp4_product,
                                  &int4_product,
                                  &int8_product};
    products.at(static_cast<std::size_t>(weights.format))(stream,
                                                          from.typed<const f32, 2>(),
                                                          weights.words,
                                                          to.typed<f32, 2>(),
                                                          weights.is_gated,
                                                          options.accumulate,
                                                          options.may_round,
                                                          bias);
}

void weight_rows(const Stream& stream, const Weights& weights, const Input& indices, const Output& output) {
    const Request request("weight_rows", stream);
    const Operand which = request.take_vector("indices", indices);
    const Operand to = request.take_output("output", output);
    check_weights(request, weights, to);
    request.require_type(which, Among<i32, u32>{});
    request.require_shape(to, std::array{which.size(), weights.depth}, which);
    request.require_apart(to, which);
    if (weights.is_gated) request.refuse("the weights are gated");
    constexpr std::array readers{&f32_rows,
                                 &f16_rows,
                                 &bf16_rows,
                                 &q4_0_rows,
                                 &q8_0_rows,
                                 &q4_k_rows,
                                 &q6_k_rows,
                                 &mxfp4_rows,
                                 &int4_rows,
                                 &int8_rows};
    readers.at(static_cast<std::size_t>(
        weights.format))(stream, weights.words, weights.rows, which.storage<const u32>(), to.typed<f32, 2>());
}

}  // namespace cubex::ops

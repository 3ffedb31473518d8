#include "llm/model.hpp"

#include "llm_kernels.cubex.hpp"

namespace llm {
namespace {

namespace ops = cubex::ops;
using cubex::Buffer, cubex::Stream, cubex::Tensor, cubex::tensor, models::Stored;

// Matrices of one type and depth, as the rows of one.
ops::Weights packed(const Stream& stream, const std::vector<Stored>& parts, bool is_gated = false) {
    std::vector<cubex::u8> bytes;
    std::size_t rows = 0;
    for (const Stored& part : parts) {
        part.append_to(bytes);
        rows += part.shape[0];
    }
    const Buffer uploaded = stream.upload(bytes);
    return ops::pack_weights(stream, parts[0].format.value(), tensor(uploaded, {rows, bytes.size() / rows}), is_gated);
}

}  // namespace

Model::Model(const Source& source, const Stream& stream, std::size_t pages, bool may_round)
    : config_(source.config),
      may_round_(may_round),
      words_(packed(stream, {source.words})),
      last_norm_(stream.upload(read_floats(source.last_norm))),
      frequencies_(stream.upload(config_.frequencies)) {
    if (source.head) head_ = packed(stream, {*source.head});
    const std::size_t cached = pages * page_slots * 2 * config_.key_heads * config_.head_size;
    for (const StoredLayer& stored : source.layers) {
        std::vector<ops::Weights> projections;
        if (stored.query.format == stored.key.format && stored.key.format == stored.value.format) {
            projections.push_back(packed(stream, {stored.query, stored.key, stored.value}));
        } else {
            for (const Stored& part : {stored.query, stored.key, stored.value})
                projections.push_back(packed(stream, {part}));
        }
        layers_.push_back({stream.upload(read_floats(stored.attention_norm)),
            stream.upload(read_floats(stored.inner_norm)),
            std::move(projections),
            packed(stream, {stored.from_attention}),
            packed(stream, {stored.gate, stored.up}, true),
            packed(stream, {stored.down}),
            stream.allocate<float>(may_round ? 0 : cached),
            stream.allocate<cubex::bf16>(may_round ? cached : 0)});
        // Otherwise the stored bytes of every layer might wait in memory to be packed.
        stream.synchronize();
    }
}

template <class T>
void Model::attend(const Stream& stream, const Batch& batch, const Tensor<float, 2>& projected, Buffer<T>& cache,
    cubex::View<T> mixed) const {
    const std::size_t tokens = batch.tokens.size();
    const std::size_t size = config_.head_size;
    const std::size_t cached_heads = 2 * config_.key_heads;
    const auto pages = tensor(cache, {cache.size() / cached_heads / page_slots / size, cached_heads, page_slots, size});
    Buffer<T> room = stream.allocate<T>(mixed.size());
    const auto queries = tensor(room, {tokens, config_.heads, size});
    llm_kernels::place(stream, tensor(projected.view(), {tokens, config_.heads + cached_heads, size}), batch.positions,
        batch.slots, frequencies_, config_.is_interleaved, queries, pages);
    ops::paged_attention(stream, queries, pages.slice(1, 0, config_.key_heads),
        pages.slice(1, config_.key_heads, cached_heads),
        {batch.pages, batch.offsets, batch.lengths}, tensor(mixed, {tokens, config_.heads, size}),
        {.window = static_cast<cubex::u32>(config_.window)});
}

void Model::run(const Stream& stream, const Batch& batch, const Tensor<float, 2>& logits) {
    const std::size_t tokens = batch.tokens.size();
    std::vector<Buffer<float>> owned;
    const auto matrix = [&](std::size_t rows, std::size_t columns) {
        return tensor(owned.emplace_back(stream.allocate<float>(rows * columns)), {rows, columns});
    };
    const auto state = matrix(tokens, config_.width);
    const auto normed = matrix(tokens, config_.width);
    const auto projected = matrix(tokens, (config_.heads + 2 * config_.key_heads) * config_.head_size);
    const auto mixed = matrix(tokens, config_.heads * config_.head_size);
    const auto inner = matrix(tokens, config_.inner_width);
    Buffer<cubex::bf16> rounded = stream.allocate<cubex::bf16>(may_round_ ? mixed.view().size() : 0);
    const ops::LinearOptions storing{.may_round = may_round_};
    const ops::LinearOptions adding{.accumulate = true, .may_round = may_round_};

    ops::weight_rows(stream, words_, batch.tokens, state);
    for (Layer& layer : layers_) {
        ops::rmsnorm(stream, state, layer.attention_norm, normed, config_.epsilon);
        for (std::size_t first = 0; const ops::Weights& part : layer.projections) {
            ops::weight_matmul(stream, normed, part, projected.slice(1, first, first + part.rows), storing);
            first += part.rows;
        }
        if (may_round_) {
            attend(stream, batch, projected, layer.rounded_cache, rounded.view());
            llm_kernels::widen(stream, rounded, mixed.view());
        } else {
            attend(stream, batch, projected, layer.exact_cache, mixed.view());
        }
        ops::weight_matmul(stream, mixed, layer.from_attention, state, adding);
        ops::rmsnorm(stream, state, layer.inner_norm, normed, config_.epsilon);
        ops::weight_matmul(stream, normed, layer.into_inner, inner, storing);
        ops::weight_matmul(stream, inner, layer.from_inner, state, adding);
    }
    const auto last = normed.slice(0, 0, batch.lengths.size());
    llm_kernels::take_last(stream, state, batch.offsets, last);
    ops::rmsnorm(stream, last, last_norm_, last, config_.epsilon);
    ops::weight_matmul(stream, last, head_ ? *head_ : words_, logits, storing);
}

}  // namespace llm

// Attention to a paged KV cache, and what fills it.
#include <cmath>

#include "common/request.hpp"
#include "cubex_ops_paged.cubex.hpp"

namespace cubex_ops_paged {
void attend(), attend_to_fp8(), write(), rotary();
}  // namespace cubex_ops_paged

namespace cubex::ops {
namespace {

using namespace cubex_ops;

constexpr Among<i32, u32> words;
constexpr std::size_t widest_head = 128;

struct Batch {
    Batch(const Request& request, const Sequences& given, const Operand& output)
        : pages(request.take("pages", given.pages)),
          offsets(request.take_vector("query_offsets", given.query_offsets)),
          lengths(request.take_vector("key_lengths", given.key_lengths)) {
        for (const Operand& one : {pages, offsets, lengths}) {
            request.require_type(one, words);
            request.require_apart(output, one);
        }
        request.require_axes(pages, 2, "sequence and page");
        request.require_shape(lengths, std::array{pages.shape[0]}, pages);
        request.require_shape(offsets, std::array{pages.shape[0] + 1}, pages);
    }

    Operand pages, offsets, lengths;
};

void require_tokens(const Request& request, const Operand& operand) {
    request.require_type(operand, narrow_floats);
    request.require_axes(operand, 3, "token, head and size");
}

void require_cache(const Request& request, const Operand& cache, const Operand& tokens) {
    request.require_type(cache, {tokens.type, ElementType::e4m3});
    request.require_axes(cache, 4, "page, head, slot and size");
    if (cache.shape[1] == 0 || cache.shape[2] == 0) request.refuse(cache.describe(), " must have heads and slots");
    if (cache.shape[3] != tokens.shape[2])
        request.refuse(cache.describe(), " must have the size of ", tokens.describe());
}

// On every device alike, though only a GPU needs it.
void require_lines(const Request& request, const Operand& operand) {
    const std::size_t lanes = 16 / element_bytes(operand.type);
    const std::size_t last = operand.rank - 1;
    bool suits = operand.is_aligned(16) && operand.strides[last] == 1 && operand.shape[last] % lanes == 0;
    for (std::size_t axis = 0; axis < last; ++axis) suits = suits && operand.strides[axis] % lanes == 0;
    if (!suits && operand.size() != 0)
        request.refuse("each head of ",
                       operand.describe(),
                       " must be contiguous, and begin and end at a multiple of 16 bytes");
}

}  // namespace

void paged_attention(const Stream& stream, const Input& query, const Input& key, const Input& value,
                     const Sequences& sequences, const Output& output, const PagedOptions& options) {
    const Request request("paged_attention", stream);
    const Operand q = request.take("query", query);
    const Operand k = request.take("key", key);
    const Operand v = request.take("value", value);
    const Operand to = request.take_output("output", output);
    const Batch batch(request, sequences, to);
    require_tokens(request, q);
    require_cache(request, k, q);
    request.require_same_type(to, q);
    request.require_same_shape(to, q);
    request.require_same_type(v, k);
    request.require_same_shape(v, k);
    if (k.type != q.type) request.require_type(q, Among<bf16>{});
    if (q.shape[1] % k.shape[1] != 0)
        request.refuse("the heads of ", q.describe(), " must be a multiple of those of ", k.describe());
    if (q.shape[2] == 0 || q.shape[2] > widest_head)
        request.refuse(q.describe(), " must have heads of 1 to ", widest_head);
    for (const Operand& operand : {q, k, v}) request.require_apart(to, operand);
    for (const Operand& operand : {q, k, v, to}) require_lines(request, operand);

    std::optional<View<const f32>> sinks;
    if (options.sinks) {
        const Operand given = request.take_vector("sinks", *options.sinks);
        request.require_type(given, Among<f32>{});
        request.require_shape(given, std::array{q.shape[1]}, q);
        sinks = given.storage<const f32>();
    }
    std::optional<View<f32>> log_sums;
    if (options.log_sums) {
        const Operand given = request.take_output("log_sums", *options.log_sums);
        request.require_type(given, Among<f32>{});
        request.require_shape(given, q.extents().first(2), q);
        log_sums = given.typed<f32, 2>().view();
    }
    const double wanted = options.scale.value_or(1 / std::sqrt(static_cast<double>(q.shape[2])));
    const f32 scale = request.positive("the scale times key_scale", wanted * options.key_scale);
    const f32 value_scale = request.positive("value_scale", options.value_scale);
    const f32 cap = options.soft_cap == 0 ? 0 : request.positive("soft_cap", options.soft_cap);

    const auto run = [&]<class T, class Cached>(const auto& launch) {
        launch(stream,
               q.typed<const T, 3>(),
               k.typed<const Cached, 4>(),
               v.typed<const Cached, 4>(),
               batch.pages.typed<const u32, 2>(),
               batch.offsets.storage<const u32>(),
               batch.lengths.storage<const u32>(),
               to.typed<T, 3>(),
               log_sums,
               sinks,
               scale,
               value_scale,
               options.causal,
               options.window,
               cap);
    };
    if (k.type == q.type) {
        request.with_type(built(narrow_floats), q.type, [&]<class T> {
            run.template operator()<T, T>([](const auto&... given) { cubex_ops_paged::attend(given...); });
        });
    } else {
        request.with_type(built(Among<bf16>{}), q.type, [&]<class T> {
            run.template operator()<T, e4m3>([](const auto&... given) { cubex_ops_paged::attend_to_fp8(given...); });
        });
    }
}

void write_pages(const Stream& stream, const Input& input, const Sequences& sequences, const Output& cache,
                 double scale) {
    const Request request("write_pages", stream);
    const Operand from = request.take("input", input);
    const Operand to = request.take_output("cache", cache);
    const Batch batch(request, sequences, to);
    require_tokens(request, from);
    require_cache(request, to, from);
    if (to.shape[1] != from.shape[1]) request.refuse(to.describe(), " must have the heads of ", from.describe());
    request.require_apart(to, from);
    const f32 factor = 1 / request.positive("the scale", scale);
    request.with_type(built(narrow_floats), from.type, [&]<class T> {
        request.with_type(Among<T, e4m3>{}, to.type, [&]<class Cached> {
            cubex_ops_paged::write(stream,
                                   from.typed<const T, 3>(),
                                   batch.pages.typed<const u32, 2>(),
                                   batch.offsets.storage<const u32>(),
                                   batch.lengths.storage<const u32>(),
                                   to.typed<Cached, 4>(),
                                   factor);
        });
    });
}

void rotary(const Stream& stream, const Input& input, const Input& positions, const Input& frequencies,
            const Output& output, RotaryPairs pairs) {
    const Request request("rotary", stream);
    const Operand from = request.take("input", input);
    const Operand at = request.take_vector("positions", positions);
    const Operand rates = request.take_vector("frequencies", frequencies);
    const Operand to = request.take_output("output", output);
    require_tokens(request, from);
    request.require_same_type(to, from);
    request.require_same_shape(to, from);
    request.require_type(at, words);
    request.require_shape(at, from.extents().first(1), from);
    request.require_type(rates, Among<f32>{});
    if (2 * rates.size() > from.shape[2])
        request.refuse(rates.describe(), " must have at most half the size of ", from.describe());
    request.require_apart(to, from, true);
    for (const Operand& other : {at, rates}) request.require_apart(to, other);
    request.with_type(built(narrow_floats), from.type, [&]<class T> {
        cubex_ops_paged::rotary(stream,
                                from.typed<const T, 3>(),
                                at.storage<const u32>(),
                                rates.storage<const f32>(),
                                to.typed<T, 3>(),
                                pairs == RotaryPairs::neighbours);
    });
}

}  // namespace cubex::ops

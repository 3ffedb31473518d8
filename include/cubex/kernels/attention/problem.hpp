// The parameters of attention, which all its variants share.
#pragma once
#include <cubex/kernels/products/operands.hpp>
#include <numbers>

namespace cubex::detail::blocks {

// Heads are padded with zeros to `width`, which is 64, 128 or 256.
template <class Element, int width> struct Attention {
    using T = Element;
    static constexpr int size = width;
    static constexpr int lanes = line_of<T>;

    // Each is [batch, head, position, size].
    using Query = InTensor<"query", T, 4>;
    using Key = InTensor<"key", T, 4>;
    using Value = InTensor<"value", T, 4>;
    using Output = OutTensor<"output", T, 4>;
    using Scale = Scalar<"scale", f32>;
    using Causal = Scalar<"causal", bool>;

    static constexpr Query query{};
    static constexpr Key key{};
    static constexpr Value value{};
    static constexpr Output output{};

    static constexpr auto heads() { return query.shape(1_c); }
    static constexpr auto queries() { return query.shape(2_c); }
    static constexpr auto keys() { return key.shape(2_c); }
    static constexpr auto group() { return heads() / key.shape(1_c); }  // the heads that share a key
    static constexpr auto key_head(auto head) { return head / group(); }

    // Scores are scaled by this, and are then powers of two.
    static constexpr auto exponent_scale() { return Scale{} * lit<std::numbers::log2e>; }

    // The power of two by which all weights are raised, so that in f16 the small ones keep their digits.
    static constexpr int gain = std::is_same_v<T, f16> ? 14 : 0;

    // How many keys a query sees. The last query sees all.
    static constexpr auto visible(auto position) {
        return select(Causal{}, keys() - min(keys(), saturating_sub(queries(), position + 1_c)), keys());
    }

    // Where a head's rows begin in a tensor's storage.
    static constexpr auto start(auto x, auto batch, auto head) { return batch * x.stride(0_c) + head * x.stride(1_c); }

    // A line of a head's rows, which past an edge reads as zero.
    static constexpr auto line_at(auto x, auto batch, auto head, auto position, auto column) {
        auto index = (start(x, batch, head) + position * x.stride(2_c) + column) / lit<lanes>;
        auto exists = position < x.shape(2_c) && column < x.shape(3_c);
        return as_lines<lanes>(x.storage())[select(exists, index, limits<usize>::max)];
    }

    static constexpr auto all_in_lines() {
        return has_lines<lanes, 3>(query) && has_lines<lanes, 3>(key) && has_lines<lanes, 3>(value) &&
               has_lines<lanes, 3>(output);
    }

    static constexpr auto call(auto kernels, auto... more) {
        return launch(kernels, query, key, value, output, Scale{}, Causal{}, more...);
    }

    // The lambda of a kernel or of steps, whose body is `make()`.
    template <class... More> static constexpr auto taking(auto make) {
        return [=](Query, Key, Value, Output, Scale, Causal, More...) {
            auto in_range = expects(is_multiple_of(query.shape(3_c), 8_c), expects(Scale{} > 0_c, make()));
            auto grouped =
                expects(key.shape(1_c) > 0_c, expects(heads() % key.shape(1_c) == 0_c, std::move(in_range)));
            auto paired = expects(key.shape(0_c) == query.shape(0_c),
                expects(key.shape(3_c) == query.shape(3_c), std::move(grouped)));
            return when(query.shape(3_c) <= lit<size> && query.shape(3_c) > lit<(size == 64 ? 0 : size / 2)>,
                expects_shape<4>(query, output, expects_shape<4>(key, value, std::move(paired))));
        };
    }
};

// What a sum of weights divides by. A query that sees no key gets zeros.
inline constexpr auto share_of = fn([](auto total) { return select(total == 0_c, 0_c, 1_c / total); });

}  // namespace cubex::detail::blocks

// The operands of attention that are [batch, head, position, size].
#pragma once
#include <cmath>

#include "common/request.hpp"

namespace cubex_ops {

struct Heads {
    Heads(const Request& request, const Input& query, const Input& key, const Input& value, std::size_t widest,
          std::optional<double> wanted_scale)
        : q(request.take("query", query)), k(request.take("key", key)), v(request.take("value", value)) {
        request.require_type(q, narrow_floats);
        for (const Operand& operand : {q, k, v}) {
            request.require_same_type(operand, q);
            request.require_axes(operand, 4, "batch, head, position and size");
        }
        request.require_shape(k, std::array{q.shape[0], k.shape[1], k.shape[2], q.shape[3]}, q);
        request.require_same_shape(v, k);
        if (q.shape[3] == 0 || q.shape[3] > widest || q.shape[3] % 8 != 0)
            request.refuse(q.describe(), " must have heads whose size is a multiple of 8, from 8 to ", widest);
        if (k.shape[1] == 0 || q.shape[1] % k.shape[1] != 0)
            request.refuse("the heads of ", q.describe(), " must be a multiple of those of ", k.describe());
        scale = request.positive("the scale", wanted_scale.value_or(1 / std::sqrt(static_cast<double>(q.shape[3]))));
    }

    Operand q, k, v;
    f32 scale = 0;
};

}  // namespace cubex_ops

// The operands of an operation that maps each row along one axis.
#pragma once
#include "common/layout.hpp"

namespace cubex_ops {

struct Rows {
    Rows(const Request& call, const Input& input, int axis, const Output& output)
        : request(call),
          from(call.take("input", input)),
          to(call.take_output("output", output)),
          along_axis(call.axis_of(from, axis)) {
        request.require_same_type(from, to);
        request.require_same_shape(to, from);
        request.require_apart(to, from, true);
    }

    // Calls `launch.operator()<T>(input, output)`.
    template <class... Ts> void run(Among<Ts...> types, ElementType type, const auto& launch) const {
        along(along_axis, {from, to}).for_each_part(request, 1, [&](const Part& part) {
            request.with_type(types, type, [&]<class T> {
                launch.template operator()<T>(part.tensor<const T>(0), part.tensor<T>(1));
            });
        });
    }

    const Request& request;
    Operand from;
    Operand to;
    std::size_t along_axis;
};

}  // namespace cubex_ops

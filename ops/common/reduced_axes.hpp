// Which axes a reduction takes, and its operands as the kernels want them.
#pragma once
#include "common/layout.hpp"

namespace cubex_ops {

class Reduction {
public:
    // With `counts`, results depend on the order of the reduced elements.
    Reduction(const Request& request, const Operand& input, std::optional<int> axis, const Operand& output,
              bool counts = false);

    // Calls `launch(input, output)`.
    template <class T, class Result> void run(const auto& launch) const {
        layout_.for_each_part(request_, 1, [&](const Part& part) {
            launch(part.tensor<const T>(0),
                   part.tensor<Result>(1, [](const Axis& axis) { return axis.role == 0 ? axis.extent : 1; }));
        });
    }

private:
    const Request& request_;
    Layout layout_;
};

}  // namespace cubex_ops

// Sums, means and products.

#include "common/overloads.hpp"
#include "common/reduced_axes.hpp"
#include "cubex_ops_sums.cubex.hpp"

namespace cubex_ops_sums {
void sum(), mean(), prod();
}  // namespace cubex_ops_sums

namespace cubex::ops {
namespace {

using namespace cubex_ops;

enum class Kind : u8 { sum, mean, prod };

void accumulate(const Request& request, Kind kind, const Input& input, std::optional<int> axis, const Output& output) {
    const Operand from = request.take("input", input);
    const Operand to = request.take_output("output", output);
    if (kind == Kind::mean) request.require_type(from, floats);
    request.require_type(from, ordered);
    request.require_same_type(from, to);
    const Reduction reduction(request, from, axis, to);
    if (kind == Kind::mean) {
        return request.with_type(built(floats), from.type, [&]<class T> {
            reduction.run<T, T>(
                [&](auto elements, auto results) { cubex_ops_sums::mean(request.stream, elements, results); });
        });
    }
    request.with_type(summable, without_sign(from.type), [&]<class T> {
        reduction.run<T, T>([&](auto elements, auto results) {
            if (kind == Kind::prod) return cubex_ops_sums::prod(request.stream, elements, results);
            cubex_ops_sums::sum(request.stream, elements, results);
        });
    });
}

}  // namespace

CUBEX_WITH_AXIS(sum, std::nullopt, accumulate, Kind::sum)
CUBEX_WITH_AXIS(mean, std::nullopt, accumulate, Kind::mean)
CUBEX_WITH_AXIS(prod, std::nullopt, accumulate, Kind::prod)

}  // namespace cubex::ops

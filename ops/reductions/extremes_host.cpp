// The least and the greatest elements, and their places.

#include "common/numbers.hpp"
#include "common/overloads.hpp"
#include "common/reduced_axes.hpp"
#include "cubex_ops_extremes.cubex.hpp"

namespace cubex_ops_extremes {
void extreme(), arg_extreme();
}  // namespace cubex_ops_extremes

namespace cubex::ops {
namespace {

using namespace cubex_ops;

struct Wanted {
    bool least;
    bool place;
};

void find(const Request& request, Wanted wanted, const Input& input, std::optional<int> axis, const Output& output) {
    const Operand from = request.take("input", input);
    const Operand to = request.take_output("output", output);
    request.require_type(from, ordered);
    request.require_type(to, {wanted.place ? ElementType::i64 : from.type});
    const Reduction reduction(request, from, axis, to, wanted.place);
    if (from.size() == 0 && to.size() != 0) request.refuse(from.describe(), " has no elements to choose from");
    request.with_type(summable, without_sign(from.type), [&]<class T> {
        const auto flip = flip_for<T>(from.type, wanted.least);
        if (wanted.place) {
            reduction.run<T, i64>(
                [&](auto all, auto places) { cubex_ops_extremes::arg_extreme(request.stream, all, places, flip); });
        } else {
            reduction.run<T, T>(
                [&](auto all, auto found) { cubex_ops_extremes::extreme(request.stream, all, found, flip); });
        }
    });
}

}  // namespace

CUBEX_WITH_AXIS(min, std::nullopt, find, {.least = true, .place = false})
CUBEX_WITH_AXIS(max, std::nullopt, find, {.least = false, .place = false})
CUBEX_WITH_AXIS(argmin, std::nullopt, find, {.least = true, .place = true})
CUBEX_WITH_AXIS(argmax, std::nullopt, find, {.least = false, .place = true})

}  // namespace cubex::ops

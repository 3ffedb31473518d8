// Softmax and its logarithm.

#include "cubex_ops_softmax.cubex.hpp"
#include "ops/overloads.hpp"
#include "ops/rows.hpp"
#include "ops/layout.hpp"

namespace cubex::ops {
namespace {

using namespace detail::ops;

void normalise(const Request& request, bool logarithm, const Input& input, int axis, const Output& output) {
    const Rows rows(request, input, axis, output);
    request.require_type(rows.from, floats);
    rows.run(floats, rows.from.elem, [&]<class T>(auto from, auto to) { cubex_ops_softmax::softmax(request.stream, from, to, logarithm); });
}

}  // namespace

CUBEX_WITH_AXIS(softmax, -1, normalise, false)
CUBEX_WITH_AXIS(log_softmax, -1, normalise, true)

}  // namespace cubex::ops

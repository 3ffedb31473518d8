// Softmax and its logarithm.

#include "cubex_ops_log_softmax.cubex.hpp"
#include "cubex_ops_softmax.cubex.hpp"
#include "ops/layout.hpp"
#include "ops/overloads.hpp"
#include "ops/rows.hpp"

namespace cubex::ops {
namespace {

using namespace detail::ops;

void normalise(const Request& request, bool logarithm, const Input& input, int axis, const Output& output) {
    const Rows rows(request, input, axis, output);
    request.require_type(rows.from, floats);
    rows.run(floats, rows.from.elem, [&]<class T>(auto from, auto to) {
        logarithm ? cubex_ops_log_softmax::log_softmax(request.stream, from, to)
                  : cubex_ops_softmax::softmax(request.stream, from, to);
    });
}

}  // namespace

CUBEX_WITH_AXIS(softmax, -1, normalise, false)
CUBEX_WITH_AXIS(log_softmax, -1, normalise, true)

}  // namespace cubex::ops

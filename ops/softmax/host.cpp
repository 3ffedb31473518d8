// Softmax and its logarithm.

#include "common/overloads.hpp"
#include "common/rows.hpp"
#include "cubex_ops_softmax.cubex.hpp"

namespace cubex_ops_softmax {
void softmax();
}  // namespace cubex_ops_softmax

namespace cubex::ops {
namespace {

using namespace cubex_ops;

void normalise(const Request& request, bool logarithm, const Input& input, int axis, const Output& output) {
    const Rows rows(request, input, axis, output);
    request.require_type(rows.from, floats);
    rows.run(built(floats), rows.from.type, [&]<class T>(auto from, auto to) {
        cubex_ops_softmax::softmax(request.stream, from, to, logarithm);
    });
}

}  // namespace

CUBEX_WITH_AXIS(softmax, -1, normalise, false)
CUBEX_WITH_AXIS(log_softmax, -1, normalise, true)

}  // namespace cubex::ops

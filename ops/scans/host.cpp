// Running sums.

#include "common/overloads.hpp"
#include "common/rows.hpp"
#include "cubex_ops_scans.cubex.hpp"

namespace cubex_ops_scans {
void narrow_running_sum(), running_sum();
}  // namespace cubex_ops_scans

namespace cubex::ops {
namespace {

using namespace cubex_ops;

void scan(const Request& request, bool exclusive, const Input& input, int axis, const Output& output) {
    const Rows rows(request, input, axis, output);
    request.require_type(rows.from, ordered);
    rows.run(summable, without_sign(rows.from.type), [&]<class T>(auto from, auto to) {
        if constexpr (sizeof(T) == 2) {
            cubex_ops_scans::narrow_running_sum(request.stream, from, to, exclusive);
        } else {
            cubex_ops_scans::running_sum(request.stream, from, to, exclusive);
        }
    });
}

}  // namespace

CUBEX_WITH_AXIS(inclusive_sum, -1, scan, false)
CUBEX_WITH_AXIS(exclusive_sum, -1, scan, true)

}  // namespace cubex::ops

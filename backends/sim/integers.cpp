
#include "common/errors.hpp"
#include "sim/numbers.hpp"

namespace cubex::detail::sim {
namespace {

template <Op... ops> bool run_common(Op op, Elem elem, Mask units, u64* out, const u64* a, const u64* b) {
    const u64 kept = cut(~u64{0}, elem);
    const auto run = [&]<Op known>() {
        for_units(units, [&](u32 lane) {
            out[lane] = static_cast<u64>(*integers::exact(known, elem, a[lane], b[lane], 0)) & kept;
        });
        return true;
    };
    return ((op == ops && run.template operator()<ops>()) || ...);
}

}  // namespace

void results_of(Op op, Elem elem, Mask units, u64* out, const u64* a, const u64* b, const u64* c) {
    if (!is_float(elem) &&
        run_common<Op::add, Op::mul, Op::bit_and, Op::lt, Op::eq, Op::sub, Op::bit_or, Op::bit_xor>(op,
                                                                                                    elem,
                                                                                                    units,
                                                                                                    out,
                                                                                                    a,
                                                                                                    b))
        return;
    for_units(units, [&](u32 lane) { out[lane] = result_of(op, elem, a[lane], b[lane], c[lane]); });
}

u64 integer_result(Op op, Elem elem, u64 a, u64 b, u64 c) {
    const auto result = integers::exact(op, elem, a, b, c);
    if (!result) unknown_operation(op);
    return cut(static_cast<u64>(*result), elem);
}

void unknown_operation(Op op) {
    fail(ErrorCode::device_fault,
         {"this is a bug in cubex: the simulator does not know the operation ", info(op).name});
}

}  // namespace cubex::detail::sim

#include "passes/gradients/slopes.hpp"

#include <cubex/ir/float_bits.hpp>

namespace cubex::detail::gen::gradients {
namespace {

bool needs_cleaning(const Slope& slope) { return slope.live != nullptr && !slope.is_clean; }

Value cleaned(Builder& out, const Slope& slope) {
    if (!needs_cleaning(slope)) return slope.value;
    return out.apply(Op::select, {slope.live, slope.value, number_like(out, slope.value, 0)});
}

// A tile of bools with one row or one column, which holds where any along it does.
Value any_along(Builder& out, Value mask, Along along) {
    if ((along == Along::row ? mask->type.columns : mask->type.rows) == 1) return mask;
    const Value most = reduce(out, out.cast(mask, Elem::u32), along, Op::max);
    return out.apply(Op::ne, {most, out.constant(Elem::u32, 0)});
}

Value as_scalar(Builder& out, Value value) {
    return is_tile(value) ? out.emit(Op::tile_item, value->type.elem, {value}) : value;
}

}  // namespace

Value number_like(Builder& out, Value model, double number) {
    return out.constant(is_tile(model) ? model->type.elem : model->type, encode_float(number, model->type.elem));
}

Value marked(Builder& out, Op op, Value a, Value b, u64 number) {
    return is_tile(a) || is_tile(b) ? out.apply(op, {a, b}) : out.emit(op, a->type, {a, b}, number);
}

Value filled(Builder& out, Value value, Type type) {
    type.elem = value->type.elem;
    return type.is_tile() ? out.spread(value, type) : out.broadcast(value, type.lanes);
}

Value value_of(Builder& out, const Slope& slope, Type type) {
    return slope ? filled(out, cleaned(out, slope), type) : out.constant(widened(type), 0);
}

Value live_of(Builder& out, const Slope& slope, Type type) {
    return filled(out, slope.live != nullptr ? slope.live : out.truth(bool(slope)), type);
}

Value is_live(Builder& out, const Slope& slope) {
    if (slope.live == nullptr) return out.truth(bool(slope));
    if (is_tile(slope.live))
        return as_scalar(out, any_along(out, any_along(out, slope.live, Along::row), Along::column));
    Value any = out.extract(slope.live, 0);
    for (int lane = 1; lane < slope.live->type.lanes; ++lane)
        any = out.apply(Op::bit_or, {any, out.extract(slope.live, lane)});
    return any;
}

Slope sum(Builder& out, const Slope& a, const Slope& b) {
    if (!a || !b) return a ? a : b;
    if (a.live == b.live)
        return {marked(out, Op::add, a.value, b.value, sums_slopes), a.live, a.is_clean && b.is_clean};
    // Choosing after the addition leaves a product next to it, so that the two are one instruction.
    const bool swaps = !needs_cleaning(b);
    const Value before = cleaned(out, swaps ? b : a);
    const Slope& added = swaps ? a : b;
    Value total = marked(out, Op::add, before, added.value, sums_slopes);
    if (needs_cleaning(added)) total = out.apply(Op::select, {added.live, total, before});
    return {total, a.live != nullptr && b.live != nullptr ? out.apply(Op::bit_or, {a.live, b.live}) : nullptr, true};
}

Slope only_where(Builder& out, Value condition, const Slope& slope) {
    if (!slope) return {};
    return {slope.value, slope.live != nullptr ? out.apply(Op::bit_and, {slope.live, condition}) : condition};
}

Value reduce(Builder& out, Value tile, Along along, Op join) {
    const Type type = tile->type;
    if ((along == Along::row ? type.columns : type.rows) == 1) return tile;
    const Type joined = along == Along::row ? Type{type.elem, type.rows, 1} : Type{type.elem, 1, type.columns};
    return out.emit(Op::tile_reduce, joined, {tile}, Join{along, join}.pack());
}

Slope summed_to(Builder& out, const Slope& slope, Type from, Type to) {
    if (!slope || !from.is_tile() || (to.is_tile() && to.elements() == from.elements())) return slope;
    Slope total{value_of(out, slope, from), slope.live, true};
    for (const Along along : {Along::column, Along::row}) {
        if ((along == Along::row ? to.columns : to.rows) != 1) continue;
        total.value = reduce(out, total.value, along, Op::add);
        if (total.live != nullptr) total.live = any_along(out, total.live, along);
    }
    if (to.is_tile()) return total;
    return {as_scalar(out, total.value), total.live != nullptr ? as_scalar(out, total.live) : nullptr, true};
}

}  // namespace cubex::detail::gen::gradients

#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// A branch costs more than selecting so few.
constexpr u32 least_masked = 1024;
constexpr int max_mask_depth = 6;

class MaskSkipper : public Rewriter {
    // Of the exact values of an integer tile, as i64s. Its elements are those, wrapped around.
    struct Bounds {
        Value low;
        Value high;
    };

    Value number(u64 value) { return constant(Elem::i64, value); }

    std::optional<Bounds> bounds_of(Value old, int depth) {
        if (!is_int(old->type.elem) || old->type.bits() != 32 || depth == 0) return {};
        if (!is_tile(old)) {
            const Value value = cast(get(old), Elem::i64);
            return Bounds{value, value};
        }
        if (old->op == Op::tile_index) return Bounds{number(0), number(old->type.elements() - 1)};
        if (old->op == Op::tile_transpose || is_map_by(old, Op::tile_map) || is_map_by(old, Op::cast))
            return bounds_of(old->args[0], depth - 1);
        if (!is_map_by(old, Op::add) && !is_map_by(old, Op::sub)) return {};
        const std::optional<Bounds> a = bounds_of(old->args[0], depth - 1);
        const std::optional<Bounds> b = bounds_of(old->args[1], depth - 1);
        if (!a || !b) return {};
        if (is_map_by(old, Op::add))
            return Bounds{apply(Op::add, {a->low, b->low}), apply(Op::add, {a->high, b->high})};
        return Bounds{apply(Op::sub, {a->low, b->high}), apply(Op::sub, {a->high, b->low})};
    }

    // A scalar that implies that every element of the mask is `wanted`, or null if there is none.
    Value is_all(Value mask, bool wanted, int depth) {
        if (!is_tile(mask)) return wanted ? get(mask) : apply(Op::logical_not, {get(mask)});
        if (mask->op != Op::tile_map || depth == 0) return nullptr;
        const Op op = Mapping::of(*mask).op;
        if (op == Op::tile_map || op == Op::logical_not)
            return is_all(mask->args[0], wanted == (op == Op::tile_map), depth - 1);
        if (op == Op::bit_and || op == Op::bit_or) {
            const Value a = is_all(mask->args[0], wanted, depth - 1);
            const Value b = is_all(mask->args[1], wanted, depth - 1);
            if (a == nullptr || b == nullptr) return nullptr;
            return apply((op == Op::bit_and) == wanted ? Op::bit_and : Op::bit_or, {a, b});
        }
        if (!is_among(op, Op::lt, Op::le, Op::gt, Op::ge)) return nullptr;
        const bool is_first_lower = is_among(op, Op::lt, Op::le) == wanted;
        const std::optional<Bounds> lower = bounds_of(mask->args[is_first_lower ? 0 : 1], depth);
        const std::optional<Bounds> upper = bounds_of(mask->args[is_first_lower ? 1 : 0], depth);
        if (!lower || !upper) return nullptr;
        const u64 least = is_signed(mask->args[0]->type.elem) ? ~0ULL << 31 : 0;
        const Value fits = both(apply(Op::le, {number(least), lower->low}),
                                apply(Op::lt, {upper->high, number(least + (1ULL << 32))}));
        return both(fits, apply(is_among(op, Op::lt, Op::gt) == wanted ? Op::lt : Op::le, {lower->high, upper->low}));
    }

    Value rewrite(const Inst& old) override {
        if (!is_map_by(&old, Op::select) || old.type.elements() < least_masked) return copy(old);
        const std::size_t kept = old.args[1]->type == old.type ? 1 : 2;
        const Value needless = old.args[kept]->type == old.type && !is_tile(old.args[3 - kept])
                                   ? is_all(old.args[0], kept == 1, max_mask_depth)
                                   : nullptr;
        if (needless == nullptr) return copy(old);
        Values args = args_of(old);
        const Value place = variable(args[kept]);
        label(place, old.label);
        if_(apply(Op::logical_not, {needless}), [&] {
            args[kept] = load(place);
            store(place, apply(Op::select, args));
        });
        return load(place);
    }
};

}  // namespace

Function skip_masks(const Function& function) { return MaskSkipper().run(function); }

}  // namespace cubex::detail::gen::tiling

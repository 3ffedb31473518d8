#include <algorithm>

#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

struct Touch {
    enum class Kind : u8 { read, write, add };

    u32 memory;  // a shared array's id, a parameter's family past those, or `anything`
    Kind kind;
    bool is_scalar;

    static constexpr u32 anything = ~0U;
    friend auto operator<=>(const Touch&, const Touch&) = default;
};
using Touches = std::set<Touch>;

class AccessOrderer : public Rewriter {
public:
    AccessOrderer(const Function& old, const Kernel& kernel)
        : kernel_(kernel), has_units_(kernel.tiling.value().has_units), uses_(count_uses(old)) {
        survey(old.body, {});
        walk(old.body, [&](const Inst& inst) {
            const std::optional<Touch> touch = touch_of(inst);
            // A barrier parts a read from a later store.
            if (touch && (touch->kind != Touch::Kind::read || counts_.contains(touch->memory) ||
                          touch->memory == Touch::anything))
                ++counts_[touch->memory];
        });
    }

private:
    [[nodiscard]] std::optional<Touch> touch_of(const Inst& inst) const {
        using enum Touch::Kind;
        if (is_among(inst.op, OpGroup::fence) ||
            (is_atomic(inst.op) && static_cast<Order>(inst.number) != Order::relaxed))
            return Touch{Touch::anything, write, true};
        const bool is_scalar = is_among(inst.op, Op::load, Op::store, Op::copy_async) || is_atomic(inst.op);
        if (!is_scalar && !is_among(inst.op, Op::tile_load, Op::tile_store)) return {};
        const Value root = root_of(inst.args[0]);
        if (root->op != Op::shared && (root->op != Op::buffer || kernel_.is_input(*root))) return {};

        const bool adds = inst.op == Op::tile_store ? TileAccess::of(inst).facts.adds
                                                    : inst.op == Op::atomic_add && uses_[inst.id] == 0;
        const Touch::Kind kind = adds ? add : is_among(inst.op, Op::load, Op::tile_load) ? read : write;
        if (root->op == Op::shared) return Touch{root->id, kind, is_scalar};
        const bool may_be_any = kernel_.parameters[Slot::of(*root).parameter].type->access == Access::read_changing;
        return Touch{may_be_any ? Touch::anything : static_cast<u32>(uses_.size()) + kernel_.family_of(*root),
                     kind,
                     is_scalar};
    }

    // Units order their own scalar accesses; and where there are none, the first makes all that write.
    [[nodiscard]] bool conflict(const Touch& a, const Touch& b) const {
        using enum Touch::Kind;
        if (a.is_scalar && b.is_scalar && (has_units_ || (a.kind != read && b.kind != read))) return false;
        return (a.memory == b.memory || a.memory == Touch::anything || b.memory == Touch::anything) &&
               (a.kind != b.kind || a.kind == write);
    }

    // Takes and gives what has been touched since the last barrier.
    Touches survey(const Block& old, Touches touched) {
        for (const Inst* inst : old) {
            if (inst->op == Op::sync_cube || fenced_.contains(inst)) touched.clear();
            // Units may part in what has no tile, so a barrier can only stand before it.
            const bool is_whole =
                inst->regions.empty() || (has_units_ && std::ranges::none_of(inst->regions, [](const Block& region) {
                                              return contains(region, is_of_tiles);
                                          }));
            touched = is_whole ? survey_one(*inst, touched) : survey_regions(*inst, touched);
            if (info(inst->op).effect == Effect::jumps) at_jumps_.insert(touched.begin(), touched.end());
        }
        return touched;
    }

    Touches survey_one(const Inst& inst, Touches touched) {
        Touches own;
        const auto note = [&](const Inst& one) {
            if (const std::optional<Touch> touch = touch_of(one)) own.insert(*touch);
        };
        note(inst);
        // The barrier before one token must not hide the reads of another, which the map has yet to make.
        for (const Value arg : inst.args) {
            if (is_token(arg)) note(*arg);
        }
        for (const Block& region : inst.regions) walk(region, note);
        for (const Touch& touch : own) {
            if (std::ranges::none_of(touched, [&](const Touch& earlier) { return conflict(earlier, touch); })) continue;
            fenced_.insert(&inst);
            touched.clear();
        }
        touched.merge(own);
        if (jumps_out(inst)) at_jumps_.insert(touched.begin(), touched.end());
        return touched;
    }

    Touches survey_regions(const Inst& inst, Touches touched) {
        if (inst.op == Op::if_) {
            Touches either = survey(inst.regions[0], touched);
            either.merge(survey(inst.regions[1], touched));
            return either;
        }
        const Override own(at_jumps_, {});
        for (std::size_t before = ~std::size_t{0}; std::exchange(before, touched.size()) != touched.size();) {
            touched.merge(survey(inst.regions[0], touched));
            touched.merge(at_jumps_);
        }
        return touched;
    }

    Value once(const Inst& old) {
        const auto by_first = [&](const auto& fill) {
            if_(apply(Op::eq, {emit(Op::unit_pos, Elem::u32, {}, all_axes), Term(*this, 0U)}), fill);
        };
        if (uses_[old.id] == 0) {
            by_first([&] { copy(old); });
            return nullptr;
        }
        emit(Op::sync_cube, {});
        const Value place =
            address(old.type, emit(Op::shared, old.type, {Term(*this, 1U)}, 16), Term(*this, 0U), {old.type.bytes()});
        by_first([&] { store(place, copy(old)); });
        emit(Op::sync_cube, {});
        return load(place);
    }

    Value rewrite(const Inst& old) override {
        if (fenced_.contains(&old)) emit(Op::sync_cube, {});
        const Override within(is_in_loop_, is_in_loop_ || is_loop(old.op));
        const std::optional<Touch> touch = touch_of(old);
        if (old.op == Op::tile_store) {
            TileAccess access = TileAccess::of(old, args_of(old));
            access.facts.is_alone = !is_in_loop_ && counts_[touch.value().memory] == 1 && counts_[Touch::anything] == 0;
            return access.emit(*this);
        }
        const bool has_effect = is_among(old.op, Op::print_, Op::fail) || (touch && touch->kind != Touch::Kind::read);
        return has_effect && !has_units_ ? once(old) : copy(old);
    }

    const Kernel& kernel_;
    bool has_units_;
    std::vector<u32> uses_;
    std::set<Value> fenced_;
    Touches at_jumps_;
    std::map<u32, u32> counts_;  // of the accesses to each memory, from the first that changes it
    bool is_in_loop_ = false;
};

}  // namespace

Function order_accesses(const Function& function, const Kernel& kernel) {
    return AccessOrderer(function, kernel).run(function);
}

}  // namespace cubex::detail::gen::tiling

// Products by warpgroups end in the order in which they start. So those under way are a queue, and a stage is released
// with the latest product that started before its release.
#include <algorithm>
#include <numeric>

#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

class WaitPlacer : public Rewriter {
public:
    explicit WaitPlacer(const Form& form) : form_(form) {}

private:
    struct Running {
        const Inst* product;
        std::vector<const Inst*> releases{};
        Value exists = nullptr;  // if it is of the loop's last turn: whether there was one
    };
    using Queue = std::vector<Running>;

    // Each 64 rows of a warpgroup are a product of their own.
    [[nodiscard]] u32 count_of(const Inst& product) const {
        const u32 strips = product.args[0]->type.rows / (group_planes * fragment_side);
        return strips / std::gcd(strips, form_.groups());
    }

    static bool must_end_before(const Inst& product, const Inst& inst) {
        const auto is_in_the_way = [](const Inst& one) {
            return is_by_groups(one) ||
                   is_among(one.op, Op::take_stage, Op::release_stage, Op::sync_cube, Op::sync_units);
        };
        if (jumps_out(inst) ||
            std::ranges::any_of(inst.regions, [&](const Block& region) { return contains(region, is_in_the_way); }))
            return true;
        // What a barrier protects may be overwritten after it. Only the first of those for units protects anything.
        if (inst.op == Op::sync_cube || (inst.op == Op::sync_units && inst.args[0]->is(0))) return true;
        if (is_by_groups(inst)) return false;
        return uses(inst, product.args[0]) || (product.args[1]->op == Op::var && uses(inst, product.args[1]));
    }

    // How many of the first must end before the instruction.
    static std::size_t due_before(const Queue& queue, const Inst& inst) {
        std::size_t due = 0;
        u32 held = 0;
        for (std::size_t i = queue.size(); i-- > 0 && due == 0;) {
            // The producer cannot fill a stage that is still held.
            for (const Inst* release : queue[i].releases)
                held += inst.op == Op::take_stage && release->args[0] == inst.args[1] ? 1U : 0U;
            if (must_end_before(*queue[i].product, inst) || (held != 0 && held >= Ring::of(inst).stages)) due = i + 1;
        }
        return due;
    }

    // Those that are still under way at the end of a block.
    static Queue left_by(const Block& old) {
        Queue queue;
        for (const Inst* inst : old) {
            queue.erase(queue.begin(), queue.begin() + static_cast<std::ptrdiff_t>(due_before(queue, *inst)));
            if (is_by_groups(*inst)) queue.push_back({inst});
            if (inst->op == Op::release_stage && !queue.empty()) queue.back().releases.push_back(inst);
        }
        return queue;
    }

    void end_first(std::size_t count) {
        if (count == 0) return;
        const auto rest = queue_.begin() + static_cast<std::ptrdiff_t>(count);
        emit(Op::wait_products, {}, {}, std::accumulate(rest, queue_.end(), 0U, [&](u32 sum, const Running& one) {
                 return sum + count_of(*one.product);
             }));
        for (const Running& one : std::span(queue_).first(count)) {
            for (const Inst* inst : one.releases) release(*inst, one.exists != nullptr ? one.exists : truth(true));
        }
        queue_.erase(queue_.begin(), rest);
    }

    void release(const Inst& old, Value exists) {
        const Ring ring = Ring::of(old);
        const Value counter = get(old.args[1]);
        const Term turn(*this, load(counter));
        const Term lane(*this, emit(Op::unit_pos_plane, Elem::u32));
        store(counter, turn + Term(*this, cast(exists, Elem::u32)));
        emit(Op::sync_plane, {});
        if_(both(exists, apply(Op::lt, {lane, Term(*this, ring.cubes)})), [&] {
            const Value own = get(old.args[0]);
            const Value array = ring.cubes == 1 ? own : emit(Op::shared_of, Elem::u64, {own, lane});
            emit(Op::arrive, {}, {address(Elem::u64, array, turn % ring.stages, {8}), Term(*this, 0U)});
        });
    }

    Value take(const Inst& old) {
        const u32 stages = Ring::of(old).stages;
        const Term turn(*this, load(get(old.args[2])));
        store(get(old.args[2]), turn + 1U);
        emit(Op::wait_phases, {}, {address(Elem::u64, get(old.args[0]), turn % stages, {8}), turn / stages + 1U});
        return turn % stages;
    }

    void rewrite_all(const Block& old) {
        for (const Inst* inst : old) {
            end_first(due_before(queue_, *inst));
            if (!hoisted_.contains(inst)) rewrite_one(*inst);
            if (!is_by_groups(*inst)) continue;
            queue_.push_back({inst});
            end_first(static_cast<std::size_t>(
                std::ranges::count_if(queue_, [](const Running& one) { return one.exists != nullptr; })));
        }
    }

    void rewrite_block(const Block& old) override {
        const Override own(queue_, {});
        rewrite_all(old);
        end_first(queue_.size());
    }

    // The last products of a turn run on into the next, if nothing else in the loop touches their sums. Otherwise ptxas
    // cannot follow them, and has each product wait for the last.
    Value rewrite_loop(const Inst& old) {
        const Block& body = old.regions[0];
        const Queue left = left_by(body);
        const auto is_inside = [&](Value value) { return std::ranges::count(body, value) != 0; };
        const auto only_accumulates = [&](const Running& one) {
            const Value sums = one.product->args[0];
            return !is_inside(sums) && std::ranges::all_of(body, [&](const Inst* inst) {
                return is_by_groups(*inst) || !uses(*inst, sums);
            });
        };
        if (left.empty() || jumps_out(body) || !std::ranges::all_of(left, only_accumulates)) return copy(old);
        for (const Running& one : left) {
            const Value a = one.product->args[1];
            if (a->op == Op::var && is_inside(a) && hoisted_.insert(a).second) rewrite_one(*a);
        }
        // Were the path with no turn to join before the last wait, ptxas might see a copy of sums that are under way.
        const Value count = get(old.args[0]);
        if_(apply(Op::ne, {count, like(count, 0)}), [&] {
            Inst* loop = remake(old, old.type, {count});
            inside(loop->regions[0], [&] {
                queue_ = left;
                for (Running& one : queue_) one.exists = apply(Op::ne, {loop, like(loop, 0)});
                rewrite_all(body);
            });
            queue_ = left;
            end_first(queue_.size());
        });
        return nullptr;
    }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::for_) return rewrite_loop(old);
        if (old.op == Op::take_stage) return take(old);
        if (old.op != Op::release_stage) return copy(old);
        if (!queue_.empty() && queue_.back().exists != nullptr) end_first(queue_.size());
        queue_.empty() ? release(old, truth(true)) : queue_.back().releases.push_back(&old);
        return nullptr;
    }

    const Form& form_;
    Queue queue_;
    std::set<Value> hoisted_;
};

}  // namespace

Function place_waits(const Function& function, const Form& form) { return WaitPlacer(form).run(function); }

}  // namespace cubex::detail::gen::tiling

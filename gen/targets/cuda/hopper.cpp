// Hopper's own, as PTX.
#include <algorithm>
#include <bit>
#include <set>

#include "ir/text.hpp"
#include "targets/cuda/passes.hpp"
#include "targets/cuda/warp.hpp"

namespace cubex::detail::gen::cuda {
namespace {

constexpr u32 registers_of_core = 65536;

bool is_transfer(const Inst& inst) { return inst.op == Op::load_tile_async || inst.op == Op::store_tile_async; }

Slot map_of(const Inst& transfer) {
    return {Source::tensor_map,
            tensor_map_bytes,
            Slot::of(*transfer.args[1]).parameter,
            SharedTile::of(transfer.args[0]).box().pack()};
}

class HopperLowerer : public WarpLowerer {
public:
    HopperLowerer(const Function& old, const Kernel& kernel, bool is_from_hopper)
        : WarpLowerer(kernel, is_from_hopper) {
        std::map<u64, const Inst*> transfers;
        walk(old.body, [&](const Inst& inst) {
            if (inst.op == Op::multiply_add_async) asynchronous_.insert(inst.args[0]);
            if (is_transfer(inst)) transfers.emplace(map_of(inst).pack(), &inst);
        });
        if (transfers.empty()) return;
        if_(apply(Op::eq, {emit(Op::unit_pos, Elem::u32, {}, all_axes), Term(*this, 0U)}), [&] {
            for (const auto& [slot, inst] : transfers) instruction("prefetch.tensormap [%0];", {pointer_to_map(*inst)});
        });
    }

private:
    Value pointer_to_map(const Inst& transfer) {
        return emit(Op::pointer,
                    Elem::u64,
                    {emit(Op::argument, Elem::u64, {}, map_of(transfer).pack(), transfer.args[1]->text)});
    }

    Term pointer_to_barrier(Value old) { return pointer_to(get(root_of(old)), {*this, get(old->args[1])}); }

    // Of a tile's corner, which the swizzle does not move.
    Term pointer_to_corner(const SharedTile& tile) {
        return pointer_to(tile.array,
                          unswizzled<Term>(tile, {{*this, tile.row}, {*this, tile.column}}) + Term(*this, tile.first));
    }

    template <class N> static N unswizzled(const SharedTile& tile, Position<N> at) {
        return at.column / tile.panel() * (tile.height * tile.panel()) + at.row * tile.panel() +
               at.column % tile.panel();
    }

    void arrive(const Inst& old) {
        const Value place = old.args[0];
        const Value own = pointer_to_barrier(place);
        if_(get(place->args[2]), [&] {
            if (place->args[0]->op == Op::shared_of) {
                instruction(
                    "{.reg .b32 there; mapa.shared::cluster.u32 there, %0, %1; mbarrier.arrive.shared::cluster.b64 _, "
                    "[there];}",
                    {own, get(place->args[0]->args[1])});
            } else if (old.args[1]->is(0)) {
                instruction("mbarrier.arrive.shared::cta.b64 _, [%0];", {own});
            } else {
                instruction("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;", {own, get(old.args[1])});
            }
        });
    }

    // A tensor map counts its axes from the dense one. An instruction moves one panel.
    void transfer(const Inst& old) {
        const SharedTile tile = SharedTile::of(get(old.args[0]));
        Values coordinates = coordinates_of(old, args_of(old));
        std::ranges::reverse(coordinates);
        if (tile.transposed) std::swap(coordinates[0], coordinates[1]);
        const auto rank = static_cast<u32>(coordinates.size());
        const bool loads = old.op == Op::load_tile_async;
        const bool multicasts = old.number == whole_cluster;
        const std::string name = concat("cp.async.bulk.tensor.", rank, "d.");
        const std::string tensor = concat("[%1, ", operands(2, rank), ']');
        std::string text = concat(name, "global.shared::cta.bulk_group ", tensor, ", [%0];");
        if (old.number == adds_tile) {
            text =
                concat("cp.reduce.async.bulk.tensor.", rank, "d.global.shared::cta.add.bulk_group ", tensor, ", [%0];");
            instruction("fence.proxy.async.global;");
        } else if (loads) {
            text = concat(name,
                          "shared::cluster.global.mbarrier::complete_tx::bytes",
                          multicasts ? ".multicast::cluster" : "",
                          " [%0], ",
                          tensor,
                          ", [%",
                          2 + rank,
                          multicasts ? "], cubes;" : "];");
        }
        if (multicasts)
            text = concat("{.reg .b16 cubes; mov.b16 cubes, ", (1U << kernel_.cluster) - 1, "; ", text, '}');

        for (u32 column = 0; column < tile.columns; column += tile.panel()) {
            Values args{pointer_to_corner(tile) + column * tile.height * tile.scalar_bytes(), pointer_to_map(old)};
            args.insert(args.end(), coordinates.begin(), coordinates.end());
            args[2] = Term(*this, args[2]) + column;
            if (loads) args.push_back(pointer_to_barrier(old.args.back()));
            instruction(text, args);
        }
        if (!loads) instruction("cp.async.bulk.commit_group;");
    }

    Values words(const Fragment& fragment) {
        Values all;
        for (u32 i = 0; i < fragment.array->args[0]->number; ++i) all.push_back(word(fragment, i));
        return all;
    }

    // Keeps the compiler from moving work on these registers past this point.
    void pin(const Fragment& fragment) {
        const Values all = words(fragment);
        instruction("", all, {static_cast<u32>(all.size()), true});
    }

    // Adds the low word of a tile's descriptor at some depth to `args`. Returns PTX that makes the register `name` of
    // it.
    std::string describe(const SharedTile& tile, bool along_depth, u32 depth, char name, Values& args) {
        const u32 row_bytes = tile.panel() * tile.scalar_bytes();
        const u32 passed =
            unswizzled<u32>(tile, {along_depth ? 0 : depth, along_depth ? depth : 0}) * tile.scalar_bytes();
        // Both words count 16 bytes: the corner and the step between panels, then the step between eights of rows.
        const u32 between_panels = along_depth ? 1 : tile.height * row_bytes / 16;
        args.push_back(pointer_to_corner(tile) % 0x40000U / 16U + (between_panels << 16 | passed / 16));
        const u32 swizzle = 8 - static_cast<u32>(std::countr_zero(row_bytes));
        return concat(".reg .b64 ",
                      name,
                      "; mov.b64 ",
                      name,
                      ", {%",
                      args.size() - 1,
                      ", ",
                      swizzle << 30 | row_bytes / 2,
                      "}; ");
    }

    void multiply(const Inst& old) {
        const Fragment sums = fragment_of(old.args[0]);
        const SharedTile b = SharedTile::of(get(old.args[2]));
        const Elem elem = b.array->type.elem;
        const bool in_registers = old.args[1]->op == Op::fragment;
        const u32 count = length(sums.shape);
        // To ptxas, an input that was never set is live from the kernel's start.
        if (old.number != overwrites) pin(sums);
        if (in_registers) pin(fragment_of(old.args[1]));
        instruction("wgmma.fence.sync.aligned;");

        const u32 step = 32 / b.scalar_bytes();
        for (u32 depth = 0; depth < b.extents().row; depth += step) {
            const bool adds = old.number != overwrites || depth != 0;
            Values args = words(sums);
            std::string text = "{";
            std::string turned;
            for (u32 i = 0; in_registers && i < 4; ++i)
                args.push_back(load(word(fragment_of(old.args[1]), depth / step * 4 + i)));
            if (!in_registers) {
                const SharedTile a = SharedTile::of(get(old.args[1]));
                text += describe(a, !a.transposed, depth, 'a', args);
                turned = a.transposed ? ", 1" : ", 0";
            }
            text += describe(b, b.transposed, depth, 'b', args);
            turned += b.transposed ? ", 0" : ", 1";
            text += concat("wgmma.mma_async.sync.aligned.m64n",
                           sums.shape.columns,
                           depth_and_types(elem, ""),
                           ' ',
                           operands(0, count),
                           ", ",
                           in_registers ? operands(count, 4) : "a",
                           ", b, ",
                           adds ? 1 : 0,
                           elem == Elem::i8 ? "" : ", 1, 1",
                           b.scalar_bytes() == 2 ? turned : "",
                           ";}");
            instruction(text, args, {count, adds});
        }
        instruction("wgmma.commit_group.sync.aligned;");
    }

    void set_registers(u64 count) {
        const u32 at_first = registers_of_core / (kernel_.units() * std::max(kernel_.resident, 1U)) / 8 * 8;
        instruction(
            concat("setmaxnreg.", count < std::min(at_first, 256U) ? "dec" : "inc", ".sync.aligned.u32 ", count, ';'));
    }

    void rewrite_block(const Block& old) override {
        const Override scope(in_scope_, in_scope_);
        WarpLowerer::rewrite_block(old);
    }

    Value rewrite(const Inst& old) override {
        if (asynchronous_.contains(&old)) in_scope_.push_back(&old);
        switch (old.op) {
            case Op::multiply_add_async: multiply(old); break;
            case Op::wait_products:
                instruction(concat("wgmma.wait_group.sync.aligned ", old.number, ';'));
                for (const Value sums : in_scope_) pin(fragment_of(sums));
                break;
            case Op::set_registers: set_registers(old.number); break;
            case Op::sync_units:
            case Op::arrive_units:
                instruction(concat(old.op == Op::sync_units ? "bar.sync" : "bar.arrive", " %0, ", old.number, ';'),
                            {Term(*this, get(old.args[0])) + 1U});
                break;
            case Op::init_barrier:
                instruction("mbarrier.init.shared::cta.b64 [%0], %1; fence.mbarrier_init.release.cluster;",
                            {pointer_to_barrier(old.args[0]), get(old.args[1])});
                break;
            case Op::arrive: arrive(old); break;
            case Op::deliver:
                instruction("cp.async.mbarrier.arrive.shared::cta.b64 [%0];", {pointer_to_barrier(old.args[0])});
                break;
            case Op::wait_phases:
                // The device knows only the parity of the last phase.
                instruction(
                    "{.reg .pred ended; again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1; @!ended bra "
                    "again;}",
                    {pointer_to_barrier(old.args[0]), (Term(*this, get(old.args[1])) + 1U) % 2U});
                break;
            case Op::load_tile_async:
            case Op::store_tile_async: transfer(old); break;
            case Op::wait_stores:
                instruction(old.number == until_written ? "cp.async.bulk.wait_group 0; fence.proxy.async.global;"
                                                        : concat("cp.async.bulk.wait_group.read ", old.number, ';'));
                break;
            default: return WarpLowerer::rewrite(old);
        }
        return nullptr;
    }

    std::set<Value> asynchronous_;  // accumulators
    Values in_scope_;               // among those
};

}  // namespace

Function lower_fragments(const Function& function, const Kernel& kernel, bool is_from_hopper) {
    return HopperLowerer(function, kernel, is_from_hopper).run(function);
}

}  // namespace cubex::detail::gen::cuda

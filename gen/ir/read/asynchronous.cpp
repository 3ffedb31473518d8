// Phase barriers, tensor maps and asynchronous products, and what the hardware asks of each.
#include <algorithm>

#include "ir/read/reader.hpp"

namespace cubex::detail::gen {
namespace {

constexpr u32 max_box_rows = 256;

}  // namespace

Operand Reader::declare_barriers(const Tree& tree) {
    const Term count = read_term(tree.args[0]);
    const Value array = emit(Op::shared, Elem::u64, {count}, 16);
    // One sync serves the declarations that stand together.
    const auto last = std::find_if(block->rbegin(), block->rend(), [](const Inst* inst) {
        return info(inst->op).effect >= Effect::reads;
    });
    if (last != block->rend() && *last == barriers_ready_) block->erase(std::next(last).base());
    if_(apply(Op::eq, {emit(Op::unit_pos, Elem::u32, {}, all_axes), Term(*this, 0U)}), [&] {
        Inst* each = emit(Op::for_, Elem::u32, {count});
        inside(each->regions[0], [&] {
            emit(Op::init_barrier, {}, {address(Elem::u64, array, each, {8}), constant(Elem::u32, tree.number)});
        });
    });
    barriers_ready_ = emit(Op::sync_cube, {}, {}, kernel_.cluster > 1 ? whole_cluster : 0);

    Operand result{Operand::Kind::memory, Form::of(*tree.type->element)};
    result.cells = {{array, Elem::u64, {8}}};
    result.name = "some phase_barriers";
    result.is_barriers = true;
    result.length = size_constant(Value(count)->number);
    result.extents = {result.length};
    return result;
}

// As with a tile, an index that is too large is a mistake that a device does not make worse.
Value Reader::read_barrier(const Tree& tree, bool may_be_remote) {
    const bool is_element = tree.op == Op::index || tree.op == Op::element;
    const Operand barriers = is_element ? read(tree.args[0]) : Operand{};
    require(barriers.is_barriers, "this takes one of some phase_barriers, as in full[stage]");
    const Value array = barriers.cells[0].root;
    require(may_be_remote || array->op == Op::shared, "only `arrive` can take a barrier of another cube");
    const Term index = read_below(tree.args[1], static_cast<u32>(root_of(array)->args[0]->number), "phase_barriers");
    const Value exists = apply(Op::ne, {barriers.length, size_constant(0)});
    return emit(Op::address, Elem::u64, {array, index, exists}, Step{8}.pack());
}

void Reader::read_transfer(const Tree& tree) {
    const bool loads = tree.op == Op::load_tile_async;
    const SharedTile tile = read_tile(tree.args[0]);
    require(tile.swizzled && tile.rows % 8 == 0 && tile.rows <= max_box_rows && tile.columns % tile.panel() == 0,
            "a tensor map moves a tile of a swizzled array. As it is stored, that has 8 to 256 rows, in eights, and "
            "they are whole rows or multiples of 128 bytes");
    const Value barrier = loads ? read_barrier(tree.args[1], false) : nullptr;
    const std::span<const Tree> rest = std::span(tree.args).subspan(loads ? 2 : 1);

    Values args{tile.emit(*this), read(rest[0]).cells[0].root};
    require(!is_chosen_buffer(*args[1]), "a tensor map is made for one parameter: index its Sequence with a literal");
    for (const Tree& coordinate : rest.subspan(1)) {
        const Term given = read_term(coordinate);
        args.push_back(loads ? Value(given) : apply(Op::min, {given, Term(*this, max_coordinate)}));
    }
    Value& dense = args.end()[tile.transposed ? -2 : -1];
    dense = apply(Op::bit_and, {dense, Term(*this, ~(16 / tile.scalar_bytes() - 1))});
    if (loads) args.push_back(barrier);
    require(tree.number != adds_tile || tile.array->type.elem == Elem::f32, "add_tile_async takes a tile of f32");
    emit(tree.op, {}, args, kernel_.cluster > 1 || !loads ? tree.number : 0);
}

void Reader::read_async_product(const Tree& tree) {
    const auto operand = [&](const Tree& given, Role role, FragmentShape& shape) {
        const SharedTile tile = read_tile(given);
        const auto [rows, columns] = tile.extents();
        const u32 planes = role == Role::a ? group_planes : 1;
        shape = {role, tile.array->type.elem, rows / planes, columns};
        const bool along_depth = tile.transposed == (role == Role::b);
        require(tile.swizzled, "an asynchronous product takes tiles of swizzled arrays");
        require(role == Role::b || rows == planes * fragment_side,
                "the tile `a` has ",
                rows,
                " rows, and must have 64");
        require(along_depth || tile.scalar_bytes() == 2,
                "only a tile of f16 or bf16 may have rows that do not run along the depth of its product");
        require(shape.inner() * tile.scalar_bytes() % 32 == 0 && tile.rows % 8 == 0 &&
                    (tile.columns % tile.panel() == 0 || (along_depth && tile.panel() % tile.columns == 0)),
                "the depth of an asynchronous product is a multiple of 32 bytes, and its tiles have whole rows or "
                "multiples of 128 bytes of them; along the depth they may also have an even part");
        return tile.emit(*this);
    };
    const Value sums = read_accumulator(tree.args[0]);
    require(shape_of(sums).rows == fragment_side,
            "in an asynchronous product each plane has an accumulator of 16 rows");
    FragmentShape a{};
    FragmentShape b{};
    const bool in_registers = tree.args[1].type->layout == Layout::fragment;
    const Value left = in_registers ? read_fragment(tree.args[1]) : operand(tree.args[1], Role::a, a);
    const Value right = operand(tree.args[2], Role::b, b);
    require_product(shape_of(sums), in_registers ? shape_of(left) : a, b);
    require(b.is_supported(), "there is no asynchronous product with a depth of ", b.rows);
    emit(tree.op, {}, {sums, left, right}, tree.number);
}

void Reader::read_asynchronous(const Tree& tree) {
    if (is_among(tree.op, OpGroup::warpgroup)) {
        require_planes(info(tree.op).name, is_among(tree.op, Op::sync_units, Op::arrive_units) ? 1 : group_planes);
        require(kernel_.plane == warp_units, info(tree.op).name, " needs plane<32>");
    }
    switch (tree.op) {
        case Op::multiply_add_async: return read_async_product(tree);
        case Op::load_tile_async:
        case Op::store_tile_async: return read_transfer(tree);
        case Op::sync_units:
        case Op::arrive_units:
            require(tree.number <= kernel_.units(), "a cube of ", kernel_.units(), " units cannot bring ", tree.number);
            emit(tree.op, {}, {read_below(tree.args[0], named_barriers, "named barriers")}, tree.number);
            break;
        case Op::arrive:
        case Op::wait_phases: {
            const bool alone = tree.args.size() == 1;
            emit(tree.op, {}, {read_barrier(tree.args[0], alone), alone ? Term(*this, 0U) : read_term(tree.args[1])});
            break;
        }
        default: emit(tree.op, {}, {}, tree.number);
    }
}

}  // namespace cubex::detail::gen

// Operations on tiles, and the fns that are applied to their elements.
#include "ir/read/reader.hpp"

namespace cubex::detail::gen {
namespace {

// A coordinate from which no tile reaches any tensor.
constexpr u32 far_outside = 0 - u32{max_tile_side};

// Makes a function of the instructions that work out one element. What they take from outside becomes more inputs.
class Outliner : public Rewriter {
public:
    Outliner(Builder& reader, const Kernel& kernel, Values& operands, bool is_join)
        : reader_(reader), kernel_(kernel), operands_(operands), is_join_(is_join) {
        values_.assign(reader.function.pool.size(), nullptr);
    }

    Function outline(const Block& body, Value result) {
        rewrite_block(body);
        function.result = get(result);
        function.body.insert(function.body.begin(), inputs_.begin(), inputs_.end());
        return std::move(function);
    }

private:
    Value capture(Value outer) {
        if (is_tile(outer)) refuse("use a tile that is not one of its arguments");
        const Override at(block, &inputs_);
        operands_.push_back(outer);
        return emit(Op::input, outer->type, {}, operands_.size() - 1);
    }

    Value get(Value old) override {
        if (!old->is_constant() && values_[old->id] == nullptr) values_[old->id] = capture(old);
        return Rewriter::get(old);
    }

    [[nodiscard]] bool is_own(Value place) const {
        const Value made = values_[root_of(place)->id];
        return made != nullptr && made->op != Op::input && made->op != Op::buffer;
    }

    [[noreturn]] void refuse(const char* what) const {
        throw UserError(concat("this fn is applied to each element of a tile, and so cannot ", what), source);
    }

    // A load of nothing orders the map among the cube's other accesses to that buffer.
    void add_token(Value root) {
        if (is_join_ || !is_field(*root)) refuse("read that buffer, which may change");
        const Value zero = reader_.constant(kernel_.index(), 0);
        const Value buffer = reader_.emit(root->op, root->type, {}, root->number, root->text);
        const TileAccess token{.type = {Elem::u8, 1, 1},
                               .root = buffer,
                               .first = zero,
                               .axes = {{zero, zero, zero}},
                               .facts = {.is_token = true}};
        operands_.push_back(token.emit(reader_));
    }

    void note_read(Value place) {
        if (is_own(place)) return;
        const Value root = root_of(place);
        if (root->op != Op::table && root->op != Op::buffer) refuse("read an array: only a buffer or a table");
        if (root->op == Op::buffer && !kernel_.is_input(*root)) add_token(root);
    }

    Value rewrite(const Inst& old) override {
        if (is_of_tiles(old)) refuse("use a tile that is not one of its arguments");
        if (is_position(old.op) || (old.op == Op::load && old.args[0]->op == Op::var && !is_own(old.args[0])))
            return capture(reader_.emit(old.op, old.type, old.args, old.number));
        if (old.op == Op::load) note_read(old.args[0]);
        if (old.op == Op::invoke) {
            for (const Value arg : old.args) {
                if (is_among(arg->op, Op::buffer, Op::local, Op::shared, Op::shared_of)) note_read(arg);
            }
        }
        const Effect effect = info(old.op).effect;
        const bool is_flow =
            !old.regions.empty() || is_among(old.op, Op::assume, Op::break_, Op::continue_, Op::return_);
        const bool is_inside = old.op == Op::store
                                   ? is_own(old.args[0])
                                   : is_flow || effect == Effect::pure ||
                                         is_among(old.op, Op::load, Op::var, Op::local, Op::input, Op::invoke);
        if (!is_inside) refuse("have an effect, or involve other units");
        return copy(old);
    }

    Builder& reader_;
    const Kernel& kernel_;
    Values& operands_;
    bool is_join_;
    Block inputs_;
};

}  // namespace

// An argument is evaluated once, outside the fn.
Operand Reader::read_tile_element(const Tree& tree) {
    const Sort sort = tree.type->sort;
    if (tree.args.empty()) return number(sort, emit(Op::input, type_of(sort), {}, tree.number));
    Operand given;
    inside(*outside_elements_, [&] { given = read_value(tree.args[0]); });
    if (!given.form.sort.is_tile()) return given;
    mapped_tiles_->push_back(given.values[0]);
    return number(sort, emit(Op::input, type_of(sort), {}, mapped_tiles_->size() - 1));
}

u32 Reader::read_tile_function(const Tree& call, Sort result, Values& operands) {
    const bool is_join = !operands.empty();
    const Override outside(outside_elements_, block);
    const Override tiles(mapped_tiles_, &operands);
    const Override sealed(sealed_owners_, kernel_.derivations.size());
    Block body;
    Value value = nullptr;
    inside(body, [&] {
        value = convert(read_value(call), result);
        if (is_narrow_float(result.elem)) value = apply(Op::rounded, {value});
    });
    auto& functions = kernel_.tiling.value().functions;
    functions.push_back(
        std::make_shared<const Function>(Outliner(*this, kernel_, operands, is_join).outline(body, value)));
    return static_cast<u32>(functions.size() - 1);
}

// Narrow floats are summed in f32.
Value Reader::read_tile_join(const Tree& tree) {
    Join how = Join::of(tree.number);
    Type type = type_of(tree.type->sort);
    const Elem elem = type.elem;
    if (how.op == Op::add && is_narrow_float(elem)) type.elem = Elem::f32;
    const Value tile = cast(read_value(tree.args[0]).values[0], type.elem);
    Values operands{nullptr, tile};
    if (how.op == Op::call) how.function = read_tile_function(tree.args[1], element_sort(tree.type->sort), operands);
    return cast(emit(tree.op, type, {operands.begin() + 1, operands.end()}, how.pack()), elem);
}

TileAccess::Axis Reader::tile_axis(const Operand& operand, Value extent, Value stride) {
    const Sort literal = operand.form.sort;
    Value given = operand.kind != Operand::Kind::literal
                      ? operand.values[0]
                      : convert(operand, number_sort(literal.negative ? Elem::isize : Elem::usize));
    const Elem elem = given->type.elem;
    if (bits_of(elem) > bits_of(usize_)) {
        // Those that fit lie from -2^31 up to 2^32.
        const u64 below = is_signed(elem) ? 1ULL << 31 : 0;
        const Value fits = apply(Op::lt,
                                 {cast(apply(Op::add, {given, constant(elem, below)}), Elem::u64),
                                  constant(Elem::u64, below + (1ULL << 32))});
        given = apply(Op::select, {fits, given, constant(elem, far_outside)});
    }
    // As an unsigned number a negative coordinate is huge, but so may an extent be.
    if (is_signed(elem) && usize_ == Elem::u32) extent = apply(Op::min, {extent, size_constant(1U << 31)});
    return {cast(given, usize_), extent, stride};
}

TileAccess Reader::tile_access(const Operand& memory, Type type, std::span<const Operand> coordinates) {
    const Cell& cell = memory.cells[0];
    require(is_among(cell.root->op, Op::buffer, Op::shared, Op::table) && !memory.tile && !memory.is_barriers,
            "a tile is loaded from a tensor, a buffer, a table or a plain shared array of this cube, and ",
            memory.name,
            " is none of those");

    Values strides = memory.strides;
    if (strides.empty()) {
        strides.assign(memory.extents.size(), size_constant(1));
        for (std::size_t axis = strides.size() - 1; axis > 0; --axis)
            strides[axis - 1] = apply(Op::mul, {strides[axis], memory.extents[axis]});
    }
    TileAccess access{type, cell.root, memory.first != nullptr ? memory.first : size_constant(0), {}};
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
        access.axes.push_back(tile_axis(coordinates[axis], memory.extents[axis], strides[axis]));
    access.facts.cache = cell.cache;
    access.facts.is_of_parameter =
        is_field(*cell.root) && memory.first == nullptr &&
        kernel_.parameters[Slot::of(*cell.root).parameter].is_tensor() == !memory.shape.empty();
    return access;
}

Value Reader::read_tile_access(const Tree& tree) {
    const bool stores = tree.op == Op::tile_store;
    const std::span<const Tree> args = std::span(tree.args).subspan(stores ? 1 : 0);
    Value value = stores ? read_value(tree.args[0]).values[0] : nullptr;
    const Operand memory = read(args[0]);
    const std::vector<Operand> coordinates = read_values(args.subspan(1));
    Type type = type_of(tree.type->sort);
    TileAccess access = tile_access(memory, type, coordinates);
    if (stores) {
        if (coordinates.size() == 1 && value->type.rows > 1 && !access.gathers()) value = transpose(*this, value);
        access.value = cast(value, memory.cells[0].type.elem);
        access.guard = truth(true);
        access.facts.adds = tree.number == adds_atomically;
    }
    const Value made = access.emit(*this);
    if (stores || !memory.gradient) return made;
    type.elem = memory.gradient->cells[0].type.elem;
    TileAccess gradient = tile_access(*memory.gradient, type, coordinates);
    for (std::size_t axis = 0; axis < coordinates.size(); ++axis)
        gradient.axes[axis].extent = apply(Op::min, {gradient.axes[axis].extent, access.axes[axis].extent});
    gradient.facts.is_of_parameter = false;
    return accumulate(made, gradient.emit(*this), memory.owner);
}

Operand Reader::read_tile_operation(const Tree& tree) {
    const Sort sort = tree.type->sort;
    const auto tile = [&](std::size_t operand) { return read_value(tree.args[operand]).values[0]; };
    switch (tree.op) {
        case Op::tile_store: read_tile_access(tree); return {};
        case Op::tile_load: return number(sort, read_tile_access(tree));
        case Op::transposed: return number(sort, transpose(*this, tile(0)));
        case Op::tile_broadcast: return number(sort, convert(read_value(tree.args[0]), sort));
        case Op::tile_reduce:
        case Op::tile_scan: return number(sort, read_tile_join(tree));
        case Op::tile_slice:
            return number(sort,
                          emit(tree.op,
                               type_of(sort),
                               {tile(0), read_as(tree.args[1], Elem::usize), read_as(tree.args[2], Elem::usize)}));
        case Op::tile_map: {
            Values operands;
            const u32 index = read_tile_function(tree.args[0], element_sort(sort), operands);
            return number(sort, map(Op::call, resolve(sort.elem), operands, index));
        }
        default: return read_operation(tree);
    }
}

}  // namespace cubex::detail::gen

#include "targets/cuda/warp.hpp"

#include "ir/text.hpp"
#include "ir/tree.hpp"

namespace cubex::detail::gen::cuda {
namespace {

bool is_in_words(FragmentShape shape) { return shape.role != Role::accumulator && shape.elem != Elem::f64; }

}  // namespace

void WarpLowerer::instruction(std::string_view text, Values args, Assembly kind) {
    emit(Op::assembly, {}, std::move(args), kind.pack(), intern(text));
}

Value WarpLowerer::word(const Fragment& fragment, u32 index) {
    return address(fragment.array->type, fragment.array, Term(*this, index), {fragment.array->type.bytes()});
}

Term WarpLowerer::pointer_to(Value array, Term index) {
    return Term(*this, emit(Op::pointer, Elem::u32, {array})) + index * array->type.bytes();
}

std::string WarpLowerer::operands(u32 first, u32 count) {
    std::string text;
    for (u32 i = 0; i < count; ++i) text += concat(i == 0 ? "{%" : ", %", first + i);
    return text + '}';
}

std::string WarpLowerer::depth_and_types(Elem operand, std::string_view layout) {
    const char* type = operand == Elem::f32 ? "tf32" : operand == Elem::i8 ? "s8" : spell(operand);
    return concat('k', 256 / bits_of(operand), layout, operand == Elem::i8 ? ".s32." : ".f32.", type, '.', type);
}

WarpLowerer::Fragment WarpLowerer::declare(FragmentShape shape) {
    if (!is_in_words(shape)) return ElementLowerer::declare(shape);
    return {emit(Op::local, Elem::u32, {Term(*this, length(shape) / shape.run())}, 16), shape};
}

Value WarpLowerer::read(const Fragment& fragment, Term first, u32 lanes) {
    if (!is_in_words(fragment.shape)) return ElementLowerer::read(fragment, first, lanes);
    return bit_cast(load(address(Elem::u32, fragment.array, first / lanes, {4})),
                    {fragment.shape.elem, static_cast<int>(lanes)});
}

void WarpLowerer::write(const Fragment& fragment, Term first, Value value) {
    if (!is_in_words(fragment.shape)) return ElementLowerer::write(fragment, first, value);
    store(address(Elem::u32, fragment.array, first / fragment.shape.run(), {4}), bit_cast(value, Elem::u32));
}

bool WarpLowerer::moves_as_matrices(FragmentShape shape, const SharedTile& tile) const {
    return is_in_words(shape) && (runs_along(shape, tile) || shape.run() == 2);
}

// One instruction moves four words of each unit, as four matrices of 8 rows of 16 bytes. Each unit names one row.
void WarpLowerer::move_matrices(const Fragment& fragment, const SharedTile& tile, bool loads) {
    const FragmentShape shape = fragment.shape;
    const bool along = runs_along(shape, tile);
    const u32 piece = 4 * shape.run();
    // A product takes the words of b in pairs along the depth, and wants them in neighbouring registers.
    const bool is_b = shape.role == Role::b;
    const Term matrix = lane() / 8U;
    const Term out = (is_b ? matrix / 2U : matrix % 2U) * 8U;
    const Term in = (is_b ? matrix % 2U : matrix / 2U) * piece;
    const Term row = lane() % 8U;
    const std::string name =
        concat(loads ? "ld" : "st", "matrix.sync.aligned.m8n8.x4", along ? "" : ".trans", ".shared.b16 ");

    // A compiler keeps fewer addresses if the constant part of each is in the instruction, and the stage comes last.
    SharedTile near = tile;
    near.first = Term(*this, 0U);
    const u32 top = tile.row->is_constant() ? static_cast<u32>(std::exchange(near.row, near.first)->number) : 0;

    u32 first = 0;
    for (u32 outer = 0; outer < shape.outer(); outer += fragment_side) {
        for (u32 inner = 0; inner < shape.inner(); inner += 2 * piece, first += 4) {
            // The rows that are passed whole leave the swizzle as it is.
            const Position<Term> stored =
                along ? Position<Term>{out + row, in + inner} : Position<Term>{in + row, out + outer};
            const std::string place =
                concat("[%4 + ", (top + (along ? outer : inner)) * tile.panel() * tile.scalar_bytes(), ']');
            Values args;
            for (const u32 i : {0U, is_b ? 2U : 1U, is_b ? 1U : 2U, 3U})
                args.push_back(loads ? word(fragment, first + i) : load(word(fragment, first + i)));
            args.push_back(pointer_to(tile.array, near.index(stored)) + Term(*this, tile.first) * tile.scalar_bytes());
            instruction(
                name + (loads ? concat(operands(0, 4), ", ", place) : concat(place, ", ", operands(0, 4))) + ';',
                args,
                {loads ? 4U : 0U});
        }
    }
}

// The order of the depth is free, if both operands of f64 have the same. In this one a unit has pairs of neighbours,
// and no two loads from a swizzled tile meet in a bank, whichever way it lies.
Position<Term> WarpLowerer::position(FragmentShape shape, Term element) {
    const Position<Term> usual = ElementLowerer::position(shape, element);
    if (shape.role == Role::accumulator || shape.elem != Elem::f64) return usual;
    const Term fours = element / 2U % (shape.inner() / 4);
    const Term k = fours / 4U * 16U + lane() % 4U * 4U + (lane() / 2U % 2U ^ fours / 2U % 2U) * 2U + fours % 2U;
    return shape.role == Role::b ? Position<Term>{k, usual.column} : Position<Term>{usual.row, k};
}

void WarpLowerer::load_from(const Fragment& fragment, const SharedTile& tile) {
    if (fragment.shape.role != Role::accumulator && fragment.shape.elem == Elem::f64 &&
        runs_along(fragment.shape, tile)) {
        return each(fragment.shape, 2, [&](Term twice) {
            const Term first = twice / 4U * 4U + twice / 2U % 2U;
            const Value pair = load(tile.place(position(fragment.shape, first), 2));
            write(fragment, first, extract(pair, 0));
            write(fragment, first + 2U, extract(pair, 1));
        });
    }
    if (!moves_as_matrices(fragment.shape, tile)) return ElementLowerer::load_from(fragment, tile);
    move_matrices(fragment, tile, true);
}

void WarpLowerer::store_to(const Fragment& fragment, const SharedTile& tile, Position<Term> part) {
    if (!is_from_hopper_ || !moves_as_matrices(fragment.shape, tile))
        return ElementLowerer::store_to(fragment, tile, part);
    move_matrices(fragment, tile, false);
}

// `args` are four sums, four registers of a and two of b.
void WarpLowerer::multiply_add(Elem operand, const Values& args) {
    const auto start = [&](std::string_view kind, u32 sums, u32 of_a, u32 of_b, Values chosen) {
        const std::string factors = concat(", ", operands(sums, of_a), ", ", operands(sums + of_a, of_b), ", ");
        instruction(concat("mma.sync.aligned.", kind, ' ', operands(0, sums), factors, operands(0, sums), ';'),
                    std::move(chosen),
                    {sums, true, false});
    };
    if (operand != Elem::f64) {
        const char* sums = operand == Elem::i8 ? ".s32" : ".f32";
        return start(concat("m16n8", depth_and_types(operand, ".row.col"), sums), 4, 4, 2, args);
    }
    if (is_from_hopper_) return start("m16n8k8.row.col.f64.f64.f64.f64", 4, 4, 2, args);
    for (std::size_t i = 0; i < 4; ++i)
        start("m8n8k4.row.col.f64.f64.f64.f64",
              2,
              1,
              1,
              {args[i % 2 * 2], args[i % 2 * 2 + 1], args[4 + i], args[8 + i / 2]});
}

// An instruction takes 16 rows of a, 8 columns of b, and 8 registers of depth.
void WarpLowerer::multiply_add(const Fragment& sums, const Fragment& a, const Fragment& b) {
    const u32 steps = a.shape.inner() / (8 * a.shape.run());
    const u32 across = sums.shape.columns / 8;
    for (u32 step = 0; step < steps; ++step) {
        for (u32 row = 0; row < sums.shape.rows / fragment_side; ++row) {
            for (u32 turn = 0; turn < across; ++turn) {
                // Back and forth, so that each instruction shares an operand with the last.
                const u32 column = row % 2 == 0 ? turn : across - 1 - turn;
                Values args;
                for (u32 i = 0; i < 4; ++i) args.push_back(word(sums, 4 * (row * across + column) + i));
                for (u32 i = 0; i < 4; ++i) args.push_back(load(word(a, 4 * (row * steps + step) + i)));
                for (u32 i = 0; i < 2; ++i)
                    args.push_back(load(word(b, 4 * (column / 2 * steps + step) + 2 * i + column % 2)));
                multiply_add(a.shape.elem, args);
            }
        }
    }
}

}  // namespace cubex::detail::gen::cuda

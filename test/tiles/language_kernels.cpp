// Each word of the tile language, through the front end.
#include <cubex/generate.hpp>
#include <cubex/tiles.hpp>

using namespace cubex::lang;
using namespace cubex::tiles;

using X = InTensor<"x", f32, 2>;
using Y = OutTensor<"y", f32, 2>;

template <class... Statements> constexpr auto once(Statements... statements) {
    const Let<"only", usize> only;
    return over_cubes(only, 1_c, std::move(statements)...);
}

constexpr auto bend = kernel([](X x, Scalar<"floor", f32> floor, Y y) {
    auto bent = fn([=](auto value, auto factor) { return block(if_(value < 0_c, return_(floor)), value * factor); });
    return once(store(bent(load<8, 32>(x, 0_c, 0_c), load<32>(x, 0_c, 0_c)), y, 0_c, 0_c));
});

// The scan carries the last positive element forward, so its join does not commute.
constexpr auto join = kernel([](X x, Y y) {
    Let<"values", Tile<f32, 8, 32>> values;
    auto later = fn([](auto a, auto b) { return select(b > 0_c, b, a); });
    auto wider = fn([](auto a, auto b) { return max(abs(a), abs(b)); });
    return once(values = load<8, 32>(x, 0_c, 0_c),
                store(row_scan(values, later) + column_reduce(values, wider), y, 0_c, 0_c));
});

constexpr auto swap_halves = kernel([](X x, Y y) {
    Let<"values", Tile<f32, 32, 8>> values;
    return once(
        values = transposed(load<8, 32>(x, 0_c, 0_c)),
        store(transposed(vstack(slice<16, 8>(values, 16_c, 0_c), slice<16, 8>(values, 0_c, 0_c))), y, 0_c, 0_c));
});

constexpr auto shift = kernel([](X x, Scalar<"down", i32> down, Scalar<"across", i64> across, Y y) {
    return once(store(load<8, 32>(x, down, across), y, 0_c, 0_c));
});

constexpr auto move_rows = kernel([](X x, In<"from", i32> from, In<"to", u32> to, Y y) {
    auto rows = load<8, 32>(x, transposed(load<8>(from, 0_c)), 0_c);
    return once(atomic_add(rows, y, transposed(load<8>(to, 0_c)), 0_c));
});

constexpr auto tally = kernel([](X x, Out<"count", u32> count, Out<"total", f32> total) {
    Let<"row", usize> row;
    return over_cubes(row,
                      x.shape(0_c),
                      if_(row == 1_c, return_()),
                      atomic_add(count[0_c], 1_c),
                      total[row] += item(row_sum(load<64>(x, row, 0_c))));
});

// Units reverse each row between a store of a tile and a load.
constexpr auto mirror = kernel(cube<64>, [](X x, Y y) {
    VarOf<"room", shared<f32, 8, 32>> room;
    Let<"i", usize> i;
    Let<"kept", f32> kept;
    auto row = i / 16_c;
    auto left = i % 16_c;
    auto right = 31_c - left;
    return once(var(room),
                store(load<8, 32>(x, 0_c, 0_c), room, 0_c, 0_c),
                sync_cube,
                for_(i,
                     range(unit_pos, 128_c, cube_dim),
                     kept = room(row, left),
                     room(row, left) = room(row, right),
                     room(row, right) = kept),
                sync_cube,
                store(load<8, 32>(room, 0_c, 0_c), y, 0_c, 0_c));
});

// Both operands are computed, as by dequantising.
template <class T>
constexpr auto gram = kernel([](X x, Y y) {
    Let<"eighths", Tile<T, 16, 32>> eighths;
    return once(eighths = cast<T>(load<16, 32>(x, 0_c, 0_c) * 8_c),
                store(cast<f32>(dot(eighths, transposed(eighths))), y, 0_c, 0_c));
});

constexpr auto gram_tf32 = kernel([](X x, Y y) {
    auto eighths = load<16, 32>(x, 0_c, 0_c) * 8_c;
    return once(store(dot<tf32>(eighths, transposed(eighths)), y, 0_c, 0_c));
});

constexpr auto exponentials = kernel([](X x, Y y) {
    auto values = select(load<8, 32>(x, 0_c, 0_c) < 0_c, limits<f32>::neg_infinity, 0_c);
    return once(store(fast::exp(values) + fast::exp2(values), y, 0_c, 0_c));
});

// The fn reads what other units stored in the last turn, and must not see the nines.
constexpr auto rotate = kernel([](Y y) {
    Let<"turn", u32> turn;
    Let<"moved", Tile<f32, 8, 32>> moved;
    auto from_below = fn([=](auto row, auto column) { return y((row + 1_c) % y.shape(0_c), column); });
    return once(unroll(turn,
                       range(2_c),
                       moved = from_below(row_index<8>, column_index<32>),
                       store(broadcast<8, 32>(cast<f32>(9_c)), y, 0_c, 0_c),
                       store(moved, y, 0_c, 0_c)));
});

// Its fn needs a barrier before it reads `more`, and another before `y` is overwritten.
constexpr auto add_turned = kernel([](X x, Y y, OutTensor<"more", f32, 2> more) {
    auto opposite = fn([=](auto row, auto column) { return y(7_c - row, column) + more(7_c - row, column); });
    return once(store(load<8, 32>(x, 0_c, 0_c), more, 0_c, 0_c),
                store(opposite(row_index<8>, column_index<32>), y, 0_c, 0_c));
});

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("bend", bend),
                           launcher("join", join),
                           launcher("swap_halves", swap_halves),
                           launcher("shift", shift),
                           launcher("shift_widely", wide_indices(shift)),
                           launcher("move_rows", move_rows),
                           launcher("tally", tally),
                           launcher("rotate", rotate),
                           launcher("add_turned", add_turned),
                           launcher("mirror", mirror),
                           launcher("gram_i8", gram<i8>),
                           launcher("gram_e4m3", gram<e4m3>),
                           launcher("gram_bf16", gram<bf16>),
                           launcher("gram_f64", gram<f64>),
                           launcher("gram_tf32", gram_tf32),
                           launcher("exponentials", exponentials));
}

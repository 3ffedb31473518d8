// Wrong uses of tiles.
using namespace cubex::tiles;

#ifdef TILE_SHAPES
// says: cubex: the shapes of these tiles do not match
constexpr auto k = kernel([](Matrix m) {
    return store(load<8, 8>(m, 0_c, 0_c) + load<8, 16>(m, 0_c, 0_c), m, 0_c, 0_c);  // here
});
#endif

#ifdef DOT_OF_ELEMENTS
// says: cubex: this is a dot of two scalars
constexpr auto layer = fn([](auto x, auto w) { return dot(x, w); });  // here
constexpr auto k =
    kernel([](Matrix m) { return store(layer(load<8, 8>(m, 0_c, 0_c), load<8, 8>(m, 8_c, 0_c)), m, 0_c, 0_c); });
#endif

#ifdef TILE_AS_CONDITION
// says: cubex: this takes no tile
constexpr auto k = kernel([](Matrix m) {
    return if_(column_index<8> < 4_c, m(0_c, 0_c) = 0_c);  // here
});
#endif

#ifdef SUM_OF_A_SCALAR
// says: cubex: this takes a Tile
constexpr auto k = kernel([](Matrix m) {
    return store(row_sum(m(0_c, 0_c)), m, 0_c, 0_c);  // here
});
#endif

#ifdef HUGE_TILE
// says: cubex: a Tile holds scalars, in 1 to 65536 rows
constexpr auto k = kernel([](Matrix m) {
    return store(load<4096, 4096>(m, 0_c, 0_c), m, 0_c, 0_c);  // here
});
#endif

#ifdef TILE_LACKS_A_COORDINATE
// says: cubex: load and store take a tensor, a buffer or a shared array
constexpr auto k = kernel([](Matrix m) {
    return store(load<8, 8>(m, 0_c), m, 0_c, 0_c);  // here
});
#endif

#ifdef TILE_OF_LINES
// says: cubex: a fn that is applied to tiles is given one element of each
constexpr auto k = kernel([](Matrix m) {
    return store(fn([](auto x) { return line(x, x); })(load<8, 8>(m, 0_c, 0_c)), m, 0_c, 0_c);  // here
});
#endif

#ifdef DOT_OF_OTHER_DEPTHS
// says: cubex: dot takes tiles of m x k and k x n
constexpr auto k = kernel([](Matrix m) {
    return store(dot(load<16, 32>(m, 0_c, 0_c), load<16, 32>(m, 0_c, 0_c)), m, 0_c, 0_c);  // here
});
#endif

#ifdef SCHEDULE_OF_ODD_UNITS
// says: cubex: a schedule has up to 1024 units in multiples of 32
constexpr auto k = kernel(schedule<Schedule{.units = 100}>, [](Y y) { return store(load<8>(y, 0_c), y, 0_c); });
#endif

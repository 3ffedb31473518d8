// Wrong uses of shared tiles, fragments and Hopper's own.

#ifdef FRAGMENT_SHAPE
// says: cubex: there is no such fragment. Operands are f16, bf16, tf32 or f64 in multiples of 16 x 16
constexpr auto k = kernel(cube<32>, plane<32>, [](Y) {
    return let(fragment_a<f16, 16, 12>, [](auto a) { return fill_fragment(a, 0_c); });  // here
});
#endif

#ifdef FRAGMENT_OF_F32
// says: cubex: there is no such fragment
constexpr auto k = kernel(cube<32>, plane<32>, [](Y) {
    return let(fragment_b<f32, 16, 16>, [](auto b) { return fill_fragment(b, 0_c); });  // here
});
#endif

#ifdef FRAGMENT_FROM_BUFFER
// says: cubex: this takes a shared tile
constexpr auto k = kernel(cube<32>, plane<32>, [](X x) {
    return let(accumulator<f32, 16, 16>, [=](auto sums) { return load_fragment(sums, x); });  // here
});
#endif

#ifdef FILL_ARRAY_AS_FRAGMENT
// says: cubex: this takes a fragment
constexpr auto k = kernel(cube<32>, plane<32>, [](Y) {
    return let(local<f32, 8>, [](auto sums) { return fill_fragment(sums, 0_c); });  // here
});
#endif

#ifdef SWIZZLED_ROW
// says: cubex: a swizzled array holds scalars in a multiple of 8 rows
constexpr auto k = kernel([](Y) {
    return let(swizzled<f16, 8, 24>, [](auto tile) { return tile(0_c, 0_c) = 0_c; });  // here
});
#endif

#ifdef ARRIVE_AT_BUFFER
// says: cubex: this takes one of some phase_barriers
constexpr auto k = kernel([](N n) { return arrive(n[0_c]); });
#endif

#ifdef TILE_FROM_BUFFER
// says: cubex: a shared tile is loaded from an InTensor
constexpr auto k = kernel([](X x) {
    return let(swizzled<f32, 8, 8>, phase_barriers<1, 1>, [=](auto tile, auto full) {
        return load_tile_async(tile, full[0_c], x, 0_c);  // here
    });
});
#endif

#ifdef NAMED_BARRIER
// says: cubex: this count is out of range
constexpr auto k = kernel([](Y) { return sync_units<48>(0_c); });
#endif

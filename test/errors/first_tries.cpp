// What someone who knows CUDA writes first. Each is met with its true cause, in a few lines.

using namespace cubex::linear;

struct BlockQ4 {
    f16 scale;
    u8 nibbles[16];
};
BOOST_HANA_ADAPT_STRUCT(BlockQ4, scale, nibbles);

#ifdef FIRST_NAMED_READ_OF_OUTPUT
// says: cubex: `auto` names a recipe
// bytes: 4000
constexpr auto k = kernel([](Out<"position", Vec3<f32>> position) {
    Let<"p", usize> p;
    auto cell = position[p] * 16_c;
    return over(p, position.len(), position[p] = floor(cell));  // here
});
#endif

#ifdef FIRST_POSITION_INTO_U32
// says: cubex: these types differ
// bytes: 4000
constexpr auto k = kernel([](N n) {
    Let<"lane", u32> lane;
    return block(lane = unit_pos % 4_c, n[lane] = lane);  // here
});
#endif

#ifdef FIRST_NIBBLE_TIMES_FLOAT
// says: cubex: these types differ
// bytes: 4000
constexpr auto k = kernel([](In<"bytes", u8> bytes, X x, Y y) {
    return y[0_c] += ((bytes[0_c] & 0xF_c) - 8_c) * x[0_c];  // here
});
#endif

#ifdef FIRST_HALF_TIMES_FLOAT
// says: cubex: these types differ
// bytes: 4000
constexpr auto k = kernel([](In<"weights", BlockQ4> weights, Y y) {
    return y[0_c] *= weights[0_c][member<&BlockQ4::scale>];  // here
});
#endif

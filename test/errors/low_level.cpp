// Operations on bytes and bits, and memory that is known only at launch.

#ifdef DOT_OF_WORDS
// says: cubex: packed_dot takes two lines
constexpr auto k = kernel([](N n) { return n[0_c] = packed_dot(n[1_c], n[2_c]); });
#endif

#ifdef DOT_OF_PAIRS
// says: cubex: packed_dot takes two lines
constexpr auto k = kernel([](In<"a", Line<u8, 2>> a, N n) { return n[0_c] = packed_dot(a[0_c], a[1_c]); });
#endif

#ifdef DOT_OF_TWO_WIDTHS
// says: cubex: these lines have different widths
constexpr auto k = kernel([](N n) { return n[0_c] = packed_dot(empty<Line<u8, 4>>(), empty<Line<u8, 8>>()); });
#endif

#ifdef DOT_WITH_UNSIGNED_SUM
// says: cubex: these types differ
constexpr auto k = kernel([](In<"a", Line<i8, 4>> a, N n) { return n[0_c] = packed_dot(a[0_c], a[1_c], n[0_c]); });
#endif

#ifdef PERMUTE_FLOATS
// says: cubex: permute_bytes takes u32
constexpr auto k = kernel([](X x, N n) { return n[0_c] = permute_bytes(x[0_c], x[1_c], 0x5410_c); });
#endif

#ifdef FIELD_OF_FLOAT
// says: cubex: a bit field lies in an integer
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = bitfield_extract(x[0_c], 23_c, 8_c); });
#endif

#ifdef FIELD_AT_SIGNED_OFFSET
// says: cubex: a bit field lies in an integer
constexpr auto k = kernel([](Scalar<"at", i32> at, N n) { return n[0_c] = bitfield_extract(n[1_c], at, 8_c); });
#endif

#ifdef FIELD_OF_OTHER_TYPE
// says: cubex: these types differ
constexpr auto k = kernel([](In<"a", u8> a, N n) { return n[0_c] = bitfield_insert(n[1_c], a[0_c], 0_c, 8_c); });
#endif

#ifdef SIZED_BY_FLOAT
// says: cubex: these types differ
constexpr auto k = kernel([](Scalar<"n", f32> n) { return let(shared_sized<f32>(n), [](auto) { return block(); }); });
#endif

#ifdef SIZED_OF_PLAIN
// says: cubex: this is not an element type
constexpr auto k = kernel([](N n) { return let(shared_sized<Plain>(n.len()), [](auto) { return block(); }); });
#endif

#ifdef LIST_OF_TENSORS
// says: cubex: a BufferList holds an In or an Out
constexpr auto k = kernel([](BufferList<Matrix> m, Y y) { return y[0_c] = m[0_c][0_c]; });
#endif

#ifdef LIST_BY_FLOAT
// says: cubex: an index is one integer
constexpr auto k = kernel([](BufferList<X> x, Y y) { return y[0_c] = x[y[1_c]][0_c]; });
#endif

#ifdef SEQUENCE_BY_FLOAT
// says: cubex: an index is one integer
constexpr auto k = kernel([](Sequence<X, 2> x, Y y) { return y[0_c] = x[y[1_c]][0_c]; });
#endif

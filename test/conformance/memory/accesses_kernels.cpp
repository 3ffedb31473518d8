// Reads and writes of every kind of memory, in and out of bounds, and at other line widths.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

// For each index in turn: reads the element, adds 10 to it, and reads it again.
template <class Memory, class Indices, class Seen> constexpr auto touch(Memory memory, Indices indices, Seen seen) {
    return for_(range(indices.len()), [=](auto i) {
        return block(seen[i * 2_c] = memory[indices[i]],
                     memory[indices[i]] += 10_c,
                     seen[i * 2_c + 1_c] = memory[indices[i]]);
    });
}

template <class From, class To> constexpr auto copy(From from, To to) {
    return for_(range(from.len()), [=](auto i) { return to.unchecked(i) = from.unchecked(i); });
}

enum class Kind { buffer, slice, local, shared, variable };

// Each works on four elements: `x` or a copy of it, or the middle of a longer `x`.
template <Kind kind, class I>
constexpr auto four = kernel(cube<1>, [](In<"indices", I> indices, Out<"x", u32> x, Out<"seen", u32> seen) {
    const auto through = [=](auto array) { return block(copy(x, array), touch(array, indices, seen), copy(array, x)); };
    if constexpr (kind == Kind::buffer) {
        return touch(x, indices, seen);
    } else if constexpr (kind == Kind::slice) {
        return let(x.slice(2_c, 6_c), [=](auto middle) { return touch(middle, indices, seen); });
    } else if constexpr (kind == Kind::local) {
        return let(local<u32, 4>, through);
    } else if constexpr (kind == Kind::shared) {
        return let(shared<u32, 4>, through);
    } else {
        return let(var(as_lines<4>(x)[0_c]),
                   [=](auto v) { return block(touch(v, indices, seen), as_lines<4>(x)[0_c] = v); });
    }
});

constexpr auto lanes = kernel(cube<1>, [](In<"indices", i32> indices, Out<"x", Line<u32, 4>> x, Out<"seen", u32> seen) {
    return let(ref(x[1_c]), [=](auto middle) { return touch(middle, indices, seen); });
});

constexpr auto atomically = kernel(cube<1>, [](In<"indices", i32> indices, Out<"x", u32> x, Out<"seen", u32> seen) {
    return for_(range(indices.len()), [=](auto i) {
        return block(seen[i * 2_c] = atomic_add(x[indices[i]], 10_c), seen[i * 2_c + 1_c] = atomic_load(x[indices[i]]));
    });
});

constexpr auto gather = kernel([](In<"indices", i32> indices, In<"x", u32> x, Out<"y", u32> y) {
    return over(y.len(), [=](auto i) { return y[i] = x[indices[i]]; });
});
constexpr auto gather_marked = kernel([](In<"indices", i32> indices, In<"x", u32> x, Out<"y", u32> y) {
    return over(y.len(), [=](auto i) { return y.unchecked(i) = x.unchecked(indices[i]); });
});

// The whole plane reads one address, and the loop needs no check.
constexpr auto total = kernel(cube<8>, [](In<"x", u32> x, Out<"y", u32> y) {
    return let(var(0_c), [=](auto sum) {
        return block(for_(range(x.len()), [=](auto i) { return sum += x[i]; }), y[unit_pos] = sum + x[0_c]);
    });
});

template <class T>
constexpr auto add_ten =
    kernel([](Out<"x", T> x) { return over(x.len() + 1_c, [=](auto i) { return x[i] += 10_c; }); });

constexpr auto negate = kernel([](In<"x", Line<bool, 4>> x, Out<"y", bool> y) {
    return over(x.len(), [=](auto i) { return unroll(range(4_c), [=](auto k) { return y[i * 4_c + k] = !x[i][k]; }); });
});

// The indices are all 1, which no compiler can know, so only the types say whether two accesses are apart.
template <int width, class Memory, class At, class Seen> constexpr auto mix_widths(Memory memory, At at, Seen seen) {
    return let(at[0_c], at[1_c], at[2_c], [=](auto a, auto b, auto c) {
        return block(seen[0_c] = as_lines<width>(memory).unchecked(a),
                     memory.unchecked(b * lit<width> + 1_c) = 100_c,
                     seen[1_c] = as_lines<width>(memory).unchecked(a),
                     as_lines<width>(memory).unchecked(c) += 1_c,
                     seen[2_c] = fill<width>(memory.unchecked(b * lit<width> + 1_c)),
                     as_lines<2>(memory).unchecked(b * lit<width / 2>) = 7_c,
                     seen[3_c] = as_lines<width>(memory).unchecked(c));
    });
}

template <class T, int width, Kind kind>
constexpr auto widths = kernel(cube<1>, [](In<"at", u32> at, Out<"x", T> x, Out<"seen", Line<T, width>> seen) {
    const auto through = [=](auto array) { return block(copy(x, array), mix_widths<width>(array, at, seen)); };
    if constexpr (kind == Kind::buffer) {
        return mix_widths<width>(x, at, seen);
    } else if constexpr (kind == Kind::local) {
        return let(local<T, std::size_t{2} * width>, through);
    } else {
        return let(shared<T, std::size_t{2} * width>, through);
    }
});
template <Kind kind>
constexpr auto all_widths = variants(widths<u8, 4, kind>, widths<i16, 8, kind>, widths<f16, 2, kind>,
                                     widths<f32, 4, kind>, widths<u64, 16, kind>);

// The slice may start anywhere, so its lines are not aligned.
template <class T>
constexpr auto shifted_lines = kernel([](In<"x", Line<T, 2>> x, Scalar<"first", usize> first, Out<"y", T> y) {
    return over(y.len(), [=](auto i) {
        return as_lines<4>(y.slice(first, y.len()))[i] = as_lines<4>(as_scalars(x).slice(first, 14_c))[i];
    });
});

// With `k` of 1, no compiler can see that the second read is of what was just written.
constexpr auto read_back = kernel([](Scalar<"k", usize> k, Out<"y", u32> y, Out<"z", u32> z) {
    return over(z.len(), [=](auto i) { return block(y[2_c * i + k] = y[2_c * i] + 1_c, z[i] = y[2_c * i + 1_c]); });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("in_buffer",
                 variants(types<i8, u16, i32, u32, i64, u64>, []<class I> { return four<Kind::buffer, I>; })),
        launcher("in_wide_buffer", wide_indices(four<Kind::slice, i32>)),
        launcher("in_slice", four<Kind::slice, i32>),
        launcher("in_local", four<Kind::local, i32>, four<Kind::local, i64>),
        launcher("in_shared", four<Kind::shared, i32>, four<Kind::shared, i64>),
        launcher("in_variable", four<Kind::variable, i32>),
        launcher("in_lanes", lanes),
        launcher("atomically", atomically),
        launcher("gather", unchecked(gather)),
        launcher("gather_marked", gather_marked),
        launcher("add_ten", add_ten<u8>, add_ten<i16>),
        launcher("negate", negate),
        launcher("total", total),
        launcher("read_back", read_back),
        launcher("buffer_widths", all_widths<Kind::buffer>),
        launcher("local_widths", all_widths<Kind::local>),
        launcher("shared_widths", all_widths<Kind::shared>),
        launcher("shifted_lines", shifted_lines<u8>, shifted_lines<f32>));
}

// Shared arrays that are sized at launch.
#include <boost/hana/adapt_struct.hpp>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

struct Entry {
    u8 tag;
    f64 weight;
};
BOOST_HANA_ADAPT_STRUCT(Entry, tag, weight);

namespace {

constexpr auto reverse_rows = kernel(cube<64>, [](OutTensor<"x", f32, 2> x) {
    Let<"row", usize> row;
    Let<"c", usize> c;
    Let<"kept", f32[]> kept;
    auto width = x.shape(1_c);
    return over_cubes(row, x.shape(0_c),
        kept = shared_sized<f32>(width),
        for_(c, range(unit_pos, width, cube_dim), kept[c] = x(row, c)),
        sync_cube,
        for_(c, range(unit_pos, width, cube_dim), x(row, c) = kept[width - 1_c - c]));
});

// Every unit writes to each array, in bounds or not. Any two that overlapped would spoil a sum.
constexpr auto several = kernel([](Scalar<"n", u32> n, Scalar<"half", f32> half, Out<"y", u32> y) {
    auto unit = cast<u32>(unit_pos);
    return let(shared_sized<u8>(n), shared<u32, 3>, aligned<128>(shared_sized<Line<u32, 4>>(cube_dim / 8_c)),
        shared_sized<Entry>(cast<u32>(half * 2_c)), shared_sized<u32>(1_c),
        [=](auto bytes, auto fixed, auto lines, auto entries, auto total) {
            auto sum = [=](auto array, auto value) {
                return for_(range(array.len() + 2_c), [=](auto i) { return y[4_c] += value(array[i]); });
            };
            return block(bytes[unit] = 1_c, fixed[unit] = 100_c, lines[unit] = fill<4>(1000_c),
                entries[unit] = make<Entry>(1_c, 100000_c), total[unit] = 0_c,
                sync_cube,
                atomic_add(total[0_c], 1_c),
                sync_cube,
                if_(unit == 0_c, block(
                                     y[0_c] = cast<u32>(bytes.len()), y[1_c] = cast<u32>(lines.len()),
                                     y[2_c] = cast<u32>(entries.len()), y[3_c] = total[0_c],
                                     sum(bytes, fn([](auto v) { return cast<u32>(v); })),
                                     sum(fixed, fn([](auto v) { return v; })),
                                     sum(lines, fn([](auto v) { return lane_sum(v); })),
                                     sum(entries, fn([](auto v) { return cast<u32>(v[member<&Entry::weight>]); })))));
        });
});

template <class Count> constexpr auto mark_end(Count count, Out<"y", u32> y) {
    return let(shared_sized<u32>(count), [=](auto all) {
        return block(all[count - 1_c] = 1_c, y[0_c] = all[count - 1_c]);
    });
}

constexpr auto greedy = kernel(cube<1>, [](Scalar<"n", usize> n, Out<"y", u32> y) {
    return over_cubes(1_c, [=](auto) { return mark_end(n, y); });
});
constexpr auto modest = kernel(cube<1>, [](Scalar<"n", usize>, Out<"y", u32> y) {
    return over_cubes(1_c, [=](auto) { return y[0_c] = 2_c; });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        launcher("reverse_rows", reverse_rows),
        launcher("several", several),
        launcher("greedy", wide_indices(greedy)),
        launcher("either", greedy, modest));
}

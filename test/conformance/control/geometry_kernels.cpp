// Where units are, under each way of saying how many run.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

template <class Table, class... Values> constexpr auto store_row(Table table, Values... values) {
    return let(var(0_c), [=](auto column) {
        return block(block(table(absolute_pos, column) = cast<u32>(values), column += 1_c)...);
    });
}

template <class Table, class... More> constexpr auto positions(Table table, More... more) {
    return store_row(table,
                     unit_pos,
                     unit_pos_x,
                     unit_pos_y,
                     unit_pos_z,
                     cube_pos,
                     cube_pos_x,
                     cube_pos_y,
                     cube_pos_z,
                     cube_dim,
                     cube_dim_x,
                     cube_dim_y,
                     cube_dim_z,
                     cube_count,
                     cube_count_x,
                     cube_count_y,
                     cube_count_z,
                     absolute_pos_x,
                     absolute_pos_y,
                     absolute_pos_z,
                     more...);
}

using Table = OutTensor<"table", u32, 2>;
using X = Scalar<"x", usize>;
using Y = Scalar<"y", usize>;
using Z = Scalar<"z", usize>;

constexpr auto free_cube = kernel([](Table table) { return positions(table); });
constexpr auto with_planes =
    kernel([](Table table) { return positions(table, plane_dim, plane_count, plane_pos, unit_pos_plane); });
constexpr auto fixed_cube = kernel(cube<3, 1, 5>, [](Table table) { return positions(table); });

constexpr auto units_1 =
    kernel(cube<4, 2>, [](X x, Table table) { return over(x, [=](auto i) { return positions(table, i); }); });
constexpr auto units_2 = kernel(cube<4, 3>, [](X x, Y y, Table table) {
    return over(x, y, [=](auto i, auto j) { return positions(table, i, j); });
});
constexpr auto units_3 = kernel(cube<4, 3, 2>, [](X x, Y y, Z z, Table table) {
    return over(x, y, z, [=](auto i, auto j, auto k) { return positions(table, i, j, k); });
});
constexpr auto cubes_1 =
    kernel(cube<5>, [](X x, Table table) { return over_cubes(x, [=](auto i) { return positions(table, i); }); });
constexpr auto cubes_2 = kernel(cube<2, 3>, [](X x, Y y, Table table) {
    return over_cubes(x, y, [=](auto i, auto j) { return positions(table, i, j); });
});
constexpr auto cubes_3 = kernel(cube<1>, [](X x, Y y, Z z, Table table) {
    return over_cubes(x, y, z, [=](auto i, auto j, auto k) { return positions(table, i, j, k); });
});

constexpr auto visit = kernel([](OutTensor<"visits", u32, 3> visits) {
    return over(visits.shape(2_c), visits.shape(1_c), visits.shape(0_c), [=](auto x, auto y, auto z) {
        return visits(z, y, x) += 1_c;
    });
});
constexpr auto add_one =
    kernel(cube<256>, [](Out<"x", u8> x) { return over(x.len(), [=](auto i) { return x[i] += 1_c; }); });
constexpr auto count_cubes =
    kernel(cube<1>, [](Out<"x", u32> x) { return x[cube_pos] += cast<u32>(cube_count + cube_pos); });

constexpr auto grid_stride = kernel(cube<16>, [](Out<"x", u32> x) {
    return over_cubes(device_cores * 2_c, [=](auto) {
        return for_(range(absolute_pos, x.len(), cube_count * cube_dim),
                    [=](auto i) { return x[i] += cast<u32>(device_cores); });
    });
});

// The product needs 64 bits, though the extent does not.
constexpr auto wide_extent = kernel([](X x, Y y, Out<"marks", u32> marks) {
    return over(x * y / 0x8000'0000_c, [=](auto i) { return marks[i] = cast<u32>(i); });
});

constexpr auto residues =
    kernel([](Out<"x", u8> x) { return over(x.len(), [=](auto i) { return x[i] = cast<u8>(i % 251_c); }); });

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("positions", free_cube, fixed_cube),
                           launcher("wide_positions", wide_indices(free_cube)),
                           launcher("with_planes", with_planes),
                           launcher("units", units_1, units_2, units_3),
                           launcher("cubes", cubes_1, cubes_2, cubes_3),
                           launcher("visit", visit),
                           launcher("add_one", add_one),
                           launcher("count_cubes", count_cubes),
                           launcher("grid_stride", grid_stride),
                           launcher("wide_extent", wide_extent),
                           launcher("residues", residues),
                           launcher("wide_residues", wide_indices(residues)));
}

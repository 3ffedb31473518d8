#include <functional>

#include "geometry.cubex.hpp"
#include "runtime/refusal.hpp"
#include "support/sequences.hpp"

using namespace cubex;

namespace {

constexpr u32 untouched = 0xDEAD;
constexpr std::size_t columns = 23;

enum class Extra { none, planes, unit_index, cube_index };

struct Grid {
    CubeCount count;
    CubeDim dim;
    Extra extra = Extra::none;
    std::vector<u64> extent{};  // one for each argument of `over` or `over_cubes`
};

std::vector<u64> row_of(const Grid& grid, const u64 (&at)[3]) {
    const auto& [count, dim, extra, extent] = grid;
    const u64 unit[] = {at[0] % dim.x, at[1] % dim.y, at[2] % dim.z};
    const u64 cube[] = {at[0] / dim.x, at[1] / dim.y, at[2] / dim.z};
    const u64 unit_pos = (unit[2] * dim.y + unit[1]) * dim.x + unit[0];
    const u64 cube_pos = (cube[2] * count.y + cube[1]) * count.x + cube[0];
    const u64 units = dim.x * dim.y * dim.z;
    std::vector<u64>
        row{unit_pos, unit[0], unit[1], unit[2], cube_pos, cube[0], cube[1], cube[2], units, dim.x, dim.y, dim.z};
    row.insert(row.end(), {count.x * count.y * count.z, count.x, count.y, count.z, at[0], at[1], at[2]});

    const u64 plane = test::device().properties().plane_size;
    if (extra == Extra::planes)
        row.insert(row.end(), {plane, (units + plane - 1) / plane, unit_pos / plane, unit_pos % plane});
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (extra == Extra::unit_index && at[axis] >= (axis < extent.size() ? extent[axis] : 1)) return {};
        if (axis < extent.size()) row.push_back(extra == Extra::unit_index ? at[axis] : cube[axis]);
    }
    return row;
}

std::string differs(const Grid& grid, const std::function<void(Tensor<u32, 2>)>& launch) {
    std::vector<u32> wanted;
    for (u64 z = 0; z < grid.count.z * grid.dim.z; ++z) {
        for (u64 y = 0; y < grid.count.y * grid.dim.y; ++y) {
            for (u64 x = 0; x < grid.count.x * grid.dim.x; ++x) {
                std::vector<u64> row = row_of(grid, {x, y, z});
                row.resize(columns, untouched);
                for (const u64 value : row) wanted.push_back(static_cast<u32>(value));
            }
        }
    }
    auto table = test::filled(wanted.size(), untouched);
    launch(tensor(table, {wanted.size() / columns, columns}));
    return test::difference(table, wanted);
}

#define CHECK_GRID(grid, name, ...) \
    CHECK(differs(grid, [&](auto table) { geometry::name(test::stream(), __VA_ARGS__, table); }) == test::no_difference)

}  // namespace

TEST_CASE("positions count with x fastest, in a grid that the caller gives") {
    for (const Grid& grid : {Grid{CubeCount(3), CubeDim(48)}, Grid{{2, 3}, {5, 7}}, Grid{{2, 3, 4}, {4, 3, 2}}}) {
        CHECK_GRID(grid, positions, grid.count, grid.dim);
        CHECK_GRID(grid, wide_positions, grid.count, grid.dim);
        CHECK_GRID((Grid{grid.count, grid.dim, Extra::planes}), with_planes, grid.count, grid.dim);
        CHECK_GRID((Grid{grid.count, {3, 1, 5}}), positions, grid.count);
    }
}

TEST_CASE("over leaves the surplus units inactive") {
    CHECK_GRID((Grid{CubeCount(3), {4, 2}, Extra::unit_index, {9}}), units, 9);
    CHECK_GRID((Grid{{2, 3}, {4, 3}, Extra::unit_index, {8, 7}}), units, 8, 7);
    CHECK_GRID((Grid{{2, 1, 3}, {4, 3, 2}, Extra::unit_index, {5, 2, 5}}), units, 5, 2, 5);
}

TEST_CASE("over_cubes runs whole cubes") {
    CHECK_GRID((Grid{CubeCount(3), CubeDim(5), Extra::cube_index, {3}}), cubes, 3);
    CHECK_GRID((Grid{{4, 2}, {2, 3}, Extra::cube_index, {4, 2}}), cubes, 4, 2);
    CHECK_GRID((Grid{{2, 3, 4}, CubeDim(1), Extra::cube_index, {2, 3, 4}}), cubes, 2, 3, 4);
}

TEST_CASE("the default cube visits each point once, and none of an empty extent") {
    auto visits = test::filled<u32>(std::size_t{3} * 5 * 37);
    geometry::visit(test::stream(), tensor(visits, {3, 0, 37}));
    geometry::visit(test::stream(), tensor(visits, {3, 5, 37}));
    CHECK_ELEMENTS(visits, std::vector<u32>(visits.size(), 1));
}

TEST_CASE("65,536 cubes of 256 units add 1 exactly once") {
    auto x = test::filled<u8>(16'776'961);
    geometry::add_one(test::stream(), x);
    CHECK((x.download() == std::vector<u8>(x.size(), 1)));
}

TEST_CASE("a grid past the limit of an axis is split unseen") {
    constexpr u32 cubes = 2 * 65'537;
    for (const CubeCount count : {CubeCount{65'537, 2}, {2, 65'537}, {1, 2, 65'537}}) {
        auto x = test::filled<u32>(cubes);
        geometry::count_cubes(test::stream(), count, x);
        CHECK_ELEMENTS(x, test::counting<u32>(cubes, cubes));
    }
}

TEST_CASE("an extent may depend on the device") {
    auto x = test::filled<u32>(10'000);
    geometry::grid_stride(test::stream(), x);
    CHECK_ELEMENTS(x, std::vector<u32>(x.size(), test::device().properties().cores));
}

TEST_CASE("an extent is evaluated in 64 bits") {
    auto marks = test::filled<u32>(8, 9);
    geometry::wide_extent(test::stream(), 3 << 16, 1 << 16, marks);
    CHECK_ELEMENTS(marks, {0, 1, 2, 3, 4, 5, 9, 9});
}

TEST_CASE("wide indices serve a short buffer too") {
    auto x = test::filled<u8>(1000);
    geometry::wide_residues(test::stream(), x);
    CHECK_ELEMENTS(x, test::tabulate<u8>(1000, [](auto i) { return i % 251; }));
}

TEST_CASE("a buffer of more than 2^32 elements needs wide indices") {
    constexpr std::size_t length = (1ULL << 32) + 5;
    const u64 most = test::device().properties().max_allocation_bytes;
    if (test::device().backend() == Backend::sim) SKIP("2^32 units are too many to simulate");
    if (most < length) SKIP("the device allocates at most " << most << " bytes at once");
    auto x = test::device().allocate<u8>(length);
    CHECK_REFUSED(geometry::residues(test::stream(), x), no_variant, "too large for its 32-bit indices");
    geometry::wide_residues(test::stream(), x);
    CHECK_ELEMENTS(x.view(1ULL << 31, 1).download(), {187});
    CHECK_ELEMENTS(x.view(length - 6, 6).download(), {122, 123, 124, 125, 126, 127});
}

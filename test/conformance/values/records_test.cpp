#include "records.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

TEST_CASE("a user's operators evaluate each operand once, take literals, and give compound assignments") {
    using held::Dual;
    auto y = test::upload(std::vector<Dual>(8, {4, 6}));
    auto n = test::upload(std::vector<u32>{3});
    records::operators(test::stream(), test::upload(std::vector<Dual>{{2, 1}}), y, n);
    CHECK(y.download() ==
          std::vector<Dual>{{6, 7}, {-2, -3}, {8, 24}, {6, 7}, {-2, -1}, {1, 0.75F}, {1 << 20, 20 << 19}, {1.5F, -2}});
    CHECK_ELEMENTS(n, {4});
}

TEST_CASE("a return_ leaves only its operator, and a compound assignment reads its place first") {
    using held::Dual;
    auto y = test::upload(std::vector<Dual>(5, {9, 9}));
    records::in_order(test::stream(), y);
    CHECK(y.download() == std::vector<Dual>{{4, 5}, {5, 6}, {4, 5}, {-1, -1}, {6, 7}});
}

TEST_CASE("blocks of 18 bytes") {
    std::vector<held::Block> blocks(5);
    std::vector<f32> wanted;
    for (std::size_t b = 0; b < blocks.size(); ++b) {
        blocks[b].scale = f16(static_cast<f32>(b + 1) / 4);
        for (std::size_t j = 0; j < 16; ++j) blocks[b].nibbles[j] = static_cast<u8>(37 * j + 11 * b);
        for (std::size_t j = 0; j < 32; ++j)
            wanted.push_back(static_cast<f32>((blocks[b].nibbles[j % 16] >> (j / 16 * 4) & 15) - 8) *
                             static_cast<f32>(blocks[b].scale));
    }
    auto y = test::filled<f32>(wanted.size(), 0);
    records::decode(test::stream(), test::upload(blocks), y);
    CHECK(y.download() == wanted);
}

TEST_CASE("an array in a struct is indexed at run time wherever it lies, within its own bounds") {
    const held::Junction given{9, {{1, {2, 3}}, {4, {5, 6}}, {7, {8, -9}}}};
    for (const i32 i : {-1, 0, 1, 2, 3}) {
        for (const u8 j : {u8{0}, u8{1}, u8{2}}) {
            CAPTURE(i, j);
            auto all = test::upload(std::vector<held::Junction>(4));
            auto y = test::filled<i32>(5, 99);
            records::reach(test::stream(), given, i, j, all, y);
            const bool is_within = i >= 0 && i < 3 && j < 2;
            held::Junction changed = given;
            if (is_within) changed.links[i].weights[j] += 100;
            CHECK(y.download() == std::vector<i32>(5, is_within ? given.links[i].weights[j] : 0));
            CHECK(all.download() == std::vector(4, changed));
        }
    }
}

TEST_CASE("a buffer of std::arrays") {
    using Three = std::array<u32, 3>;
    auto y = test::upload(std::vector<Three>(2));
    records::rotate(test::stream(), test::upload(std::vector<Three>{{1, 2, 3}, {4, 5, 6}}), y);
    CHECK(y.download() == std::vector<Three>{{12, 23, 31}, {15, 26, 34}});
}

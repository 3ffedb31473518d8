#include "arguments.cubex.hpp"
#include "runtime/refusal.hpp"
#include "support/sequences.hpp"

using namespace cubex;

namespace {

std::vector<double> members_of(const std::vector<Particle>& particles) {
    std::vector<double> all;
    for (const Particle& p : particles) {
        all.insert(
            all.end(),
            {1.0 * p.tag.charge, p.tag.alive ? 1.0 : 0.0, 1.0 * p.tag.id, p.mass, p.place[0], p.place[1], 1.0 * p.age});
    }
    return all;
}

}  // namespace

TEST_CASE("a tensor has any strides, and each coordinate is checked against its own axis") {
    const auto x = test::upload(test::counting<u32>(200, 1));
    constexpr std::size_t all_strides[][3] = {{12, 4, 1}, {1, 2, 6}, {0, 5, 0}, {50, 1, 7}};
    for (const auto& strides : all_strides) {
        const auto wanted = test::tabulate<u32>(60, [&](std::size_t i) {
            const std::size_t at[] = {i % 3, i / 3 % 4, i / 12};
            return at[0] < 2 && at[1] < 3 && at[2] < 4
                       ? at[0] * strides[0] + at[1] * strides[1] + at[2] * strides[2] + 1
                       : 0;
        });
        for (const auto launch : {arguments::copy_tensor, arguments::copy_wide_tensor}) {
            auto y = test::filled<u32>(60, 999);
            launch(test::stream(), tensor(x, {2, 3, 4}, strides), tensor(y, {3, 4, 5}, {1, 3, 12}));
            CHECK_ELEMENTS(y, wanted);
        }
    }
}

TEST_CASE("column blocks of one matrix are an In and an Out, with lines along the last axis") {
    auto matrix = test::upload(test::counting<u32>(18));
    arguments::copy_lines(test::stream(), tensor(matrix.view(4, 14), {2, 2}, {6, 1}), tensor(matrix, {2, 4}, {6, 1}));
    CHECK_ELEMENTS(matrix, {4, 5, 0, 0, 4, 5, 10, 11, 0, 0, 10, 11, 12, 13, 14, 15, 16, 17});
}

TEST_CASE("shape and stride count scalars, while len and lines count lines") {
    const auto x = test::filled<u32>(100);
    auto y = test::filled<u32>(10);
    arguments::measures(test::stream(), tensor(x, {2, 5, 6}, {40, 8, 1}), y);
    CHECK_ELEMENTS(y, {2, 5, 6, 40, 8, 1, 3, 30, 3, 39});
}

TEST_CASE("a struct is an element, a scalar and a variable") {
    const auto x = test::upload<Particle>({{{127, true, 65535}, 2, {1, 2}, 10}, {{3, false, 7}, 4, {3, 4}, -20}});
    auto y = test::filled<Particle>(3);
    arguments::advance(test::stream(), x, {{2, true, 0}, 1.5, {10, 20}, 1}, y);
    CHECK_ELEMENTS(members_of(y.download()),
                   {-127, 1, 65535, 3, 0.5, 22, 11, -1, 1, 500, 6, 13, 0.5, -19, -1, 1, 500, 0, 0.5, 20, 1});
}

TEST_CASE("an enum is a scalar, an element and a member") {
    auto states = test::upload<State>({{Spin::down, 5}, {Spin::none, 6}, {Spin::up, 7}});
    auto spins = test::filled<Spin>(3);
    arguments::flip_twice(test::stream(), Spin::down, states, spins);
    CHECK(spins.download() == std::vector{Spin::up, Spin::none, Spin::up});
    const std::vector<State> after = states.download();
    CHECK(std::vector{after[0].flips, after[1].flips, after[2].flips} == std::vector<u32>{6, 7, 7});
}

TEST_CASE("local and shared arrays hold structs") {
    const std::vector<Particle> first{{{1, true, 2}, 1, {3, 4}, 5},
                                      {{6, false, 7}, 2, {8, 9}, 10},
                                      {{11, true, 12}, 3, {13, 14}, 15},
                                      {{-16, false, 17}, 4, {18, 19}, 20}};
    auto x = test::upload(first);
    arguments::exchange(test::stream(), CubeCount(1), x);
    CHECK_ELEMENTS(members_of(x.download()), members_of({first[3], {}, first[2], first[3]}));
}

TEST_CASE("a tuple is returned, unpacked and kept in a variable") {
    auto y = test::filled<float>(3);
    arguments::tuples(test::stream(), test::upload<i32>({5, 0, -3}), y);
    CHECK_ELEMENTS(y, {32, 169, -48});
}

TEST_CASE("scalars of every size keep their values") {
    auto y = test::filled<double>(8);
    arguments::scalars(test::stream(), -5, 0.1, true, f16(1.5F), 1ULL << 50, {-300, 400}, -7, y);
    CHECK_ELEMENTS(y, {-5, 0.1, 1, 1.5, 0x1p50, -300, 400, -7});
}

TEST_CASE("queued launches each keep their own long argument block") {
    const auto x = test::upload(test::counting<u32>(32));
    auto y = test::filled<u32>(2);
    std::vector<u32> wanted(2);
    for (u32 turn = 0; turn < 200; ++turn) {
        std::array<View<const u32>, 16> views;
        std::array<u32, 16> weights{};
        for (u32 k = 0; k < 16; ++k) {
            views[k] = x.view(k, k % 3);
            weights[k] = turn * turn + k;
            for (u32 i = 0; i < k % 3; ++i) wanted[i] += (k + i) * weights[k];
        }
        arguments::weighted(test::stream(), views, weights, y);
    }
    CHECK_ELEMENTS(y, wanted);
}

TEST_CASE("an Optional that is left out is empty, or zero") {
    const auto bias = test::upload<u32>({1, 2});
    auto y = test::filled<u32>(2, 9);
    auto copy = test::filled<u32>(2, 9);
    arguments::biased(test::stream(), std::nullopt, std::nullopt, std::nullopt, y);
    CHECK_ELEMENTS(y, {0, 0});
    arguments::biased(test::stream(), bias, std::nullopt, std::nullopt, y);
    CHECK_ELEMENTS(y, {101, 102});
    arguments::biased(test::stream(), bias.view(0, 0), 5, copy, y);
    CHECK_ELEMENTS(copy, {1105, 1105});
}

TEST_CASE("an in_place input sees what the output wrote") {
    auto x = test::upload<u32>({1, 2, 3});
    arguments::aliased(test::stream(), x, x);
    CHECK_ELEMENTS(x, {4, 6, 8});
    CHECK_REFUSED(arguments::aliased(test::stream(), x.view(0, 2), x.view(1, 2)),
                  invalid_argument,
                  "the very same elements");
    CHECK_ELEMENTS(x, {4, 6, 8});
}

TEST_CASE("steps pass on structs and optional arguments") {
    const auto x = test::upload<Particle>({{}, {{1, true, 7}, 4, {3, 4}, 20}});
    auto y = test::filled<Particle>(1);
    auto z = test::filled<u32>(1);
    arguments::relay(test::stream(), x, 1.5, std::nullopt, std::nullopt, y, z);
    CHECK_ELEMENTS(members_of(y.download()), {-5, 1, 7, 36, 0.5, 2.5, 24});
    CHECK_ELEMENTS(z, {100});
    auto copy = test::filled<u32>(1);
    arguments::relay(test::stream(), x, 1.5, 5, copy, y, z);
    CHECK_ELEMENTS(copy, {1105});
}

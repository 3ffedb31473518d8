// Mistakes with fragments and with Hopper's own that only the generator can see.
#include "errors/generator/outcome.hpp"

namespace generator_errors {
namespace {

template <class Lambda> constexpr auto in_group(Lambda lambda) {
    return kernel(cube<128>, plane<32>, [=](Y) { return lambda(); });
}

TEST_CASE("a fragment in a kernel of any plane size") {
    constexpr auto k = kernel(cube<32>, [](Y) {
        return let(accumulator<f32, 16, 16>, [](auto sums) { return fill_fragment(sums, 0_c); });
    });
    check_refused(run({launcher("loose", k)}), {"a fragment needs a cube of whole planes", "plane<32>"});
}

TEST_CASE("a product whose shapes do not agree") {
    constexpr auto k = in_group([] {
        return let(accumulator<f32, 16, 16>,
                   fragment_a<f16, 16, 32>,
                   fragment_b<f16, 16, 16>,
                   [](auto sums, auto a, auto b) { return multiply_add(sums, a, b); });
    });
    check_refused(launcher("clash", k),
                  "the product of 16 x 32 and 16 x 16 does not give 16 x 16",
                  "multiply_add(v0, v1, v2)");
}

TEST_CASE("a tile that does not suit its fragment") {
    constexpr auto large = in_group([] {
        return let(accumulator<f32, 16, 16>, shared<f32, 16, 32>, [](auto sums, auto tile) {
            return load_fragment(sums, tile);
        });
    });
    check_refused(launcher("large", large), "a tile of 16 x 32 cannot fill", "load_fragment(v0, v1)");
    constexpr auto askew = in_group([] {
        return let(accumulator<f32, 16, 16>, shared<f32, 16, 17>, [](auto sums, auto tile) {
            return load_fragment(sums, tile);
        });
    });
    check_refused(launcher("askew", askew), "a multiple of 16 bytes, and these have 68", "load_fragment(v0, v1)");
}

TEST_CASE("a fragment that only some units of a plane store") {
    constexpr auto k = in_group([] {
        return let(accumulator<f32, 16, 16>, shared<f32, 16, 16>, [](auto sums, auto tile) {
            return if_(unit_pos < 5_c, store_fragment(tile, sums));
        });
    });
    check_refused(run({launcher("partial", k)}, {"--targets=cpu"}),
                  {"not every unit of a plane is known to reach a store_fragment"});
}

TEST_CASE("an asynchronous product of plain tiles") {
    constexpr auto k = in_group([] {
        return let(accumulator<f32, 16, 64>, shared<f16, 64, 64>, [](auto sums, auto tile) {
            return multiply_async(sums, tile, tile);
        });
    });
    check_refused(run({launcher("plain", k)}), {"takes tiles of swizzled arrays"});
}

TEST_CASE("Hopper's own on another target") {
    constexpr auto k = in_group([] { return sync_units<64>(0_c); });
    check_refused(run({launcher("named", k)}, {"--targets=cpu"}), {"sync_units, which only sm_90a has", "only_for"});
}

}  // namespace
}  // namespace generator_errors

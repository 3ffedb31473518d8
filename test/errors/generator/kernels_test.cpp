// Mistakes in a kernel's body that only the generator can see.
#include <array>
#include <boost/hana/adapt_struct.hpp>

#include "errors/generator/outcome.hpp"

namespace generator_errors {
struct Partial {
    f32 listed, left_out;
};
}  // namespace generator_errors
BOOST_HANA_ADAPT_STRUCT(generator_errors::Partial, listed);

namespace generator_errors {
namespace {

constexpr const char* divergent = "not every unit of the cube is known to reach a sync_cube";

TEST_CASE("sync_cube under a condition that differs between units") {
    constexpr auto k = kernel([](Y) { return if_(unit_pos < 16_c, sync_cube); });
    check_refused(launcher("branch", k), divergent, "if_(unit_pos < 16, sync_cube)");
    check_refused(run({launcher("branch", k)}), {"assume_uniform"});
    check_refused(run({launcher("branch", k)}, {"--targets=sim"}), {divergent});
}

TEST_CASE("sync_cube after some units have left") {
    constexpr auto k = kernel([](X x) { return block(if_(x[unit_pos] < 0_c, return_), sync_cube); });
    check_refused(launcher("early", k), divergent, "if_(x[unit_pos] < 0, return_)");
}

TEST_CASE("sync_cube in a loop whose length differs between units") {
    constexpr auto k = kernel([](Y) { return for_(range(unit_pos), [](auto) { return sync_cube; }); });
    check_refused(launcher("uneven", k), divergent, "for_(range(unit_pos), ...)");
}

TEST_CASE("cube_sum in over") {
    constexpr auto k = kernel([](X x, Y y) { return over(x.len(), [=](auto i) { return y[i] = cube_sum(x[i]); }); });
    check_refused(launcher("sum", k), "use over_cubes", "over(x.len(), ...)");
}

TEST_CASE("mistakes with clusters") {
    constexpr auto loose =
        kernel(cube<32>, cluster<2>, [](Y y) { return over(8_c, [=](auto i) { return y[i] = 0_c; }); });
    check_refused(launcher("loose", loose), "a kernel with clusters runs whole cubes", "over(8, ...)");
    constexpr auto global = kernel([](X x, Y y) { return y[0_c] = shared_of(x, 0_c)[0_c]; });
    check_refused(launcher("global", global), "shared_of takes a shared array", "y[0] = shared_of(x, 0)[0]");
    constexpr auto meet = kernel(cube<32>, cluster<2>, [](Y) { return sync_cluster; });
    check_refused(run({launcher("meet", meet)}, {"--targets=cpu"}), {"it has clusters, which need sm_90 or later"});
    check_refused(run({launcher("meet", indirect(meet))}), {"a kernel with clusters cannot be indirect"});
}

TEST_CASE("mistakes with sync_grid") {
    constexpr auto meet = kernel(cube<32>, [](Y) { return sync_grid; });
    check_refused(run({launcher("meet", meet)}, {"--targets=cpu"}), {"it has a sync_grid, which only CUDA has"});
    constexpr auto parted = kernel(cube<32>, [](Y) { return if_(unit_pos == 0_c, sync_grid); });
    check_refused(launcher("parted", parted), divergent, "if_(unit_pos == 0, sync_grid)");
}

TEST_CASE("break_ and continue_ outside a loop") {
    constexpr auto leave = kernel([](N n) { return if_(n[0_c] == 0_c, break_); });
    check_refused(launcher("leave", leave), "break_ is not inside a loop", "if_(n[0] == 0, break_)");
    constexpr auto skip = kernel([](N n) { return if_(n[0_c] == 0_c, continue_); });
    check_refused(launcher("skip", skip), "continue_ is not inside a loop", "if_(n[0] == 0, continue_)");
}

TEST_CASE("break_ out of a fn") {
    constexpr auto k = kernel([](N n) { return loop(fn([](auto v) { return if_(v == 0_c, break_); })(n[0_c])); });
    check_refused(launcher("leave", k), "break_ is not inside a loop of its own fn", "if_(v0 == 0, break_)");
}

TEST_CASE("a kernel that returns a value") {
    constexpr auto k = kernel([](X x) { return return_(x[0_c]); });
    check_refused(launcher("first", k), "a kernel returns no value", "return_(x[0])");
}

TEST_CASE("a fn that returns a value on some paths only") {
    constexpr auto half = fn([](auto v) { return if_(v > 0_c, return_(v)); });
    constexpr auto k = kernel([=](X x, Y y) { return y[0_c] = half(x[0_c]); });
    check_refused(launcher("partly", k), "may also reach its end with none", "if_(v0 > 0, return_(v0))");
}

TEST_CASE("a fn that returns two types") {
    constexpr auto either = fn([](auto v) { return block(if_(v > 0_c, return_(cast<u32>(v))), v); });
    constexpr auto k = kernel([=](X x, Y y) { return y[0_c] = either(x[0_c]); });
    check_refused(launcher("mixed", k), "this gives u32 where the fn gives f32", "return_(cast<u32>(v0))");
}

TEST_CASE("a call whose value is dropped") {
    constexpr auto k = kernel([](X x, Y y) { return block(fn([](auto v) { return v * v; })(x[0_c]), y[0_c] = 0_c); });
    check_refused(launcher("idle", k), "this value is worked out and then dropped", "fn(x[0])");
}

TEST_CASE("a switch_ with one case twice") {
    constexpr auto k = kernel([](N n) { return switch_(n[0_c], case_(1_c, fence), case_(2_c, 1_c, fence)); });
    check_refused(launcher("twice", k), "has the case 1 twice", "switch_(n[0], case_(1, fence), case_(2, 1, fence))");
}

TEST_CASE("case_ outside a switch_") {
    constexpr auto k = kernel([](N n) { return case_(1_c, n[0_c] = 0_c); });
    check_refused(launcher("stray", k), "case_ and default_ stand only in switch_", "case_(1, n[0] = 0)");
}

TEST_CASE("unroll of a range that is not constant") {
    constexpr auto k = kernel([](Y y) { return unroll(range(y.len()), [=](auto i) { return y[i] = 0_c; }); });
    check_refused(launcher("fill", k), "the range of unroll must be a constant", "unroll(range(y.len()), ...)");
}

TEST_CASE("unroll of a billion turns") {
    constexpr auto k = kernel([](Y y) { return unroll(range(1000000000_c), [=](auto i) { return y[i] = 0_c; }); });
    check_refused(launcher("fill", k), "instructions: use for_", "unroll(range(1000000000), ...)");
    constexpr auto loads =
        kernel([](X x, Y y) { return unroll(range(64000_c), [=](auto i) { return y[0_c] += x[unit_pos + i]; }); });
    check_refused(run({launcher("loads", loads)}), {"more than 100000 instructions", "use for_"});
    constexpr auto sines =
        kernel([](Y y) { return unroll(range(4000_c), [=](auto) { return y[0_c] = sin(y[0_c]); }); });
    check_refused(run({launcher("sines", sines)}), {"more than 100000 instructions", "sin counts as 50"});
}

TEST_CASE("a range with a step of 0") {
    constexpr auto k = kernel([](Y y) { return for_(range(0_c, 8_c, 0_c), [=](auto i) { return y[i] = 0_c; }); });
    check_refused(launcher("stuck", k),
                  "the step of a range must fit its type, and not be 0",
                  "for_(range(0, 8, 0), ...)");
}

TEST_CASE("a range bound by let") {
    constexpr auto k = kernel([](Y y) { return let(range(8_c), [=](auto i) { return y[i] = 0_c; }); });
    check_refused(launcher("bound", k), "a range stands only in for_ or unroll", "let(range(8), ...)");
}

TEST_CASE("over inside a statement") {
    constexpr auto k = kernel([](Y y) { return block(fence, over(8_c, [=](auto i) { return y[i] = 0_c; })); });
    check_refused(launcher("inner", k), "over must stand outermost", "over(8, ...)");
}

TEST_CASE("an extent that reads a buffer") {
    constexpr auto k = kernel([](N n) { return over(n[0_c], [=](auto i) { return n[i] = 0_c; }); });
    check_refused(launcher("indirect", k), "cannot read or write an element of a buffer", "over(n[0], ...)");
}

TEST_CASE("a condition that depends on a unit") {
    constexpr auto k = kernel([](N) { return when(unit_pos == 0_c, fence); });
    check_refused(launcher("first", k), "so they cannot use unit_pos", "when(unit_pos == 0, fence)");
}

TEST_CASE("a decimal that overflows the type that it meets") {
    constexpr auto k = kernel([](Out<"h", f16> h) { return h[0_c] *= 1e5_c; });
    check_refused(launcher("scale", k), "the literal 1e5 does not fit f16", "h[0] *= 1e5");
}

TEST_CASE("an atomic on a variable") {
    constexpr auto k = kernel([](N) { return let(var(0_c), [](auto count) { return atomic_add(count, 1_c); }); });
    check_refused(launcher("count", k),
                  "an atomic needs an element of an Out or of a shared array",
                  "atomic_add(v0, 1)");
}

TEST_CASE("a member that Hana does not list") {
    constexpr auto k = kernel([](Y y) { return y[0_c] = empty<Partial>()[member<&Partial::left_out>]; });
    check_refused(run({launcher("part", k)}),
                  {"in kernel part", "is not among those that the struct lists", "y[0] = "});
}

TEST_CASE("a local array that is too large") {
    constexpr auto k =
        kernel([](Y y) { return let(local<f32, 1024, 1024>, [=](auto a) { return y[0_c] = a[unit_pos]; }); });
    check_refused(launcher("hoard", k), "a local array must have from 1 to", "let(local<f32, 1024, 1024>, ...)");
}

TEST_CASE("an empty table") {
    constexpr auto k = kernel([](Y y) { return y[0_c] = table<std::array<f32, 0>{}>[unit_pos]; });
    check_refused(launcher("lookup", k), "a table must have from 1 to 16384 elements", "y[0] = table(...)[unit_pos]");
}

TEST_CASE("a message with too many values") {
    constexpr auto k = kernel([](Scalar<"v", Line<f32, 16>> v) { return print_<"{}{}{}{}">(v, v, v, v); });
    check_refused(launcher("show", k), "a message may show at most 60 values", R"(print_("{}{}{}{}", v, v, v, v))");
}

}  // namespace
}  // namespace generator_errors

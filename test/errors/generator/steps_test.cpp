// Mistakes in an operation of several launches.
#include "errors/generator/outcome.hpp"

namespace generator_errors {
namespace {

TEST_CASE("scratch in a kernel") {
    constexpr auto k = kernel([](Y y) { return let(scratch<f32>(8_c), [=](auto s) { return y[0_c] = s[0_c]; }); });
    check_refused(launcher("spare", k), "scratch stands only in steps", "let(scratch(8), ...)");
}

TEST_CASE("launch in a kernel") {
    constexpr auto k = kernel([](Y y) { return launch(clear, y); });
    check_refused(launcher("nested", k), "launch stands only in steps", "launch(..., y)");
}

TEST_CASE("launch of a kernel with no extent") {
    constexpr auto k = steps([](Y y) { return launch(kernel([](Y out) { return out[unit_pos] = 0_c; }), y); });
    check_refused(launcher("loose", k), "a kernel in steps must state its extent", "launch(..., y)");
}

TEST_CASE("launch with arguments that do not suit") {
    const std::string text = R"(do not suit its kernel, which takes (Out<"y", f32>))";
    check_refused(launcher("input", steps([](X x) { return launch(clear, x); })), text, "launch(..., x)");
    check_refused(launcher("type", steps([](N n) { return launch(clear, n); })), text, "launch(..., n)");
    check_refused(launcher("count", steps([](Y y) { return launch(clear, y, y); })), text, "launch(..., y, y)");
}

TEST_CASE("launch with a local array") {
    constexpr auto k = steps([](Y) { return let(local<f32, 8>, [](auto a) { return launch(clear, a); }); });
    check_refused(launcher("array", k), "but no array or table", "launch(..., v0)");
}

TEST_CASE("a kernel that captures a parameter of its steps") {
    constexpr auto k = steps([](X x, Y y) {
        return launch(kernel([=](Y out) { return over(8_c, [=](auto i) { return out[i] = x[i]; }); }), y);
    });
    check_refused(launcher("copy", k), "x is not a parameter of this kernel", "y[v0] = x[v0]");
}

TEST_CASE("steps that write a buffer themselves") {
    constexpr auto k = steps([](Y y) { return y[0_c] = 0_c; });
    check_refused(launcher("direct", k), "cannot read or write an element of a buffer", "y[0] = 0");
}

TEST_CASE("as_tensor in a kernel") {
    constexpr auto k = kernel([](Y y) { return as_tensor(y, 4_c, 9_c)[3_c] = 0_c; });
    check_refused(run({launcher("shaped", k)}), {"as_tensor stands only in steps"});
}

TEST_CASE("later_variants with none, with other arguments, or as a kernel") {
    constexpr auto k = steps([](Y y) { return launch(later_variants, y); });
    check_refused(run({launcher("last", clear, k)}), {"the last variant of last launches later_variants"});
    check_refused(launcher("two", steps([](Y y) { return launch(later_variants, y, y); }), clear),
                  "later_variants take what these steps do",
                  "launch(..., y, y)");
    check_refused(run({launcher("bare", later_variants)}), {"later_variants stands only by itself"});
}

TEST_CASE("joined_axes of what has no such tensors") {
    check_refused(run({launcher("flat", joined_axes<{.tensors = 1}>(clear))}),
                  {"needs it to have 1 tensors of one rank"});
    constexpr auto k = kernel([](OutTensor<"m", f32, 2> m) { return m(0_c, 0_c) = 0_c; });
    check_refused(run({launcher("axis", joined_axes<{.tensors = 1, .has_axis = true}>(k))}),
                  {"its first Scalar to be a u32"});
}

TEST_CASE("break_unless where the host could not follow it") {
    using Going = In<"going", u32>;
    constexpr Let<"turn", u32> turn;
    constexpr auto refused = [](auto k, const char* words) { check_refused(run({launcher("solve", k)}), {words}); };
    refused(kernel([](Going going) { return break_unless(going); }), "break_unless stands only in steps");
    refused(steps([](Going going) { return loop(break_unless(going)); }), "break_unless must be in a for_");
    refused(steps([=](X x) { return for_(turn, range(3_c), break_unless(x)); }), "takes a buffer of u32");
    refused(steps([=](Going going) { return for_(turn, range(3_c), break_unless(going), if_(turn == 1_c, return_)); }),
            "cannot return");
    refused(steps([=](Going going, Y y) {
                Var<"turns", usize> turns;
                return block(var(turns = 0_c),
                             for_(turn, range(3_c), break_unless(going), turns += 1_c),
                             launch(clear, y.slice(0_c, turns)));
            }),
            "cannot assign a variable from outside it");
    refused(
        steps([=](Going going) { return for_(turn, range(3_c), break_unless(going), launch(later_variants, going)); }),
        "later_variants cannot be launched in a loop");
}

TEST_CASE("device_shared_bytes in a kernel") {
    constexpr auto k = kernel([](Y y) { return y[0_c] = cast<f32>(device_shared_bytes); });
    check_refused(run({launcher("room", k)}), {"device_shared_bytes stands only in steps"});
}

TEST_CASE("assert_ in steps") {
    constexpr auto k = steps([](Y y) { return assert_(y.len() > 0_c); });
    check_refused(run({launcher("sure", k)}), {"in kernel sure", "cannot use assert_; use expects", "y.len() > 0"});
}

}  // namespace
}  // namespace generator_errors

// Names that are used where they could mean nothing, or more than one thing.
#include "errors/generator/outcome.hpp"

namespace generator_errors {
namespace {

template <class K> void check_scope(K k, const std::string& text, const std::string& statement) {
    check_refused(run({launcher("scoped", k)}),
                  {"in kernel scoped", text, "\n    " + statement + "\n      names: ", "(names_test.cpp:"});
}

TEST_CASE("a name that is used outside its scope") {
    constexpr auto after_arm = kernel([](X x, Y y) {
        Let<"top", f32> top;
        return block(if_(x[0_c] > 0_c, top = x[0_c]), y[0_c] = top);
    });
    check_scope(after_arm, "top is used outside its scope: top = value, or a loop over it, defines it", "y[0] = top");

    constexpr auto after_loop = kernel([](Y y) {
        Let<"i", usize> i;
        return block(for_(i, range(4_c), y[i] = 0_c), y[i] = 1_c);
    });
    check_scope(after_loop, "i is used outside its scope", "y[i] = 1");

    constexpr auto own_value = kernel([](N n) {
        Var<"count", u32> count;
        return block(var(count = count + 1_c), n[0_c] = count);
    });
    check_scope(own_value, "var(count = value) declares it", "var(count = count + 1)");

    constexpr auto without_var = kernel([](Y y) {
        VarOf<"tile", shared<f32, 4>> tile;
        return block(tile[0_c] = 0_c, y[0_c] = tile[0_c]);
    });
    check_scope(without_var, "var(tile) declares it", "tile[0] = 0");

    constexpr auto in_extent = kernel([](Y y) {
        Let<"i", usize> i;
        Let<"j", usize> j;
        return over(i, y.len(), j, i, y[i] = 0_c);
    });
    check_scope(in_extent, "i is used outside its scope", "over(i, y.len(), j, i, ...)");
}

TEST_CASE("a message gives the line of each declaration") {
    constexpr unsigned line = __LINE__ + 2;
    constexpr auto k = kernel([](Y y) {
        Let<"first", f32> first;
        Var<"second", f32> second;
        return y[0_c] = first + second;
    });
    check_refused(run({launcher("lines", k)}),
                  {"names: first (names_test.cpp:" + std::to_string(line) +
                   "), second (names_test.cpp:" + std::to_string(line + 1) + ")\n"});
}

TEST_CASE("a second definition") {
    constexpr auto let_twice = kernel([](X x, Y y) {
        Let<"top", f32> top;
        return block(top = x[0_c], if_(x[1_c] > top, top = x[1_c]), y[0_c] = top);
    });
    check_scope(let_twice, "A Let has one value: to change it, make it a Var", "top = x[1]");

    constexpr auto var_twice = kernel([](Y y) {
        Var<"sum", f32> sum;
        return block(var(sum = 0_c), var(sum = 1_c), y[0_c] = sum);
    });
    check_scope(var_twice, "To assign it, leave out the var", "var(sum = 1)");
}

template <class Body> constexpr auto each_of_four(Body body) {
    Let<"i", usize> i;
    return for_(i, range(4_c), body(i));
}

TEST_CASE("a helper that is nested in itself through a callback") {
    constexpr auto plain = kernel([](N n) {
        return each_of_four(
            [=](auto row) { return each_of_four([=](auto column) { return n[row] += cast<u32>(column); }); });
    });
    check_scope(plain, "i is defined again inside its own scope, so a use could mean either", "n[i] += cast<u32>(i)");
}

TEST_CASE("a name that is no identifier") {
    constexpr auto k = kernel([](Y y) {
        Let<"a */ b", f32> odd;
        return block(odd = 1_c, y[0_c] = odd);
    });
    check_refused(run({launcher("odd", k)}), {"the name \"a */ b\" appears in the generated code"});
}

TEST_CASE("the statement of a fn has its caller's names") {
    constexpr auto k = kernel([](X x) {
        Let<"limit", f32> limit;
        constexpr auto wait_if =
            fn<"wait_if">([](auto values, auto most) { return if_(values[unit_pos] < most, sync_cube); });
        return block(limit = 1_c, wait_if(x, limit));
    });
    check_scope(k, "not every unit", "if_(x[unit_pos] < limit, sync_cube)");
}

TEST_CASE("lines that do not divide the rows of an array") {
    constexpr auto k = kernel([](Y) {
        VarOf<"tile", shared<f32, 4, 6>> tile;
        return block(var(tile), as_lines<4>(tile)(1_c, 0_c) = 0_c);
    });
    check_refused(run({launcher("rows", k)}), {"lines of 4 do not divide the rows of tile, which have 6 scalars"});
}

TEST_CASE("records past their limits") {
    constexpr auto large = kernel([](In<"x", std::array<f32, 5000>> x, Y y) { return y[0_c] = x[0_c][1_c]; });
    check_refused(run({launcher("large", large)}), {"may have at most 4096 scalars and lines"});
    constexpr auto format = kernel([](X x) { return print_<"{:x}">(tuple(1_c, x[0_c])); });
    check_refused(run({launcher("format", format)}), {"the format {:x} does not suit a member of type f32"});
}

}  // namespace
}  // namespace generator_errors

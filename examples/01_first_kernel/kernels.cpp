// A kernel is a lambda of named parameters. It does not run here: it builds a type, which this program compiles.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// `over` runs one unit for each index, so the launcher needs no sizes. Reads and writes are bounds-checked.
constexpr auto saxpy = kernel([](Scalar<"a", f32> a, In<"x", f32> x, Out<"y", f32> y) {
    Let<"i", usize> i;
    return over(i, y.len(), y[i] += a * x[i]);
});

// With no extent, the caller gives the cubes. A number in a kernel is written with _c.
constexpr auto number = kernel([](Out<"y", u32> y) {
    return y[absolute_pos] = cast<u32>(100_c * cube_pos + unit_pos);
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("saxpy", saxpy), launcher("number", number));
}

// C++ itself specialises a kernel. Each specialisation is compiled now, and a launch takes the first that fits.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// A unit loads and stores a whole line at once. To show which variant ran, this adds the line's width.
template <Numeric T, int width>
constexpr auto add_width = kernel([](Out<"values", Line<T, width>> values) {
    Let<"i", usize> i;
    return over(i, values.len(), values[i] += lit<width>);
});

// Each type makes an overload, and each width a variant of it.
constexpr auto every =
    variants(types<f32, i32>, values<4, 2, 1>, []<class T, int width> { return add_width<T, width>; });

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("add_width", every)); }

// A building block of the library, with fns of our own: the length of each row of a matrix.
#include <cubex/generate.hpp>
#include <cubex/kernels/reduce.hpp>

using namespace cubex::kernels;

constexpr auto square = fn([](auto x) { return x * x; });
constexpr auto root = fn([](auto total) { return sqrt(total); });

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("lengths", reduce<f32, 2>(0_c, plus, square, root)));
}

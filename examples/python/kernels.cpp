#include <cubex/generate.hpp>
#include <cubex/kernels/elementwise.hpp>

using namespace cubex::kernels;

constexpr auto swiglu = fn([](auto gate, auto x) { return x * gate / (1_c + exp(-gate)); });

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("swiglu", map_tensors<2, f32, f32>(swiglu)));
}

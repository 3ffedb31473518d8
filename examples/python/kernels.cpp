// SwiGLU and its backward pass, which is derived from the same fn.
#include <cubex/generate.hpp>
#include <cubex/kernels/training.hpp>

using namespace cubex::kernels;

template <class T>
constexpr auto swiglu = fn([](auto gate, auto x) {
    return cast<T>(cast<f32>(x) * cast<f32>(gate) / (1_c + exp(-cast<f32>(gate))));
});

int main(int argc, char** argv) {
    constexpr auto floats = types<f32, bf16>;
    return cubex::generate(argc, argv,
        launcher("swiglu", variants(floats, []<class T> { return map<T, T>(swiglu<T>); })),
        launcher("swiglu_backward", variants(floats, []<class T> { return map_backward<T, T>(swiglu<T>); })));
}

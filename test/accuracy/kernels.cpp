#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

#include "functions.hpp"

using namespace cubex::lang;

// One kernel holds every function of a type, since each kernel costs a run of NVRTC and of the driver's compiler.
template <class T, class N = i32>
constexpr auto evaluate =
    kernel([](Scalar<"function", u32> function, In<"xs", T> xs, In<"ys", T> ys, In<"ns", N> ns, Out<"out", T> out) {
        return over(out.len(), [=](auto i) {
            return let(xs[i], ys[i], ns[i], [=](auto x, auto y, auto n) {
#define ACCURACY_ROW(name, kernel, host) , case_(lit<accuracy::Function::name>, out[i] = kernel)
                return switch_(function ACCURACY_FUNCTIONS(ACCURACY_ROW));
#undef ACCURACY_ROW
            });
        });
    });

int main(int argc, char** argv) {
    constexpr auto floats = types<f16, bf16, f32, f64>;
    return cubex::generate(
        argc,
        argv,
        launcher("on_scalars", variants(floats, []<class T> { return evaluate<T>; })),
        launcher("on_lines", variants(floats, []<class T> { return evaluate<Line<T, 2>, Line<i32, 2>>; })));
}

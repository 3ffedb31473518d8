#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

#include "functions.hpp"

using namespace cubex::lang;

// One kernel holds every function of a type, since each kernel costs a run of NVRTC and of the driver's compiler.
template <Float T>
constexpr auto evaluate =
    kernel([](Scalar<"function", u32> function, In<"xs", T> xs, In<"ys", T> ys, In<"ns", i32> ns, Out<"out", T> out) {
        return over(out.len(), [=](auto i) {
            return let(xs[i], ys[i], ns[i], [=](auto x, auto y, auto n) {
#define ACCURACY_ROW(name, kernel, host) , case_(lit<accuracy::Function::name>, out[i] = kernel)
                return switch_(function ACCURACY_FUNCTIONS(ACCURACY_ROW));
#undef ACCURACY_ROW
            });
        });
    });

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("evaluate", evaluate<f16>, evaluate<bf16>, evaluate<f32>, evaluate<f64>));
}

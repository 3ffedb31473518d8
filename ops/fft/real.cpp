// The same of real numbers. To keep the library small, only f32 has kernels for particular lengths.
#include <cubex/kernels/fft.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;
using cubex::linear::Complex;

namespace {

template <class F> constexpr auto lengths = values<>;
template <> constexpr auto lengths<f32> = values<256, 512, 1024, 2048, 4096, 8192>;

}  // namespace

int main(int argc, char** argv) {
    constexpr auto reals = built(Among<f32, f64>{});
    return export_all(
        argc,
        argv,
        launcher_for(
            "rfft",
            []<class F> { return rfft<F, 3>(same, same, lengths<F>); },
            reals),
        launcher_for("irfft", []<class F> { return irfft<Complex<F>, 3>(same, same, lengths<F>); }, reals));
}

// Fourier transforms along one axis, with two axes of a batch before it.
#include <cubex/kernels/fft.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;
using cubex::linear::Complex;

int main(int argc, char** argv) {
    // Longer ones take several passes of these.
    constexpr auto lengths = values<64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384>;
    constexpr auto make = [=]<class F> { return fft<Complex<F>, 3>(same, same, lengths); };
    return export_all(argc, argv, launcher_for("fft", make, built(Among<f32, f64>{})));
}

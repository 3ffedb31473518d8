// The first half of a convolution, and the solver of the Poisson example.
#include <cubex/generate.hpp>
#include <cubex/kernels/fft.hpp>

#include "poisson/gradients.hpp"

int main(int argc, char** argv) {
    using C = cubex::linear::Complex<f32>;
    constexpr auto times_filter = fn([](auto z, auto at, auto filter) { return z * filter[at[1_c]]; });
    return cubex::generate(argc,
                           argv,
                           launcher("filtered",
                                    cubex::kernels::fft<C, 2, 1, In<"filter", C>>(cubex::kernels::same,
                                                                                  times_filter,
                                                                                  values<256, 1000, 1024, 4096>)),
                           launcher("conjugate_gradients", conjugate_gradients));
}

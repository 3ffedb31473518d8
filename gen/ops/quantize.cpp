// Quantisation.
#include <cubex/kernels/quantize.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) {
    constexpr auto elements = types<f16, bf16, f32>;
    constexpr auto codes = types<i8, u8, e4m3, e5m2>;
    return cubex::generate(
        argc,
        argv,
        launcher("find_scale", variants(elements, []<class T> { return find_scale<T, rank>(); })),
        launcher("quantize", variants(elements, codes, []<class T, class Code> { return quantize<T, Code, rank>(); })),
        launcher("dequantize",
                 variants(elements, codes, []<class T, class Code> { return dequantize<T, Code, rank>(); })));
}

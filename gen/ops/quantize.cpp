// Quantisation.
#include <cubex/kernels/quantize.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("find_scale", variants(each_of(narrow_floats), []<class T> { return find_scale<T, rank>(); })),
        launcher("quantize",
                 variants(each_of(narrow_floats),
                          each_of(code_types),
                          []<class T, class Code> { return quantize<T, Code, rank>(); })),
        launcher("dequantize", variants(each_of(narrow_floats), each_of(code_types), []<class T, class Code> {
                     return dequantize<T, Code, rank>();
                 })));
}

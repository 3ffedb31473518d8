// Quantisation.
#include <cubex/kernels/quantize.hpp>

#include "common/exports.hpp"
#include "quantize/code_types.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "find_scale",
                          []<class T> { return find_scale<T, rank>(); },
                          built(narrow_floats)),
                      launcher_for(
                          "quantize",
                          []<class T, class Code> { return quantize<T, Code, rank>(); },
                          built(narrow_floats),
                          built(code_types)),
                      launcher_for(
                          "dequantize",
                          []<class T, class Code> { return dequantize<T, Code, rank>(); },
                          built(narrow_floats),
                          built(code_types)));
}

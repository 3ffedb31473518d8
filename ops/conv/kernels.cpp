// Convolution, and its input's gradient, which shares its kernels.
#include <cubex/kernels/conv.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(
        argc,
        argv,
        launcher_for(
            "conv2d",
            []<class T> { return conv2d<T>(); },
            built(narrow_floats)),
        launcher_for("backward_input", []<class T> { return conv2d_backward_input<T>(); }, built(narrow_floats)));
}

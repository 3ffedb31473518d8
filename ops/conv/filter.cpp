// The gradient of a convolution's filter.
#include <cubex/kernels/conv.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(
        argc,
        argv,
        launcher_for(
            "backward_filter",
            []<class T> { return conv2d_backward_filter<T>(); },
            built(narrow_floats)),
        launcher_for("backward_wide_filter", []<class T> { return conv2d_backward_filter<T, f32>(); }, built(halves)));
}

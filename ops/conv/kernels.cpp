// Convolution.
#include <cubex/kernels/conv.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc, argv, launcher_for("conv2d", []<class T> { return conv2d<T>(); }, built(narrow_floats)));
}

// Convolution.
#include <cubex/kernels/conv.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("conv2d", variants(each_of(narrow_floats), []<class T> { return conv2d<T>(); })));
}

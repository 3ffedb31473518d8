// The forward pass of attention in training.
#include <cubex/kernels/training.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "forward",
                          []<class T> { return variants(attention_forward<T, 64>(), attention_forward<T, 128>()); },
                          built(narrow_floats)));
}

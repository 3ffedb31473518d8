// The backward pass of attention.
#include <cubex/kernels/training.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "backward",
                          []<class T> { return variants(attention_backward<T, 64>(), attention_backward<T, 128>()); },
                          built(narrow_floats)));
}

// The kernels of layernorm, which are many enough to build apart.
#include <cubex/kernels/norms.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for("layernorm", []<class T> { return layernorm<T, rank>(); }, built(floats)));
}

// The kernels of rmsnorm, which are many enough to build apart.
#include <cubex/kernels/norms.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "rmsnorm",
                          []<class T> { return early_launch(rmsnorm<T, rank>()); },
                          built(floats)),
                      launcher_for("add_rmsnorm", []<class T> { return add_rmsnorm<T, 3>(); }, built(narrow_floats)));
}

// The grouped product, and that of fp8 with block scales.
#include <cubex/kernels/matmul.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "grouped",
                          []<class T> { return grouped_matmul<T>(); },
                          built(narrow_floats)),
                      launcher_for("scaled", []<class T> { return scaled_matmul<T>(); }, built(Among<e4m3>{})));
}

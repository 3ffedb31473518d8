// Products of i8 and fp8.
#include <cubex/kernels/matmul.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for("matmul", []<class T> { return matmul<T, 3>(); }, built(Among<i8, e4m3, e5m2>{})));
}

// Products of f16, which are many enough to build apart.
#include <cubex/kernels/matmul.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc, argv, launcher_for("matmul", []<class T> { return matmul<T, 3>(); }, built(Among<f16>{})));
}

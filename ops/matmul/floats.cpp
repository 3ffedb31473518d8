// Products of f32 and f64.
#include "matmul/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(
        argc,
        argv,
        launcher_for("matmul", with_either_output, built(Among<f32, f64>{})),
        launcher_for("matmul_tf32", []<class> { return matmul<tf32, 3, Accumulate>(); }, built(Among<f32>{})));
}

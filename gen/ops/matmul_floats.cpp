// Products of f32 and f64.
#include <cubex/kernels/matmul.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("matmul", matmul<f32, 3>(), matmul<f64, 3>()),
                           launcher("matmul_tf32", matmul<tf32, 3>()));
}

// Products of f16, which are many enough to build apart.
#include <cubex/kernels/matmul.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("matmul", matmul<f16, 3>())); }

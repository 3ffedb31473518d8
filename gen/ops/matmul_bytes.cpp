// Products of i8 and fp8.
#include <cubex/kernels/matmul.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("matmul", matmul<i8, 3>(), matmul<e4m3, 3>(), matmul<e5m2, 3>()));
}

// Products of i8 and fp8.
#include "matmul/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc, argv, launcher_for("matmul", with_either_output, built(Among<i8, e4m3, e5m2>{})));
}

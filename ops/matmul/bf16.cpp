// Products of bf16, which are many enough to build apart.
#include "matmul/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc, argv, launcher_for("matmul", with_either_output, built(Among<bf16>{})));
}

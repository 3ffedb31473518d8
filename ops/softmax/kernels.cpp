// Softmax and its logarithm.
#include <cubex/kernels/norms.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for("softmax", []<class T> { return softmax_or_log<T, rank>(); }, built(floats)));
}

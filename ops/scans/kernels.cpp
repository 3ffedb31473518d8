// Running sums.
#include <cubex/kernels/scan.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for("running_sum", []<class T> { return running_sum<T, rank>(); }, summable));
}

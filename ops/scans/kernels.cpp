// Running sums. One launcher has no room for the kernels of every type.
#include <cubex/kernels/scan.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    constexpr auto make = []<class T> { return running_sum<T, rank>(); };
    return export_all(argc,
                      argv,
                      launcher_for("narrow_running_sum", make, built(Among<f16, bf16>{})),
                      launcher_for("running_sum", make, serving<wraps_alike>(Among<f32, f64, u32, u64>{})));
}

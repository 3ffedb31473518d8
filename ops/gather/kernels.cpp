// Gather and scatter-add.
#include <cubex/kernels/gather.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    constexpr Among<i32, i64> indices;
    return export_all(
        argc,
        argv,
        launcher_for(
            "gather",
            []<class T, class I> { return gather<T, I, rank>(); },
            joined_sizes,
            indices),
        launcher_for("scatter_add", []<class T, class I> { return scatter_add<T, I, rank>(); }, summable, indices));
}

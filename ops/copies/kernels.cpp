// Moving elements, whatever they are.
#include <cubex/kernels/elementwise.hpp>
#include <cubex/kernels/transpose.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

namespace {

// The caller joins neighbours into the widest integers that it can, so only those need lines.
template <class T> constexpr auto copy() {
    if constexpr (sizeof(T) == 8) {
        return map_lines<rank>(types<T>, types<>, same);
    } else {
        return map_lines<rank, Moving::scalars, Moving::anything>(types<T>, types<>, same);
    }
}

template <class T> constexpr auto transposes() {
    if constexpr (sizeof(T) == 8) {
        return transpose<T, rank>();
    } else {
        return variants(transpose_narrow<T, rank>(), transpose<T, rank>());
    }
}

}  // namespace

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "copy",
                          []<class T> { return copy<T>(); },
                          joined_sizes),
                      launcher_for(
                          "transpose",
                          []<class T> { return transposes<T>(); },
                          sizes),
                      launcher_for("fill", []<class T> { return fill_tensor<T, rank>(); }, joined_sizes));
}

// AdamW and gradient clipping.
#include <cubex/kernels/training.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(
        argc,
        argv,
        launcher_for(
            "norm",
            []<class T> { return gradient_norm<T>(); },
            built(narrow_floats)),
        launcher_for(
            "clip",
            []<class T> { return clip_gradients<T>(); },
            built(narrow_floats)),
        launcher_for("adamw", []<class T, class Copy> { return adamw<T, Copy>(); }, built(narrow_floats), halves));
}

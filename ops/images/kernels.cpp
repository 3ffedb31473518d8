// Pooling and resizing, both ways.
#include <cubex/kernels/conv.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(
        argc,
        argv,
        launcher_for(
            "max_pool2d",
            []<class T> { return max_pool2d<T>(); },
            built(narrow_floats)),
        launcher_for(
            "average_pool2d",
            []<class T> { return average_pool2d<T>(); },
            built(narrow_floats)),
        launcher_for(
            "max_pool2d_backward",
            []<class T> { return max_pool2d_backward<T>(); },
            built(narrow_floats)),
        launcher_for(
            "average_pool2d_backward",
            []<class T> { return average_pool2d_backward<T>(); },
            built(narrow_floats)),
        launcher_for(
            "resize2d",
            []<class T> { return resize2d<T>(); },
            built(narrow_floats)),
        launcher_for("resize2d_backward", []<class T> { return resize2d_backward<T>(); }, built(narrow_floats)));
}

// Attention.
#include <cubex/kernels/attention.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(
        argc,
        argv,
        launcher_for(
            "attention",
            []<class T> { return variants(attention<T, 64>(), attention<T, 128>(), attention<T, 256>()); },
            built(narrow_floats)));
}

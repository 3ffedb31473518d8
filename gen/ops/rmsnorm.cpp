// The kernels of rmsnorm, which are many enough to build apart.
#include <cubex/kernels/norms.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("rmsnorm", variants(each_of(floats), []<class T> { return rmsnorm<T, rank>(); })));
}

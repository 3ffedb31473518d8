// Random numbers.
#include <cubex/kernels/detail/distributions.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("bits", cubex::kernels::random<rank>(same)),
        launcher("uniform", variants(each_of(floats), []<class T> { return uniform<T, rank>(); })),
        launcher("normal", variants(each_of(floats), []<class T> { return normal<T, rank>(); })),
        launcher("bernoulli", variants(each_of(sizes), []<class T> { return bernoulli<T, rank>(); })));
}

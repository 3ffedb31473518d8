// Random numbers.
#include <cubex/kernels/random.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("bits", cubex::kernels::random<rank>(same)),
                           launcher("uniform", variants(floats, []<class T> { return uniform<T, rank>(); })),
                           launcher("normal", variants(floats, []<class T> { return normal<T, rank>(); })),
                           launcher("bernoulli", variants(sizes, []<class T> { return bernoulli<T, rank>(); })));
}

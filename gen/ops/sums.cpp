// Sums, means and products.
#include <cubex/kernels/detail/reductions.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("sum", variants(each_of(summable), []<class T> { return reduce<T, rank>(0_c, plus); })),
        launcher("mean", variants(each_of(floats), []<class T> { return mean<T, rank>(); })),
        launcher("prod", variants(each_of(summable), []<class T> { return reduce<T, rank>(1_c, times); })));
}

// Moving elements, whatever they are.
#include <cubex/kernels/elementwise.hpp>
#include <cubex/kernels/transpose.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

namespace {

template <class T> using Copy = MapLines<rank, false, Same, List<T>, List<>>;

}  // namespace

// The caller joins neighbours into the widest integers that it can, so only those need lines.
int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("copy",
                 Copy<u64>::in<in_lines<u64>>(),
                 variants(each_of(sizes), []<class T> { return Copy<T>::template in<in_scalars, in_general>(); })),
        launcher("transpose", variants(each_of(sizes), []<class T> { return transpose<T, rank>(); })),
        launcher("fill", variants(each_of(sizes), []<class T> { return fill_tensor<T, rank>(); })));
}

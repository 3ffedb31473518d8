// The least and the greatest elements, and their places.
#include <cubex/kernels/detail/reductions.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("extreme", variants(each_of(ordered), []<class T> { return extreme<T, rank>(); })),
        launcher("arg_extreme", variants(each_of(ordered), []<class T> { return arg_extreme<T, rank>(); })));
}

// Attention.
#include <cubex/kernels/attention.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("attention", variants(each_of(narrow_floats), values<64, 128>, []<class T, int size> {
                     return attention<T, size>();
                 })));
}

// Gather and scatter-add.
#include <cubex/kernels/gather.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) {
    constexpr auto indices = types<i32, i64>;
    return cubex::generate(
        argc,
        argv,
        launcher("gather", variants(each_of(sizes), indices, []<class T, class I> { return gather<T, I, rank>(); })),
        launcher("scatter_add",
                 variants(each_of(summable), indices, []<class T, class I> { return scatter_add<T, I, rank>(); })));
}

// Running sums.
#include <cubex/kernels/scan.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("running_sum", variants(each_of(summable), []<class T> {
                                                    return running_sum<T, rank>();
                                                })));
}

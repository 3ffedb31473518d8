// Softmax and its logarithm. Both wait for memory, so one kernel serves them, and chooses by a scalar.
#include <cubex/kernels/norms.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

constexpr auto either =
    fn([](auto x, auto row, auto logarithm) { return if_(logarithm, log_softmax_of(x, row), softmax_of(x, row)); });

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "softmax",
                          []<class T> { return with_exponentials<T, rank, Scalar<"logarithm", bool>>(either); },
                          built(floats)));
}

// Copies of weights that have a stride.
#include "common/exports.hpp"

using namespace cubex_ops;

template <class T>
constexpr auto densify = wide_indices(strided(kernel([](InTensor<"from", T, 1> from, Out<"to", T> to) {
    Let<"i", usize> i;
    return over(i, to.len(), to[i] = from[i]);
})));

int main(int argc, char** argv) {
    return export_all(argc, argv, launcher_for("densify", []<class T> { return densify<T>; }, built(floats)));
}

// The backward passes of softmax, the norms and an embedding, and cross-entropy.
#include <cubex/kernels/training.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "softmax",
                          []<class T> { return softmax_backward<T, 3>(); },
                          built(narrow_floats)),
                      launcher_for(
                          "norm",
                          []<class T> { return norm_backward<T, 3>(); },
                          built(narrow_floats)),
                      launcher_for(
                          "cross_entropy",
                          []<class T, class Index> { return cross_entropy<T, Index>(); },
                          built(narrow_floats),
                          index_bits),
                      launcher_for(
                          "embedding",
                          []<class T, class Index> { return embedding_backward<T, Index>(); },
                          built(narrow_floats),
                          index_bits),
                      launcher_for(
                          "narrow_embedding",
                          []<class T, class Index> { return embedding_backward<T, Index, T>(); },
                          built(halves),
                          index_bits));
}

// The greatest few of each row, and sampling from them.
#include <cubex/kernels/sort.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "top_k",
                          []<class T> { return top_k<T, i64, 3>(); },
                          built(narrow_floats)),
                      launcher_for("sample_tokens", []<class T> { return sample_tokens<T>(); }, built(narrow_floats)));
}

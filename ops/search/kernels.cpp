// Binary search.
#include <cubex/kernels/sort.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    constexpr auto search = []<class T, class Index> { return search_sorted<T, Index>(); };
    return export_all(argc, argv, launcher_for("search", search, built(ordered), index_bits));
}

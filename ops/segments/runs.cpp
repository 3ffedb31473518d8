// Runs of equal keys.
#include <cubex/kernels/segments.hpp>

#include "common/exports.hpp"
#include "segments/types.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    constexpr auto firsts = []<class K> { return unique<K>(); };
    constexpr auto sums = []<class K, class T> { return reduce_by_key<K, T>(0_c, plus); };
    return export_all(argc,
                      argv,
                      launcher_for("unique", firsts, run_keys),
                      launcher_for("sum_by_key", sums, index_bits, summable));
}

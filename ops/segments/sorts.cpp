// Sorts of segments.
#include <cubex/kernels/segments.hpp>

#include "sort/keys.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    constexpr auto keys = []<class K> {
        return segmented_sort<K, u32, Always<K>, IfNegative<K>, Nans<K>, Last<K>>(key_of);
    };
    constexpr auto pairs = []<class K, class V> {
        return segmented_sort_pairs<K, V, u32, Always<K>, IfNegative<K>, Nans<K>, Last<K>>(key_of);
    };
    return export_all(argc,
                      argv,
                      launcher_for("sort", keys, key_bits),
                      launcher_for("sort_pairs", pairs, key_bits, value_bits));
}

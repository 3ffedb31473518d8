// Sorts.
#include <cubex/kernels/sort.hpp>

#include "sort/keys.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(
        argc,
        argv,
        launcher_for(
            "sort",
            []<class K> { return sort<K, Always<K>, IfNegative<K>, Nans<K>, Last<K>>(key_of); },
            key_bits),
        launcher_for(
            "sort_pairs",
            []<class K, class V> { return sort_pairs<K, V, Always<K>, IfNegative<K>, Nans<K>, Last<K>>(key_of); },
            key_bits,
            value_bits));
}

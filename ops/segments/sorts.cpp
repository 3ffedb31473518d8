// Sorts of segments.
#include <cubex/kernels/segments.hpp>

#include "sort/keys.hpp"

using namespace cubex_ops;

namespace {

constexpr Let<"i", usize> i;
constexpr auto element(auto x) {
    return x(i / x.shape(2_c) / x.shape(1_c), i / x.shape(2_c) % x.shape(1_c), i % x.shape(2_c));
}

// Rows become segments, and their elements' places are carried along.
template <class K>
constexpr auto as_segments = strided(kernel(
    [](InTensor<"input", K, 3> input, Out<"keys", K> keys, Out<"places", u32> places, Out<"offsets", u32> offsets) {
        return over(i,
                    keys.len() + 1_c,
                    keys[i] = element(input),
                    places[i] = cast<u32>(i % input.shape(2_c)),
                    offsets[i] = cast<u32>(i * input.shape(2_c)));
    }));

template <class K>
constexpr auto as_rows = strided(kernel([](In<"keys", K> keys, In<"places", u32> places,
                                           OutTensor<"sorted", K, 3> sorted, OutTensor<"indices", i64, 3> indices) {
    return over(i, keys.len(), element(sorted) = keys[i], element(indices) = cast<i64>(places[i]));
}));

}  // namespace

int main(int argc, char** argv) {
    constexpr auto keys = []<class K> {
        return segmented_sort<K, u32, Always<K>, IfNegative<K>, Nans<K>, Last<K>>(key_of);
    };
    constexpr auto pairs = []<class K, class V> {
        return segmented_sort_pairs<K, V, u32, Always<K>, IfNegative<K>, Nans<K>, Last<K>>(key_of);
    };
    return export_all(argc,
                      argv,
                      launcher_for(
                          "as_segments",
                          []<class K> { return as_segments<K>; },
                          key_bits),
                      launcher_for(
                          "as_rows",
                          []<class K> { return as_rows<K>; },
                          key_bits),
                      launcher_for("sort", keys, key_bits),
                      launcher_for("sort_pairs", pairs, key_bits, value_bits));
}

// Compaction and histograms.
#include <cubex/kernels/compact.hpp>
#include <cubex/kernels/histogram.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

namespace {

constexpr auto is_marked = fn([](auto, auto index, auto mask) { return element_of(mask, index) != 0_c; });

template <class T> constexpr auto even_bins() {
    using A = Widened<T>;
    return histogram<T, rank, Scalar<"low", A>, Scalar<"high", A>, Scalar<"scale", A>, Scalar<"last", u32>>(
        fn([](auto x, auto low, auto high, auto scale, auto last) {
            return select(x >= low && x <= high, min(cast<u32>(precise((x - low) * scale)), last), limits<u32>::max);
        }));
}

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher(
            "compact",
            variants(each_of(sizes), []<class T> { return compact<T, rank, InTensor<"mask", u8, rank>>(is_marked); })),
        launcher("histogram", variants(each_of(floats), []<class T> { return even_bins<T>(); })),
        launcher("bincount", variants(each_of(sizes), []<class T> { return histogram<T, rank>(same); })));
}

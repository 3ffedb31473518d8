// Reductions and scans of segments, and the sparse product. Offsets of 64 bits are narrowed first.
#include <cubex/kernels/segments.hpp>

#include "common/exports.hpp"
#include "common/flips.hpp"
#include "segments/types.hpp"

using namespace cubex_ops;

namespace {

constexpr auto narrow = fn<"narrow">([](auto offset) { return cast<u32>(min(offset, cast<u64>(limits<u32>::max))); });

constexpr auto sum = []<class T> { return segmented_reduce<T, u32>(0_c, plus); };
constexpr auto scan = []<class T> { return segmented_scan<T, u32>(0_c, plus); };
constexpr auto extreme = []<class T> {
    return segmented_reduce<T, u32, Flip<T>>(least<T>(), maximum, flip_term, flip_result<T>);
};
constexpr auto product = []<class T, class Index> { return csr_matvec<T, Index>(); };

}  // namespace

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      boost::hana::make_tuple(launcher("narrow", map<u64>(narrow))),
                      launcher_for("sum", sum, summable),
                      launcher_for("scan", scan, summable),
                      launcher_for("extreme", extreme, summable),
                      launcher_for("product", product, built(sparse_values), index_bits));
}

// Sums, means and products.
#include <cubex/kernels/reduce.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

namespace {

// Beside the sum goes one of the elements scaled down, which serves where the first overflows.
template <class T> constexpr auto mean() {
    using A = Widened<T>;
    auto with_scaled = fn<"with_scaled">([](auto x) { return line(x, x * 0x1p-64_c); });
    auto divided = fn<"divided">([](auto totals, auto count) {
        Let<"is_finite", bool> is_finite;
        Let<"share", A> share;
        // Rounding may have carried it past the largest number.
        auto restored = clamp(share * 0x1p64_c, limits<A>::min, limits<A>::max);
        return block(is_finite = abs(totals[0_c]) <= limits<A>::max,
                     share = select(is_finite, totals[0_c], totals[1_c]) / cast<A>(count),
                     cast<T>(select(is_finite | is_inf(share), share, restored)));
    });
    return reduce<T, rank>(empty<Line<A, 2>>(), plus, with_scaled, divided);
}

}  // namespace

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "sum",
                          []<class T> { return reduce<T, rank>(0_c, plus); },
                          summable),
                      launcher_for(
                          "mean",
                          []<class T> { return mean<T>(); },
                          built(floats)),
                      launcher_for("prod", []<class T> { return reduce<T, rank>(1_c, times); }, summable));
}

// Compaction and histograms.
#include <cubex/kernels/compact.hpp>
#include <cubex/kernels/histogram.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

namespace {

constexpr auto is_marked =
    fn<"is_marked">([]([[maybe_unused]] auto x, auto index, auto mask) { return element_of(mask, index) != 0_c; });

// `edges` holds the least number of each bin. Arithmetic finds the bin, unless its rounding could have changed that.
constexpr auto even_bin = fn<"even_bin">([](auto x, auto low, auto high, auto scale, auto offset, auto edges) {
    using A = element_t<decltype(x)>;
    Let<"place", A> place;
    Var<"bin", u32> bin;
    auto last = saturating_sub(cast<u32>(edges.len()), 1_c);
    auto is_inside = x >= low && x <= high;
    auto error = cast<A>(edges.len()) * (8_c * limits<A>::epsilon);
    auto search_edges =
        block(while_(x < edges[bin] && bin > 0_c, bin -= 1_c), while_(bin < last && x >= edges[bin + 1_c], bin += 1_c));
    return block(place = (x - low) * scale + offset,
                 var(bin = min(cast<u32>(place), last)),
                 if_(is_inside && abs(place - round(place)) <= error, search_edges),
                 select(is_inside, bin, limits<u32>::max));
});

template <class T> constexpr auto even_bins() {
    using A = Widened<T>;
    using Edges = In<"edges", A>;
    return histogram<T, rank, Scalar<"low", A>, Scalar<"high", A>, Scalar<"scale", A>, Scalar<"offset", A>, Edges>(
        even_bin);
}

}  // namespace

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "compact",
                          []<class T> { return compact<T, rank, InTensor<"mask", u8, rank>>(is_marked); },
                          sizes),
                      launcher_for(
                          "histogram",
                          []<class T> { return even_bins<T>(); },
                          built(floats)),
                      launcher_for("bincount", []<class T> { return histogram<T, rank>(same); }, sizes));
}

// Random numbers. The host works out the arguments of each distribution.
#include <cubex/kernels/random.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

namespace {

// Also takes `low`, `width` and `top`, and draws `low + width * u` but at most `top`.
template <class T> constexpr auto uniform() {
    using A = Widened<T>;
    return kernels::random<rank, Scalar<"low", A>, Scalar<"width", A>, Scalar<"top", A>>(
        fn<"uniform">([](auto words, auto low, auto width, auto top) {
            return cast<T>(min(precise(low + width * standard_uniform<A>(words)), top));
        }));
}

// Also takes `mean` and `deviation`.
template <class T> constexpr auto normal() {
    using A = Widened<T>;
    return kernels::random<rank, Scalar<"mean", A>, Scalar<"deviation", A>>(
        fn<"normal">([](auto words, auto mean, auto deviation) {
            return cast<T>(precise(mean + deviation * standard_normal<A>(words)));
        }));
}

// Also takes `chance`, in 2^32, and `one`, which an element is with that chance. Otherwise it is zero.
template <class T> constexpr auto bernoulli() {
    return kernels::random<rank, Scalar<"chance", u64>, Scalar<"one", T>>(fn<"bernoulli">(
        [](auto words, auto chance, auto one) { return select(cast<u64>(words) < chance, one, empty<T>()); }));
}

}  // namespace

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "bits",
                          []<class> { return kernels::random<rank>(same); },
                          serving<wraps_alike>(Among<u32>{})),
                      launcher_for(
                          "uniform",
                          []<class T> { return uniform<T>(); },
                          built(floats)),
                      launcher_for(
                          "normal",
                          []<class T> { return normal<T>(); },
                          built(floats)),
                      launcher_for("bernoulli", []<class T> { return bernoulli<T>(); }, sizes));
}

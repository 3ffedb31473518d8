// Loads and stores of every width under every cache hint.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

template <CacheHint hint, class X, class Y, class I> constexpr auto add_twice(X x, Y y, I i) {
    return block(with_cache_hint<hint>(y)[i] += with_cache_hint<hint>(x)[i], y[i] += x[i]);
}

// The last unit is past both buffers.
template <class T>
constexpr auto hinted = kernel([](In<"x", T> x, Out<"y", T> y) {
    return over(y.len() + 1_c, [=](auto i) {
        return block(add_twice<CacheHint::streaming>(x, y, i),
                     add_twice<CacheHint::bypass_l1>(x, y, i),
                     add_twice<CacheHint::keep>(x, y, i));
    });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("scalars", variants(types<u8, i16, i32, f32, i64, f64>, []<class T> { return hinted<T>; })),
        launcher("lines", variants(types<u8, i16, i32, f32, i64, f64>, []<class T> { return hinted<Line<T, 4>>; })));
}

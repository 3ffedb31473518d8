// Under `using namespace std`, the language's functions are still the ones that a kernel's values take.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cubex/lang.hpp>
#include <functional>

namespace with_std {

using namespace std;
using namespace cubex::lang;

// The same lambda stands in both namespaces, and must give one tree.
#define USES_EACH_NAME                                                                                                \
    kernel([](In<"x", f32> x, Out<"y", f32> y) {                                                                      \
        return let(x[0_c], var(x[1_c]), [=](auto a, auto v) {                                                         \
            return block(y[0_c] = min(x[0_c], x[0_c]) + max(a, a) + clamp(a, a, a) + min(v, v) + max(y[1_c], y[1_c]), \
                         y[1_c] = clamp(y[2_c], y[2_c], y[2_c]) + min(a, decltype(a){}) + fma(a, a, a) + pow(a, a),   \
                         y[2_c] = abs(a) + hypot(a, a) + cast<f32>(bit_cast<u8>(cast<i8>(a))),                        \
                         let(ref(v), ref(y[3_c]), [](auto one, auto other) { return other = one; }));                 \
        });                                                                                                           \
    })

constexpr auto k = USES_EACH_NAME;

}  // namespace with_std

namespace without_std {

using namespace cubex::lang;

constexpr auto k = USES_EACH_NAME;

}  // namespace without_std

static_assert(std::is_same_v<decltype(with_std::k), decltype(without_std::k)>);

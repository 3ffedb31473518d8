#include "targets/cpu/prelude/prelude.hpp"

namespace cubex::detail::gen::cpu::prelude {

// These work in place, on an array that has room for whole planes.
const char* const planes = R"text(
constexpr auto by_add = [](auto a, auto b) { return a + b; };
constexpr auto by_mul = [](auto a, auto b) { return a * b; };
constexpr auto by_min = [](auto a, auto b) { return min(a, b); };
constexpr auto by_max = [](auto a, auto b) { return max(a, b); };

// The order is that of a butterfly, whatever the size of a vector.
template <u32 count, u32 gap, class T, class Join> INLINE auto total(const T* x, Join join) {
    if constexpr (count > 1) return join(total<count / 2, 2 * gap>(x, join), total<count / 2, 2 * gap>(x + gap, join));
    else return *x;
}

template <u32 plane, class T, class Join> [[gnu::noinline]] void reduce(T* x, u32 units, T neutral, Join join) {
    for (; units % plane != 0; ++units) x[units] = neutral;
    for (const T* end = x + units; x != end; x += plane) {
        if constexpr (sizeof(T) == 4 && plane >= lanes) {
            const auto all = splat(folded(total<plane / lanes, 1>((const Vector<T>*)x, join), join)[0]);
            for (u32 i = 0; i < plane; i += lanes) put(x + i, all);
        } else {
            const T all = total<plane, 1>(x, join);
            for (u32 i = 0; i < plane; ++i) x[i] = all;
        }
    }
}

template <u32 plane, bool inclusive, class T, class Join>
[[gnu::noinline]] void scan(T* x, u32 units, T neutral, Join join) {
    T before = 0;
    for (u32 i = 0; i < units; ++i) {
        if (i % plane == 0) before = inclusive ? neutral : neutral + 0;
        const T after = join(before, x[i]);
        x[i] = inclusive ? after : before;
        before = after;
    }
}

template <class T> [[gnu::noinline]] T greatest(const T* x, u32 units) {
    T most = 0;
    if constexpr (sizeof(T) == 4) {
        Vector<T> each{};
        for (; units >= lanes; units -= lanes, x += lanes) each = max(each, take(x));
        most = folded(each, by_max)[0];
    }
    for (u32 i = 0; i < units; ++i) most = max(most, x[i]);
    return most;
}
)text";

}  // namespace cubex::detail::gen::cpu::prelude

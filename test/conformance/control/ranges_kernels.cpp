// Records the indices of ranges whose limits are known only at run time, and of some constant ones.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

// Stores as many indices as a row has room for, and then how many those were.
template <class Seen, class Counts, class Row, class Range>
constexpr auto record(Seen seen, Counts counts, Row row, Range indices) {
    return for_(indices, [=](auto index) {
        return block(if_(counts[row] == seen.shape(1_c), break_), seen(row, counts[row]) = index, counts[row] += 1_c);
    });
}

template <class T>
constexpr auto forms =
    kernel([](InTensor<"limits", T, 2> given, OutTensor<"seen", T, 2> seen, Out<"counts", u32> counts) {
        return over(given.shape(0_c), [=](auto i) {
            return let(given(i, 0_c), given(i, 1_c), given(i, 2_c), [=](auto begin, auto end, auto step) {
                const auto form = [=](auto k, auto indices) { return record(seen, counts, i * 9_c + k, indices); };
                return block(form(0_c, range(end)),
                             form(1_c, range(begin, end)),
                             form(2_c, range(begin, end, step)),
                             form(3_c, range(begin, end, -3_c)),
                             form(4_c, range_inclusive(begin, end)),
                             form(5_c, range_inclusive(begin, end, step)),
                             form(6_c, range_inclusive(begin, end, -1_c)),
                             form(7_c, reversed(range(begin, end, step))),
                             form(8_c, reversed(range_inclusive(begin, end))));
            });
        });
    });

constexpr auto unrolled = kernel([](Out<"seen", i32> seen) {
    return over(1_c, [=](auto) {
        return let(var(0_c), [=](auto next) {
            const auto add = [=](auto index) { return block(seen[next] = cast<i32>(index), next += 1_c); };
            return block(unroll(range(0_c), add),
                         unroll(range(5_c, 2_c), add),
                         unroll(range(1_c, 8_c, 3_c), add),
                         unroll(range(2_c, -3_c, -2_c), add),
                         unroll(range_inclusive(2_c, 0_c, -1_c), add),
                         unroll(reversed(range(0_c, 10_c, 4_c)), add),
                         unroll(range_inclusive(cast<u8>(254_c), limits<u8>::max), add));
        });
    });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("forms", forms<i8>, forms<u8>, forms<i32>, forms<u32>, forms<i64>, forms<u64>),
                           launcher("unrolled", unrolled));
}

#include "../lanes.hpp"
#include "../words.hpp"

using namespace operations;

template <int... i> constexpr auto mirrored(auto x, std::integer_sequence<int, i...>) {
    return line(x[lit<sizeof...(i) - 1 - i>]...);
}

template <class T, int n> constexpr auto rows(auto row, auto x, auto y, auto k, auto v, auto result) {
    using L = Line<T, n>;
#define LANE_ROW(name, kernel, host) if_(row == lit<LaneRow::name>, result = cast<T>(kernel)),
    if constexpr (Float<T>) {
        return block(LANE_ROWS(LANE_ROW) FLOAT_LANE_ROWS(LANE_ROW) block());
    } else {
        return block(LANE_ROWS(LANE_ROW) block());
    }
#undef LANE_ROW
}

template <class T, int n, class L = Line<T, n>>
constexpr auto across_lanes = kernel(
    [](Scalar<"row", u32> row, In<"xs", L> xs, In<"ys", L> ys, In<"zs", L> zs, Out<"words", Line<u64, n>> words) {
        return over(words.len(), [=](auto i) {
            return let(xs[i],
                       ys[i],
                       cast<u32>(zs[i][0_c]),
                       var(xs[i]),
                       var(empty<L>()),
                       [=](auto x, auto y, auto k, auto v, auto result) {
                           return block(rows<T, n>(row, x, y, k, v, result), words[i] = word(result));
                       });
        });
    });

int main(int argc, char** argv) {
#define LANE_TYPE(type, width) , across_lanes<type, width>
    return cubex::generate(argc, argv, launcher("typed" LANE_TYPES(LANE_TYPE)));
}

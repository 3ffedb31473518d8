// What all matrix products share: the types of their operands and sums, and the sides of their tiles.
#pragma once
#include <cubex/kernels/common/tiers.hpp>
#include <cubex/tiles.hpp>

namespace cubex::detail::blocks {

using tiles::Forms;
using tiles::Schedule;

// What memory holds for an operand, and what its products are summed in.
template <class Operand> using Held = std::conditional_t<std::is_same_v<Operand, tf32>, f32, Operand>;
template <class T> using SumOf = std::conditional_t<Int<T>, i32, std::conditional_t<sizeof(T) == 8, f64, f32>>;

template <class T> inline constexpr bool is_fp8_type = std::is_same_v<T, e4m3> || std::is_same_v<T, e5m2>;
template <class T> inline constexpr int line_of = 16 / sizeof(T);

// What stands for a missing epilogue.
template <class T>
inline constexpr auto rounded_sum =
    fn([](auto x) { return cast<std::conditional_t<Int<T>, i32, std::conditional_t<is_fp8_type<T>, bf16, T>>>(x); });
template <class Operand> using RoundedSum = std::remove_const_t<decltype(rounded_sum<Held<Operand>>)>;

// Of the product that a cube adds to its sums in one step.
struct Sides {
    int rows;
    int columns;
    int depth;
};

// What the rows of a tile are.
enum class TileRows : u8 {
    plain,     // neighbours along one axis of a tensor
    turned,    // the same, multiplied as transposes, since Hopper's tensor cores take 64 rows but as few as 16 columns
    gathered,  // each from its own place: any pixels, or the queries of all the heads that share a key
    elements,  // the same, with each element gathered alone
};

// One way to make a product of tiles.
struct Tiling {
    Sides sides;
    Schedule how{};
    TileRows rows = TileRows::plain;
};

template <bool first> constexpr auto pick(auto a, auto b) {
    if constexpr (first) {
        return a;
    } else {
        return b;
    }
}

// Whether `axis` has whole lines of neighbours, and the others keep them aligned.
template <int lanes, int axis, int rank = -1, class X> constexpr auto has_lines(X x) {
    if constexpr (rank == 0) {
        return step_along(x, lit<axis>) == 1_c && is_multiple_of(x.shape(lit<axis>), lit<lanes>);
    } else if constexpr (rank < 0) {
        return has_lines<lanes, axis, rank_of<X>>(x);
    } else if constexpr (rank - 1 == axis) {
        return has_lines<lanes, axis, axis>(x);
    } else {
        auto other = lit<rank - 1>;
        return has_lines<lanes, axis, rank - 1>(x) &&
               (x.shape(other) == 1_c || is_multiple_of(x.stride(other), lit<lanes>));
    }
}

// Whether it has whole, aligned lines of 16 bytes along its last axis, and every stride keeps them so. A kernel of
// tiles that is only for such outputs needs no loads or stores for others.
template <class X> constexpr auto is_in_whole_lines(X x) {
    auto in_lines = [](auto n) { return is_multiple_of(n, lit<line_of<scalar_t<X>>>); };
    return [=]<int... axis>(std::integer_sequence<int, axis...>) {
        return ((is_aligned_to<16>(x) && x.stride(last_axis<X>) == 1_c && in_lines(x.shape(last_axis<X>))) && ... &&
                in_lines(x.stride(lit<axis>)));
    }(std::make_integer_sequence<int, rank_of<X> - 1>{});
}

}  // namespace cubex::detail::blocks

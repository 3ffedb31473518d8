// What all matrix products share: their types, and the stages of shared memory that hold their operands.
#pragma once
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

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

// Which operands of a product have their neighbours in memory down their columns.
struct Layouts {
    bool a_by_columns = false;
    bool b_by_columns = false;
};
// Both have them along the depth, which is all that matrix units take of types other than f16 and bf16.
inline constexpr Layouts along_depth{false, true};

// How the units of a cube share out the lines of a stored matrix. Each keeps to one place along the rows. The copy
// may be `turned`, with rows for columns.
template <int outer, int inner, int width, int units, bool turned = false> struct Copier {
    static constexpr int lanes = width;
    static constexpr int across = inner / lanes;
    static constexpr int down = units / across;
    static constexpr int turns = outer / down;
    static_assert(units % across == 0 && outer % down == 0);

    static constexpr auto row(auto turn) { return unit_pos / lit<across> + turn * lit<down>; }
    static constexpr auto column() { return unit_pos % lit<across> * lit<lanes>; }

    // Starts to copy `source(turn)` to this unit's place in each turn's row.
    static constexpr auto copy(auto array, auto stage, auto source) {
        return unroll(range(lit<turns>), [=](auto turn) {
            if constexpr (turned) {
                return let(source(turn), [=](auto found) {
                    auto columns = tile_of<inner, down>(array, stage, 0_c, turn);
                    return unroll(range(lit<lanes>), [=](auto lane) {
                        return copy_async(columns.unchecked(column() + lane, row(0_c)), found[lane]);
                    });
                });
            } else {
                return copy_async(place(array, stage, turn), source(turn));
            }
        });
    }

    // Or the lines wait in registers, as words so that narrow floats stay packed, until there is room for them.
    using Words = Line<u32, 4>;
    static constexpr auto registers = local<Words, turns>;
    static constexpr auto load(auto held, auto source) {
        return unroll(range(lit<turns>), [=](auto turn) { return held[turn] = bit_cast<Words>(source(turn)); });
    }
    static constexpr auto store(auto array, auto held) {
        return unroll(range(lit<turns>), [=](auto turn) {
            return place(array, 0_c, turn) = bit_cast<Line<scalar_t<decltype(array)>, lanes>>(held[turn]);
        });
    }

private:
    static constexpr auto place(auto array, auto stage, auto turn) {
        return as_lines<lanes>(tile_of<down, inner>(array, stage, turn, 0_c))
            .unchecked(row(0_c), unit_pos % lit<across>);
    }
};

// Some stages of a matrix.
template <class T, int stages, int rows, int columns, bool by_columns> struct Stages {
    static constexpr int outer = by_columns ? columns : rows;
    static constexpr int inner = by_columns ? rows : columns;

    // For an operand whose neighbours in memory lie that way.
    template <bool from_columns, int lanes, int units>
    using Copy =
        Copier<from_columns ? columns : rows, from_columns ? rows : columns, lanes, units, from_columns != by_columns>;

    static constexpr auto padded() { return shared<T, stages, outer, inner + line_of<T>>; }
    static constexpr auto swizzled() { return lang::swizzled<T, stages, outer, inner>; }
};

// `tile_of` in the matrix of one stage.
template <int rows, int columns, bool by_columns>
constexpr auto part_of(auto array, auto stage, auto down, auto across) {
    if constexpr (by_columns) {
        return transposed(tile_of<columns, rows>(array, stage, across, down));
    } else {
        return tile_of<rows, columns>(array, stage, down, across);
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

// The corner of the `index`th tile of a matrix. Tiles go down bands of a few rows, so that those at work together share
// their operands in the cache.
template <int band>
inline constexpr auto in_bands = fn([](auto index, auto down, auto across) {
    return let(
        index / (lit<band> * across) * lit<band>,
        [=](auto first) { return min(lit<band>, down - first); },
        [=](auto first, auto height) {
            auto within = index - first * across;
            return tuple(first + within % height, within / height);
        });
});

}  // namespace cubex::detail::blocks

// Two ways for a cube to multiply tiles of shared memory, behind one interface:
//
//   layouts, stored                    of the operands in memory, and of their tiles
//   sums, clear(sums)                  declares this unit's share of the result, and zeroes it
//   multiply<depth>(sums, a, b, stage) adds to it
//   accumulate<depth>(sums, loop)      does so often. `loop(step)` calls `step(a, b, stage, fetch)` for each, which
//   runs
//                                      `fetch(0)` and `fetch(1)` when they best suit
//   each(sums, visit)                  runs `visit(piece, line)` for `pieces` lines of `lanes` results along a row.
//                                      `piece` is a constant, unless `each<true>` allows a loop
//   row(piece), column(piece)          where such a line lies
#pragma once
#include <cubex/kernels/products/operand_tiles.hpp>

namespace cubex::detail::blocks {

struct CoreShape {
    int rows;
    int columns;
    int down;  // planes, or units
    int across;
};

template <bool as_loop> constexpr auto repeat(auto turns, auto body) {
    if constexpr (as_loop) {
        return for_(turns, body);
    } else {
        return unroll(turns, body);
    }
}

template <class Operand, CoreShape shape, Layouts order, int plane_units = 32, int widest = 64> struct FragmentCore {
    using T = Held<Operand>;
    using Sum = SumOf<T>;
    static constexpr Layouts layouts = order;
    static constexpr Layouts stored = order;
    static constexpr int rows = shape.rows;
    static constexpr int columns = shape.columns;
    static constexpr int planes = shape.down * shape.across;
    static constexpr int units = planes * plane_units;
    static constexpr int own_rows = rows / shape.down;
    static constexpr int own_columns = columns / shape.across;
    // A plane's results pass through shared memory in parts of 16 rows and this many columns.
    static constexpr int width = std::min(own_columns, widest);
    static constexpr int lanes = 8;
    static constexpr int in_part = 16 * width / (lanes * plane_units);
    static constexpr int pieces = own_rows * own_columns / (lanes * plane_units);

    template <int resident_cubes = 1> static constexpr auto kernel_of(auto body) {
        return kernel(cube<units>, plane<plane_units>, resident<resident_cubes>, body);
    }

    static constexpr auto sums = accumulator<Sum, own_rows, own_columns>;
    static constexpr auto clear(auto own) { return fill_fragment(own, 0_c); }

    template <int depth> static constexpr auto multiply(auto own, auto a, auto b, auto stage) {
        return unroll(range(lit<depth / slice>), [=](auto k) {
            return with_operands([=](auto left, auto right) {
                return block(load(left, right, a, b, stage, k), multiply_add(own, left, right));
            });
        });
    }

    // `refill` runs as soon as the tiles have been read, and so beside the last products.
    template <int depth> static constexpr auto multiply_and_refill(auto own, auto a, auto b, auto refill) {
        return unroll(range(lit<depth / slice>), [=](auto k) {
            return with_operands([=](auto left, auto right) {
                return block(load(left, right, a, b, 0_c, k),
                    if_(k == lit<depth / slice - 1>, refill()),
                    multiply_add(own, left, right));
            });
        });
    }

    // The last slice of a step is held over, so that the matrix units have work while the next step's first is loaded.
    template <int depth> static constexpr auto accumulate(auto own, auto loop) {
        static_assert(depth % (2 * slice) == 0);
        return with_operands([=](auto held_a, auto held_b) {
            auto step = [=](auto a, auto b, auto stage, auto fetch) {
                constexpr int pairs = depth / (2 * slice);
                return unroll(range(lit<pairs>), [=](auto pair) {
                    return with_operands([=](auto left, auto right) {
                        return block(load(left, right, a, b, stage, 2_c * pair),
                            unroll(range(2_c),
                                [=](auto part) { return if_(pair == part * lit<pairs / 2>, fetch(part)); }),
                            multiply_add(own, held_a, held_b),
                            load(held_a, held_b, a, b, stage, 2_c * pair + 1_c),
                            multiply_add(own, left, right));
                    });
                });
            };
            return block(fill_fragment(held_a, cast<T>(0_c)),
                fill_fragment(held_b, cast<T>(0_c)),
                loop(step),
                multiply_add(own, held_a, held_b));
        });
    }

    template <bool may_loop = false> static constexpr auto each(auto own, auto visit) {
        return let(shared<Sum, planes, 16, width + lanes>, [=](auto staging) {
            auto tile = tile_of<16, width>(staging, plane_pos, 0_c, 0_c);
            return unroll(range(lit<pieces / in_part>), [=](auto part) {
                auto take = [=](auto piece) {
                    return let(as_lines<lanes>(tile).unchecked(row_in_part(piece), line_in_part()),
                        [=](auto found) { return visit(piece, found); });
                };
                return block(
                    store_fragment(tile, own, part / lit<own_columns / width>, part % lit<own_columns / width>),
                    sync_plane,
                    repeat<may_loop>(range(part * lit<in_part>, (part + 1_c) * lit<in_part>), take),
                    sync_plane);
            });
        });
    }

    static constexpr auto row(auto piece) {
        return plane_row() * lit<own_rows> + piece / lit<in_part * own_columns / width> * 16_c + row_in_part(piece);
    }
    static constexpr auto column(auto piece) {
        return plane_column() * lit<own_columns> + piece / lit<in_part> % lit<own_columns / width> * lit<width> +
               line_in_part() * lit<lanes>;
    }

private:
    static constexpr int slice = sizeof(T) == 1 ? 32 : 16;

    static constexpr auto with_operands(auto body) {
        return let(fragment_a<Operand, own_rows, slice>, fragment_b<Operand, slice, own_columns>, body);
    }
    static constexpr auto load(auto left, auto right, auto a, auto b, auto stage, auto k) {
        return block(
            load_fragment(left, part_of<own_rows, slice, layouts.a_by_columns>(a, stage, plane_row(), k)),
            load_fragment(right, part_of<slice, own_columns, layouts.b_by_columns>(b, stage, k, plane_column())));
    }

    static constexpr auto plane_row() { return plane_pos / lit<shape.across>; }
    static constexpr auto plane_column() { return plane_pos % lit<shape.across>; }
    static constexpr auto line_in_part() { return unit_pos_plane % lit<width / lanes>; }
    static constexpr auto row_in_part(auto piece) {
        return piece % lit<in_part> * lit<16 / in_part> + unit_pos_plane / lit<width / lanes>;
    }
};

// Each unit has a grid of sums, and loads `run` neighbours of an operand at a time. It is quickest if both tiles have
// their rows across the depth, since then the factors of a product seldom meet in one bank of registers.
template <class Element, CoreShape shape, Layouts order, int run, Layouts tiles = Layouts{true, false}>
struct ScalarCore {
    using T = Element;
    using Sum = SumOf<T>;
    static constexpr Layouts layouts = order;
    static constexpr Layouts stored = tiles;
    static constexpr int rows = shape.rows;
    static constexpr int columns = shape.columns;
    static constexpr int units = shape.down * shape.across;
    static constexpr int own_rows = rows / shape.down;
    static constexpr int own_columns = columns / shape.across;
    static constexpr int lanes = stored.b_by_columns ? 1 : run;
    static constexpr int pieces = own_rows * own_columns / lanes;

    template <int resident_cubes = 1> static constexpr auto kernel_of(auto body) {
        return kernel(cube<shape.across, shape.down>, resident<resident_cubes>, body);
    }

    static constexpr auto sums = local<Sum, own_rows, own_columns>;
    static constexpr auto clear(auto own) {
        return each_sum([=](auto i, auto j) { return own(i, j) = 0_c; });
    }

    template <int depth> static constexpr auto multiply(auto own, auto a, auto b, auto stage) {
        constexpr int together = run == 1 ? 1 : 16;
        auto add = [=](auto k) {
            return let(local<Sum, own_rows>, local<Sum, own_columns>, [=](auto left, auto right) {
                return block(load<rows, depth, shape.down, stored.a_by_columns>(left, a, stage, k, unit_pos_y),
                    load<columns, depth, shape.across, !stored.b_by_columns>(right, b, stage, k, unit_pos_x),
                    each_sum([=](auto i, auto j) { return own(i, j) = fma(left[i], right[j], own(i, j)); }));
            });
        };
        return repeat<(depth > together)>(range(lit<depth / together>), [=](auto i) {
            return unroll(range(lit<together>), [=](auto k) { return add(i * lit<together> + k); });
        });
    }

    template <int depth> static constexpr auto accumulate(auto own, auto loop) {
        return loop([=](auto a, auto b, auto stage, auto fetch) {
            return block(unroll(range(2_c), fetch), multiply<depth>(own, a, b, stage));
        });
    }

    template <bool may_loop = false> static constexpr auto each(auto own, auto visit) {
        return unroll(range(lit<pieces>), [=](auto piece) {
            auto sum = [=](auto lane) {
                return own(piece * lit<lanes> / lit<own_columns>, piece * lit<lanes> % lit<own_columns> + lane);
            };
            // Adding zero frees a compiler to keep sums in other banks than a line has.
            return let(make_line<lanes>(sum) + 0_c, [=](auto found) { return visit(piece, found); });
        });
    }

    static constexpr auto row(auto piece) {
        return place<shape.down, stored.a_by_columns ? run : 1>(unit_pos_y, piece * lit<lanes> / lit<own_columns>);
    }
    static constexpr auto column(auto piece) {
        return place<shape.across, lanes>(unit_pos_x, piece * lit<lanes> % lit<own_columns>);
    }

private:
    // Back and forth, so that each shares a factor with the last.
    static constexpr auto each_sum(auto visit) {
        return unroll(range(lit<own_rows>), [=](auto i) {
            return unroll(range(lit<own_columns>),
                [=](auto j) { return visit(i, select(i % 2_c == 0_c, j, lit<own_columns - 1> - j)); });
        });
    }

    // Of the `i`th row or column of one of `count` units, which take turns to have `together` of them.
    template <int count, int together> static constexpr auto place(auto unit, auto i) {
        return (i / lit<together> * lit<count> + unit) * lit<together> + i % lit<together>;
    }

    // This unit's part of an operand at one depth. The tile's rows lie across the depth or along it.
    template <int extent, int depth, int count, bool across_depth>
    static constexpr auto load(auto into, auto array, auto stage, auto k, auto unit) {
        if constexpr (across_depth) {
            auto lines = as_lines<run>(tile_of<depth, extent>(array, stage, 0_c, 0_c));
            return unroll(range(lit<extent / count / run>), [=](auto i) {
                return let(cast<Sum>(lines.unchecked(k, i * lit<count> + unit)), [=](auto found) {
                    return unroll(range(lit<run>), [=](auto lane) { return into[i * lit<run> + lane] = found[lane]; });
                });
            });
        } else {
            auto tile = tile_of<extent, depth>(array, stage, 0_c, 0_c);
            return unroll(range(lit<extent / count>),
                [=](auto i) { return into[i] = cast<Sum>(tile.unchecked(i * lit<count> + unit, k)); });
        }
    }
};

}  // namespace cubex::detail::blocks

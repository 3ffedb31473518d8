// Two ways for a cube to multiply padded tiles of shared memory, behind one interface:
//
//   sums, clear(sums)                  declares this unit's share of the result, and zeroes it
//   multiply<depth>(sums, a, b, stage) adds to it, for all of the depth or a part
//   each(sums, visit)                  runs `visit(piece, line)` for `pieces` lines of `lanes` results along a row
//   row(piece), column(piece)          where such a line lies
#pragma once
#include <cubex/kernels/operand_tiles.hpp>

namespace cubex::detail::blocks {

struct CoreShape {
    int rows;
    int columns;
    int down;  // planes, or units
    int across;
};

template <class Operand, CoreShape shape, Layouts order, int plane_units = 32, int widest = 32> struct FragmentCore {
    using T = Held<Operand>;
    using Sum = SumOf<T>;
    static constexpr Layouts layouts = order;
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

    template <int depth, int from = 0, int to = depth> static constexpr auto multiply(auto own, auto a, auto b, auto stage) {
        constexpr int step = sizeof(T) == 1 ? 32 : 16;
        return unroll(range(lit<from / step>, lit<to / step>), [=](auto k) {
            return let(
                fragment_a<Operand, own_rows, step>,
                fragment_b<Operand, step, own_columns>,
                [=](auto left, auto right) {
                    return block(
                        load_fragment(left, part_of<own_rows, step, layouts.a_by_columns>(a, stage, plane_row(), k)),
                        load_fragment(right,
                                      part_of<step, own_columns, layouts.b_by_columns>(b, stage, k, plane_column())),
                        multiply_add(own, left, right));
                });
        });
    }

    static constexpr auto each(auto own, auto visit) {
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
                    unroll(range(part * lit<in_part>, (part + 1_c) * lit<in_part>), take),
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
    static constexpr auto plane_row() { return plane_pos / lit<shape.across>; }
    static constexpr auto plane_column() { return plane_pos % lit<shape.across>; }
    static constexpr auto line_in_part() { return unit_pos_plane % lit<width / lanes>; }
    static constexpr auto row_in_part(auto piece) {
        return piece % lit<in_part> * lit<16 / in_part> + unit_pos_plane / lit<width / lanes>;
    }
};

// Each unit has a grid of sums, and loads `run` neighbours of an operand at a time.
template <class Element, CoreShape shape, Layouts order, int run> struct ScalarCore {
    using T = Element;
    using Sum = SumOf<T>;
    static constexpr Layouts layouts = order;
    static constexpr int rows = shape.rows;
    static constexpr int columns = shape.columns;
    static constexpr int units = shape.down * shape.across;
    static constexpr int own_rows = rows / shape.down;
    static constexpr int own_columns = columns / shape.across;
    static constexpr int lanes = layouts.b_by_columns ? 1 : run;
    static constexpr int pieces = own_rows * own_columns / lanes;

    template <int resident_cubes = 1> static constexpr auto kernel_of(auto body) {
        return kernel(cube<shape.across, shape.down>, resident<resident_cubes>, body);
    }

    static constexpr auto sums = local<Sum, own_rows, own_columns>;
    static constexpr auto clear(auto own) {
        return each_sum([=](auto i, auto j) { return own(i, j) = 0_c; });
    }

    template <int depth, int from = 0, int to = depth> static constexpr auto multiply(auto own, auto a, auto b, auto stage) {
        return for_(range(lit<from / run>, lit<to / run>), [=](auto step) {
            return let(local<Sum, run, own_rows>, local<Sum, run, own_columns>, [=](auto left, auto right) {
                return block(
                    load<rows, depth, shape.down, layouts.a_by_columns>(left, a, stage, step, unit_pos_y),
                    load<columns, depth, shape.across, !layouts.b_by_columns>(right, b, stage, step, unit_pos_x),
                    unroll(range(lit<run>), [=](auto k) {
                        return each_sum(
                            [=](auto i, auto j) { return own(i, j) = fma(left(k, i), right(k, j), own(i, j)); });
                    }));
            });
        });
    }

    static constexpr auto each(auto own, auto visit) {
        return unroll(range(lit<pieces>), [=](auto piece) {
            auto sum = [=](auto lane) {
                return own(piece * lit<lanes> / lit<own_columns>, piece * lit<lanes> % lit<own_columns> + lane);
            };
            return let(make_line<lanes>(sum), [=](auto found) { return visit(piece, found); });
        });
    }

    static constexpr auto row(auto piece) {
        return place<shape.down, layouts.a_by_columns ? run : 1>(unit_pos_y, piece * lit<lanes> / lit<own_columns>);
    }
    static constexpr auto column(auto piece) {
        return place<shape.across, lanes>(unit_pos_x, piece * lit<lanes> % lit<own_columns>);
    }

private:
    static constexpr auto each_sum(auto visit) {
        return unroll(range(lit<own_rows>),
                      [=](auto i) { return unroll(range(lit<own_columns>), [=](auto j) { return visit(i, j); }); });
    }

    // Of the `i`th row or column of one of `count` units, which take turns to have `together` of them.
    template <int count, int together> static constexpr auto place(auto unit, auto i) {
        return (i / lit<together> * lit<count> + unit) * lit<together> + i % lit<together>;
    }

    // This unit's part of `run` depths of an operand, whose neighbours lie across the depth or along it.
    template <int extent, int depth, int count, bool across_depth>
    static constexpr auto load(auto into, auto array, auto stage, auto step, auto unit) {
        auto lines = as_lines<run>(
            tile_of<across_depth ? depth : extent, across_depth ? extent : depth>(array, stage, 0_c, 0_c));
        return unroll(range(lit<extent / count>), [=](auto n) {
            auto spread = [=](auto found, auto target) {
                return let(cast<Sum>(std::move(found)), [=](auto all) {
                    return unroll(range(lit<run>), [=](auto lane) { return target(lane) = all[lane]; });
                });
            };
            if constexpr (across_depth) {
                auto k = n / lit<extent / count / run>;
                auto i = n % lit<extent / count / run>;
                return spread(lines.unchecked(step * lit<run> + k, i * lit<count> + unit),
                              [=](auto lane) { return into(k, i * lit<run> + lane); });
            } else {
                return spread(lines.unchecked(n * lit<count> + unit, step), [=](auto lane) { return into(lane, n); });
            }
        });
    }
};

}  // namespace cubex::detail::blocks

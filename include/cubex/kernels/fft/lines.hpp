// What every pass of an FFT along one axis agrees on: its parameters, and where it reads and writes.
//
// A row of `per_row * length` points takes one pass for each factor of that number, in Stockham's order. A pass
// transforms lines of `length` points. Line c of a row reads the points c + j * per_row. If the passes before have
// `done` as the product of their lengths, it writes c % done + (c / done * length + k) * done, times a twiddle factor.
#pragma once
#include <cubex/kernels/addressing.hpp>
#include <cubex/kernels/fft/roots.hpp>

namespace cubex::detail::blocks::fourier {

// Of a stage of the kernel for any length.
inline constexpr int largest_radix = 16;

// An even number of real points is transformed as half as many complex ones.
enum class Kind : u8 { complex,
    from_real,
    to_real };

enum class Flag : u8 {
    reads_input,  // and otherwise scratch
    writes_output,
    rows_are_fastest,  // in scratch, and in the order of the lines
    reads_across,      // neighbouring units take neighbouring lines, and not neighbouring points of one
    writes_across,
    conjugates_first,  // an inverse transform is a forward one between two conjugations
    conjugates_last,
};
template <Flag flag> constexpr auto flag_if(auto holds) { return cast<u32>(holds) << lit<16 + static_cast<int>(flag)>; }

constexpr auto power_of_two_in(auto x) { return 1_c << (31_c - leading_zeros(x | 1_c)); }

inline constexpr Let<"first_line", u32> first_line{};  // of a cube's

// The user's fns, and the types on either side of them.
template <Kind kind, class T, class Load, class Store, class... Extra> struct Ends {
    using Loaded = ResultOf<Load, Any<T>, Any<Coordinates>, Extra...>;
    using F = std::conditional_t<std::is_same_v<Loaded, f64> || std::is_same_v<Loaded, Complex<f64>>, f64, f32>;
    static_assert(std::is_same_v<Loaded, std::conditional_t<kind == Kind::from_real, F, Complex<F>>>,
        "cubex: fft and irfft transform Complex<f32> or Complex<f64>, and rfft f32 or f64: give a fn that loads one");
    using Stored =
        ResultOf<Store, Any<std::conditional_t<kind == Kind::to_real, F, Complex<F>>>, Any<Coordinates>, Extra...>;
};

template <Kind which, class T, int rank, int axis, class Load, class Store, class... Extra> struct Lines {
    static constexpr Kind kind = which;
    using F = typename Ends<kind, T, Load, Store, Extra...>::F;
    using C = Complex<F>;
    using Input = InTensor<"input", T, rank, in_place>;
    using Output = OutTensor<"output", typename Ends<kind, T, Load, Store, Extra...>::Stored, rank>;

    static constexpr Input input{};
    static constexpr Output output{};
    static constexpr In<"from", C> from{};
    static constexpr Out<"to", C> to{};
    // For Bluestein's algorithm, and otherwise empty. Points are multiplied by the first as they are read, and by the
    // conjugates of the second as they are written. Past their ends, points are zero or are dropped.
    static constexpr In<"first_factors", C> first_factors{};
    static constexpr In<"last_factors", C> last_factors{};
    static constexpr Scalar<"rows", u32> rows{};
    static constexpr Scalar<"per_row", u32> per_row{};
    static constexpr Scalar<"done", u32> done{};
    static constexpr Scalar<"radices", u32> radices{};  // less one, in four bits each, and the first lowest
    // Two numbers each, so that the arguments fit Vulkan's push constants.
    static constexpr Scalar<"length_and_width", u32> length_and_width{};
    static constexpr Scalar<"pitch_and_flags", u32> pitch_and_flags{};
    static constexpr Scalar<"tile_points", u32> tile_points{};  // of shared memory
    static constexpr Scalar<"scale", F> scale{};

    static constexpr auto length = length_and_width & 0xFFFF_c;
    static constexpr auto width = length_and_width >> 16_c;    // the lines that a cube takes
    static constexpr auto pitch = pitch_and_flags & 0xFFFF_c;  // from one to the next, in shared memory
    static constexpr auto lines_here = min(rows * per_row - first_line, width);
    template <Flag flag> static constexpr auto is = (pitch_and_flags & flag_if<flag>(lit<true>)) != 0_c;

    template <class Body> static constexpr auto make_kernel(Body, auto... options) {
        return strided(kernel(options...,
            [](Input, Output, In<"from", C>, Out<"to", C>, In<"first_factors", C>, In<"last_factors", C>,
                Scalar<"rows", u32>, Scalar<"per_row", u32>, Scalar<"done", u32>, Scalar<"radices", u32>,
                Scalar<"length_and_width", u32>, Scalar<"pitch_and_flags", u32>, Scalar<"tile_points", u32>,
                Scalar<"scale", F>, Extra...) {
                return Body{};
            }));
    }

    static constexpr auto real_count =
        select(lit<kind == Kind::to_real>, output.shape(lit<axis>), input.shape(lit<axis>));
    static constexpr auto is_paired = lit<kind != Kind::complex> && real_count % 2_c == 0_c;
    // Of a row's complex transform.
    static constexpr auto points = cast<u32>(select(is_paired, real_count / 2_c, real_count));

    // `locate` defines these for a line.
    static constexpr Let<"row", u32> row{};
    static constexpr Let<"column", u32> column{};
    static constexpr Let<"at", Coordinates> at{};

    static constexpr auto split = fn<"split">([](auto line, auto columns) {
        Let<"outer", u32> outer;
        auto divisor = select(is<Flag::rows_are_fastest>, rows, columns);
        auto inner = line - outer * divisor;
        auto both = select(is<Flag::rows_are_fastest>, tuple(inner, outer), tuple(outer, inner));
        return if_(columns == 1_c, tuple(line, cast<u32>(0_c)), block(outer = line / divisor, both));
    });
    static constexpr auto locate(auto line, auto columns, auto... statements) {
        auto extent = [](auto a) { return select(a == lit<axis>, 1_c, input.shape(a)); };
        return block(
            tuple(row, column) = split(line, columns),
            at = coordinates<(axis + 1 == rank ? std::max(axis, 1) : rank)>(cast<usize>(row), extent),
            statements...);
    }

    static constexpr auto start_in(auto x) {
        return offset_at<rank>(at, [=](auto a) { return select(a == lit<axis>, 0_c, x.stride(a)); });
    }
    static constexpr auto place(auto x, auto index) {
        return x.storage().unchecked(start_in(x) + index * x.stride(lit<axis>));
    }
    static constexpr auto start_in_scratch = select(is<Flag::rows_are_fastest>, row, row*(per_row* length));
    static constexpr auto step_in_scratch = select(is<Flag::rows_are_fastest>, rows, 1_c);
    static constexpr auto place_in(auto scratch, auto index) {
        return scratch.unchecked(start_in_scratch + index * step_in_scratch);
    }
    static constexpr auto position(auto index) {
        return select(line(0_c, 1_c, 2_c, 3_c, 4_c, 5_c, 6_c, 7_c) == lit<axis>, cast<usize>(index), at);
    }

    static constexpr auto loaded = fn<"loaded">([](auto index, auto offset) {
        Let<"x", T> x;
        return block(x = input.storage().unchecked(offset), call_leading(Load{}, x, position(index), Extra{}...));
    });
    static constexpr auto stored = fn<"stored">([](auto index, auto value) {
        return call_leading(Store{}, value, position(index), Extra{}...);
    });

    static constexpr auto root_for(auto k) { return root_of_unity<F>(k, 2_c * points); }
    // From the points k and `points - k` of the transform of pairs, twice those of the real transform; or from the
    // conjugates of the second, those of the first.
    static constexpr auto untangle = fn<"untangle">([](auto z, auto mirror, auto root) {
        Let<"even", C> even;
        Let<"odd", C> odd;
        return block(
            even = z + conj(mirror),
            odd = times_minus_i(z - conj(mirror)) * root,
            tuple(even + odd, conj(even - odd)));
    });

    // The index is below `points`, and `offset` is that of its first element. `root()` is `root_for(index)`, and
    // `paired` is `is_paired` as a constant.
    template <bool paired>
    static constexpr auto from_input = fn<"from_input">([](auto index, auto offset, [[maybe_unused]] auto root) {
        auto along = input.stride(lit<axis>);
        if constexpr (kind == Kind::complex) {
            return loaded(index, offset);
        } else if constexpr (kind == Kind::from_real && paired) {
            return complex(loaded(2_c * index, offset), loaded(2_c * index + 1_c, offset + along));
        } else if constexpr (kind == Kind::from_real) {
            return complex(loaded(index, offset), 0_c);
        } else {
            Let<"z", C> z;
            Let<"mirror", C> mirror;
            auto mirror_offset = 2_c * start_in(input) + points * along - offset;
            // The first point of a real signal's transform is real, and so is the middle one.
            auto conjugate = [=](auto x) { return complex(x.re, select(index == 0_c, 0_c, -x.im)); };
            if constexpr (paired) {
                return block(
                    z = loaded(index, offset),
                    mirror = loaded(points - index, mirror_offset),
                    untangle(conjugate(z), conjugate(mirror), root())[0_c]);
            } else {
                auto is_given = index <= points / 2_c;
                return block(
                    z = loaded(min(index, points - index), select(is_given, offset, mirror_offset)),
                    select(is_given, conjugate(z), z));
            }
        }
    });

    // Calls `use(get)`, where `get(j)` reads the row's point `first + j * step`, for j from 0 and in order. Past the
    // row's end it reads the last point, so that no branch need part the loads.
    template <bool may_be_odd = true> static constexpr auto with_source(auto first, auto step, auto use) {
        Let<"last", usize> last;
        Let<"gap", usize> gap;
        Var<"offset", usize> offset;
        auto walk = [=](auto start, auto along, auto count, auto read) {
            return block(
                last = start + (count - 1_c) * along,
                gap = step * along,
                var(offset = start + min(first, count - 1_c) * along),
                use(fn([=](auto j) {
                    // An offset that wraps around is harmless, unless it is also mirrored.
                    auto advance = offset = select(lit<kind == Kind::to_real>, offset + min(gap, last - offset),
                        min(offset + gap, last));
                    // Points share the two factors of their roots.
                    auto fourth = root_for(first + (j - j % 4_c) * step);
                    auto root = fn([=] { return if_(j % 4_c == 0_c, fourth, fourth * root_for(j % 4_c * step)); });
                    return block(if_(j != 0_c, advance), read(min(first + j * step, count - 1_c), offset, root));
                })));
        };
        auto of_input = [=]<bool paired> {
            constexpr int width = kind == Kind::from_real && paired ? 2 : 1;
            return walk(start_in(input), lit<width> * input.stride(lit<axis>), points, from_input<paired>);
        };
        auto of_scratch = walk(cast<usize>(start_in_scratch), cast<usize>(step_in_scratch), per_row * length,
            fn([](auto, auto place, auto) { return from.unchecked(place); }));
        if constexpr (kind == Kind::complex || !may_be_odd) {
            return if_(is<Flag::reads_input>, of_input.template operator()<kind != Kind::complex>(), of_scratch);
        } else {
            return if_(is<Flag::reads_input>,
                if_(is_paired, of_input.template operator()<true>(), of_input.template operator()<false>()),
                of_scratch);
        }
    }

    static constexpr auto is_scaled = scale != 1_c || is<Flag::conjugates_last>;
    static constexpr auto scaled = fn<"scaled">([](auto z) {
        return complex(z.re * scale, z.im * select(is<Flag::conjugates_last>, -scale, scale));
    });

    // Calls `use(put)`, where `put(j, z)` writes the row's point `first + j * step` if j is below `count`. The user's
    // fn runs either way, so that no branch parts its loads.
    static constexpr auto with_destination(auto first, auto step, auto count, auto use) {
        Let<"start", usize> start;
        Let<"gap", usize> gap;
        Let<"kept", u32> kept;
        Let<"y", element_t<Output>> y;
        auto of_scratch = block(
            start = cast<usize>(start_in_scratch + first * step_in_scratch),
            gap = cast<usize>(step * step_in_scratch),
            use(fn([=](auto j, auto z) { return if_(j < count, to.unchecked(start + j * gap) = z); })));
        auto along = output.stride(lit<axis>);
        auto doubled = cast<u32>(is_paired);
        auto write = [=](auto j, auto is_wanted, auto next, auto value) {
            return block(
                y = stored((min(first + j * step, points - 1_c) << doubled) + next, value),
                if_(j < kept && is_wanted, output.storage().unchecked(start + j * gap + next * along) = y));
        };
        auto put = fn([=](auto j, auto z) {
            if constexpr (kind == Kind::complex) {
                return write(j, lit<true>, cast<u32>(0_c), z);
            } else if constexpr (kind == Kind::to_real) {
                return block(write(j, lit<true>, cast<u32>(0_c), z.re), write(j, is_paired, doubled, z.im));
            } else {
                return block();
            }
        });
        auto of_output = block(
            start = start_in(output) + (first << doubled) * along,
            gap = (step << doubled) * along,
            kept = if_(last_factors.len() == 0_c, count, div_ceil(saturating_sub(points, first), step)),
            use(put));
        return if_(lit<kind != Kind::from_real> && is<Flag::writes_output>, of_output, of_scratch);
    }

    // How a real transform ends, for each k up to `points / 2`.
    static constexpr auto store_untangled = fn<"store_untangled">([](auto k, auto z, auto mirror) {
        Let<"low", C> low;
        Let<"high", C> high;
        auto half = 0.5_c * scale;
        auto both = block(
            tuple(low, high) = untangle(z, mirror, root_for(k)),
            place(output, k) = stored(k, low * half),
            if_(2_c * k != points, place(output, points - k) = stored(points - k, high * half)));
        return if_(is_paired, both, place(output, k) = stored(k, z * scale));
    });

    // Between passes, the kth result of a line is multiplied by the root of unity of `k * turn` in this period.
    static constexpr auto has_twiddles = per_row != done;
    static constexpr auto period = if_(done == 1_c, per_row, per_row / done) * length;
    static constexpr auto turn = if_(done == 1_c, column, if_(has_twiddles, column / done, 0_c));
    static constexpr auto destination_of(auto k) {
        return column + (turn * (length - 1_c) + k) * done;
    }

    // Calls `visit(line, index)` for each of `tasks`, which are so many indices of each of the tile's lines.
    // `split_task(task)` gives the two.
    static constexpr auto each_of(auto tasks, auto split_task, auto visit) {
        Let<"task", u32> task;
        Let<"line", u32> line;
        Let<"index", u32> index;
        return for_(task, range(cast<u32>(unit_pos), std::move(tasks), cast<u32>(cube_dim)),
            tuple(line, index) = split_task(task),
            visit(line, index));
    }
    // Across the lines, `divisor` is their number, and otherwise that of the indices.
    static constexpr auto line_and_index = fn<"line_and_index">([](auto task, auto divisor, auto reciprocal,
                                                                    auto is_across) {
        auto outer = quotient(task, reciprocal);
        auto inner = task - outer * divisor;
        return select(is_across, tuple(inner, outer), tuple(outer, inner));
    });
};

}  // namespace cubex::detail::blocks::fourier

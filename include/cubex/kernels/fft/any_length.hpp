// The kernel for a pass of any length: a loop over stages, whose radices it is told.
#pragma once
#include <cubex/kernels/fft/stages.hpp>

namespace cubex::detail::blocks::fourier {

template <class L> struct AnyLength {
    static constexpr int most = largest_radix;
    static constexpr int most_stages = 6;  // of any length that fits 256 KiB: 15,625 takes so many
    static constexpr bool may_be_first = true;
    static constexpr bool may_be_last = true;
    static constexpr bool takes_all = true;

    static constexpr Let<"stage", u32> stage{};
    static constexpr auto last_stage = (31_c - leading_zeros(L::radices | 1_c)) / 4_c;
    static constexpr auto is_first = stage == 0_c;
    static constexpr auto is_last = stage == last_stage;
    static constexpr auto pitch = L::pitch;

    // A stage's divisions would take as long as a butterfly, so a unit for each stage does them once for the cube. A
    // point's place in its line is the sum, over the stages, of a weight times its index divided by `outer`.
    static constexpr VarOf<"shapes", shared<Line<u32, 4>, most_stages>> shapes{};
    static constexpr VarOf<"shares", shared<Line<u32, 4>, most_stages>> shares{};
    static constexpr VarOf<"weights", shared<Line<u32, 2>, most_stages>> weights{};  // and the reciprocal of `outer`
    static constexpr Let<"shape", Line<u32, 4>> shape{};
    static constexpr auto radix = shape[0_c];
    static constexpr auto outer = shape[1_c];
    static constexpr auto inner = shape[2_c];

    static constexpr auto describe_stage(auto nth, auto count) {
        Let<"earlier", u32> earlier;
        Let<"later", u32> later;
        Let<"groups", u32> groups;
        Let<"divisor", u32> divisor;
        Var<"product", u32> product;
        auto radix_of = [](auto one) { return (L::radices >> 4_c * one & 15_c) + 1_c; };
        auto step_of = [](auto one, auto rest) { return rest | cast<u32>(one == 0_c); };
        auto span_before = select(nth == 0_c, 0_c, radix_of(nth - 1_c) * step_of(nth - 1_c, radix_of(nth) * later));
        auto is_across = select(nth == 0_c, L::template is<Flag::reads_across>, L::template is<Flag::writes_across>);
        // Lines that are taken at once. A unit goes on to others, to spread the cost of finding its butterfly.
        auto at_once = max(cast<u32>(cube_dim) * radix_of(nth) / L::length, 1_c);
        return block(
            var(product = 1_c),
            unroll(earlier, range(lit<most_stages - 1>), product *= select(earlier < nth, radix_of(earlier), 1_c)),
            later = L::length / (product * radix_of(nth)),
            groups = min(select(is_across, max(power_of_two_in(at_once), 8_c), at_once), count),
            divisor = select(is_across, groups, product * later),
            shapes.unchecked(nth) = line(radix_of(nth), product, later, groups),
            shares.unchecked(nth) = line(groups * product * later, divisor, reciprocal_of(divisor),
                cast<u32>(is_across)),
            weights.unchecked(nth) = line(step_of(nth, later) - span_before, reciprocal_of(product)));
    }

    // The tables are read for each butterfly, which is cheaper than the registers to keep them.
    static constexpr auto each_butterfly(auto visit) {
        Let<"share", Line<u32, 4>> share;
        auto split = [=](auto task) {
            return block(share = shares.unchecked(stage),
                L::line_and_index(task, share[1_c], share[2_c], share[3_c] != 0_c));
        };
        return L::each_of(shares.unchecked(stage)[0_c], split,
            [=](auto... at) { return block(shape = assume_uniform(shapes.unchecked(stage)), visit(at...)); });
    }
    static constexpr auto each_line(auto line, auto first, auto... statements) {
        Var<"next", u32> next;
        return block(var(next = first), while_(next < L::lines_here, line = next, next += shape[3_c], statements...));
    }

    template <int level = 1> static constexpr auto add_digits(auto index, auto start, auto i) {
        if constexpr (level == most_stages) {
            return block();
        } else {
            return if_(stage >= lit<level>,
                block(i = quotient(index, weights[lit<level>][1_c]), start += i * weights[lit<level>][0_c],
                    add_digits<level + 1>(index, start, i)));
        }
    }
    static constexpr auto find = fn<"find">([](auto index) {
        Var<"start", u32> start;
        Var<"i", u32> i;
        return block(
            var(start = index * weights[0_c][0_c], i = index),
            add_digits(index, start, i),
            tuple(start + i - i * (inner | cast<u32>(is_first)), i));
    });

    // Runs `make.operator()<radix>()`, which it finds by bisection.
    template <int low = 1, int high = most> static constexpr auto for_radix(auto make) {
        constexpr int middle = (low + high) / 2;
        if constexpr (low == high) {
            return make.template operator()<low>();
        } else {
            return if_(radix <= lit<middle>, for_radix<low, middle>(make), for_radix<middle + 1, high>(make));
        }
    }
};

template <class L> constexpr auto pass_of_any_length() {
    using S = AnyLength<L>;
    auto body = over_tiles<L>(L::tile_points,
        var(S::shapes, S::shares, S::weights),
        if_(unit_pos <= S::last_stage, S::describe_stage(cast<u32>(unit_pos), L::lines_here)),
        sync_cube,
        for_(S::stage, range(S::last_stage + 1_c), Stage<L, S>::run()));
    return L::make_kernel(body, cube<256>, resident < sizeof(typename L::F) == 4 ? 3 : 2 >);
}

}  // namespace cubex::detail::blocks::fourier

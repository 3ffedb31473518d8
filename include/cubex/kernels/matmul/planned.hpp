// Steps that choose among the tilings of a matmul, and cut its depth into parts where that is quicker.
#pragma once
#include <cubex/kernels/matmul/tiled.hpp>
#include <cubex/kernels/products/plan.hpp>
#include <cubex/kernels/products/repack.hpp>

namespace cubex::detail::blocks {

template <class P> struct MatmulModel {
    static constexpr Let<"form", u32> form{};  // the bit of Forms that the operands need
    static constexpr Let<"is_ragged", bool> is_ragged{};

    static constexpr auto find_form() {
        auto way = [](auto x, auto by_columns) {
            return select(has_aligned_rows(x, lit<P::across>), cast<u32>(0_c),
                select(has_aligned_rows(x, lit<P::down>), by_columns, 4_c));
        };
        return form = 1_c << min(way(P::a, 1_c) + way(P::b, 2_c), 4_c);
    }

    template <Tiling tiling> static constexpr auto takes() {
        constexpr Schedule how = tiling.how;
        constexpr bool stores_any = !how.hopper || how.has(Forms::ragged) || tiling.rows == TileRows::turned;
        constexpr int forms = static_cast<int>(how.forms) & static_cast<int>(Forms::aligned);
        return lit<how.has(Forms::general)> || ((form & lit<forms>) != 0_c && (lit<stores_any> || !is_ragged));
    }
    template <Tiling tiling> static constexpr auto tiles() {
        constexpr int cluster = std::max(tiling.how.cluster, 1);
        return P::batches() * div_ceil(P::rows(), lit<tiling.sides.rows * cluster>) * lit<cluster> *
               div_ceil(P::columns(), lit<tiling.sides.columns>);
    }
    template <Tiling tiling> static constexpr auto steps() { return div_ceil(P::depth(), lit<tiling.sides.depth>); }
    template <Tiling tiling> static constexpr auto most_parts() { return steps<tiling>() / 2_c; }

    static constexpr auto bytes() { return (P::a.len() + P::b.len()) * lit<sizeof(typename P::T)>; }
    static constexpr auto sum_bytes() { return P::output.len() * lit<sizeof(typename P::Sum)>; }
};

template <class P, int launch_time, Option... options> constexpr auto planned_matmul() {
    using Sum = typename P::Sum;
    using Model = MatmulModel<P>;
    constexpr auto kernels = planned_kernels<options...>([]<Tiling tiling>(auto suits) {
        return tiled_matmul<P, tiling, true>(suits);
    });
    constexpr auto join = strided(kernel(cube<256>, P::template taking<Parts, FinishedPartials<Sum>>([] {
        return add_up_parts<Sum>([](auto... all) { return P::leave(all...); });
    })));
    auto run = [=](auto choice, auto parts) {
        return with_partials<Sum>(parts, P::batches(), P::rows(), P::columns(), [=](auto partials) {
            return block(P::call(kernels, P::a, P::b, P::output, choice, parts, partials),
                if_(parts > 1_c, P::call(join, P::a, P::b, P::output, parts, partials)));
        });
    };
    return steps(P::taking([=] {
        constexpr int lanes = line_of<typename P::Result>;
        return block(Model::find_form(),
            Model::is_ragged = !(has_lines<lanes, P::across>(P::output) && is_aligned_to<16>(P::output)),
            with_plan<Model, launch_time, options...>(run));
    }));
}

}  // namespace cubex::detail::blocks

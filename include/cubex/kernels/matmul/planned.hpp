// Steps that choose among the tilings of a matmul, and cut its depth into parts where that is quicker.
#pragma once
#include <cubex/kernels/matmul/tiled.hpp>
#include <cubex/kernels/products/plan.hpp>
#include <cubex/kernels/products/repack.hpp>

namespace cubex::detail::blocks {

constexpr bool takes_any_output(Tiling tiling) {
    return tiling.how.has(Forms::ragged | Forms::general) || tiling.rows == TileRows::turned;
}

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
        constexpr int forms = static_cast<int>(how.forms) & static_cast<int>(Forms::aligned);
        return lit<how.has(Forms::general)> ||
               ((form & lit<forms>) != 0_c && (lit<takes_any_output(tiling)> || !is_ragged));
    }
    template <Tiling tiling> static constexpr auto tiles() {
        constexpr int cluster = std::max(tiling.how.cluster, 1);
        return P::batches() * div_ceil(P::rows(), lit<tiling.sides.rows * cluster>) * lit<cluster> *
               div_ceil(P::columns(), lit<tiling.sides.columns>);
    }
    template <Tiling tiling> static constexpr auto steps() { return div_ceil(P::depth(), lit<tiling.sides.depth>); }
    template <Tiling tiling> static constexpr auto most_parts() { return steps<tiling>() / 2_c; }

    static constexpr int element_bytes = sizeof(typename P::T);
    template <Tiling> static constexpr auto rows() { return P::rows(); }
    static constexpr auto columns() { return P::columns(); }
    static constexpr auto bytes() { return (P::a.len() + P::b.len()) * lit<element_bytes>; }
    static constexpr auto sum_bytes() { return P::output.len() * lit<sizeof(typename P::Sum)>; }
};

template <class P, Api api, Option... options> constexpr auto planned_matmul() {
    using Sum = typename P::Sum;
    using Model = MatmulModel<P>;
    constexpr auto kernels = planned_kernels<options...>([]<Tiling tiling>(auto suits) {
        auto takes_output = pick<takes_any_output(tiling)>(lit<true>, is_in_whole_lines(P::output));
        return tiled_matmul<P, tiling, true>(suits && takes_output);
    });
    constexpr auto join = strided(kernel(cube<256>, P::template taking<PartCount, FinishedPartials<Sum>>([] {
        return add_up_parts<Sum>([](auto... all) { return P::leave(all...); });
    })));
    auto run = [=](auto choice, auto parts) {
        return with_partials<Sum>(parts, P::batches(), P::rows(), P::columns(), [=](auto partials) {
            return block(P::call(kernels, P::a, P::b, P::output, choice, parts, partials),
                if_(parts > 1_c, P::call(join, P::a, P::b, P::output, parts, partials)));
        });
    };
    return steps(P::taking([=] {
        return block(Model::find_form(),
            Model::is_ragged = !is_in_whole_lines(P::output),
            with_plan<Model, api, options...>(run));
    }));
}

}  // namespace cubex::detail::blocks

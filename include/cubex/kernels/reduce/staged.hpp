// The reduction of short, packed rows, many of which a cube first copies to shared memory.
#pragma once
#include <cubex/kernels/common/staging.hpp>
#include <cubex/kernels/reduce/problem.hpp>

namespace cubex::detail::blocks {

template <class P> constexpr auto reduce_staged() {
    constexpr auto body = [] {
        using Cube = StagedTeams<typename P::T, decltype(P::count + 0_c)>;
        Let<"cube", usize> cube;
        Let<"span", usize> span;  // of a cube's rows
        Let<"top", usize> top;    // among those, of the first that the teams now take
        Let<"row", usize> row;
        Let<"column", usize> column;
        Var<"total", typename P::A> total;
        auto rows = cast<usize>(P::kept[0_c]);
        auto here = min(span, rows - cube * span);
        return when(P::has(P::staged),
            over_cubes(cube, div_ceil(rows, max(Cube::rows_in_cube, 1_c)),
                span = Cube::rows_in_cube,
                Cube::start = cube * span * P::count,
                Cube::length = here * P::count,
                var(Cube::tile),
                Cube::load(P::input.storage()),
                sync_cube,  // a team reads what other units copied
                for_(top, range(0_c, here, 1_c << Cube::gap),
                    row = top + Cube::team,
                    var(total = typename P::Identity{}),
                    for_(column, range(Cube::member, select(row < here, P::count, 0_c), 1_c << Cube::bits),
                        total = P::join(total, P::before(Cube::at(row * P::count + column), column))),
                    if_(Cube::bits != 0_c, total = team_reduce<Cube::units>(total, P::join, Cube::gap, Cube::bits)),
                    if_(Cube::member == 0_c && row < here, P::finish((cube * span + row) * P::spacing[0_c], total)))));
    };
    return kernel(cube<Staging<typename P::T>::units>, P::taking(body));
}

}  // namespace cubex::detail::blocks

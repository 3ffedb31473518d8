"""Writes kernel files of a chosen size, for timing the compiler."""

# The fewest stages that give 500 distinct nodes, and ten times as many as those. measure.py counts them.
USUAL_STAGES = 9
LARGE_STAGES = 97

HEADERS = """\
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>
using namespace cubex::lang;
"""
NO_KERNEL = HEADERS + "int main(int argc, char** argv) { return cubex::generate(argc, argv); }\n"

# One pass over a row, as a usual kernel has it: a fn, variables, a chain of values, a loop and branches. Each stage has
# literals of its own, so that few of its nodes are shared with another's.
STAGE = """\
let(var<f32>({n}.5_c), var(cast<u32>(row) + {n}_c), [=](auto total, auto count) {{
    const auto bend = fn([](auto v, auto w) {{
        return block(if_(v < -{n}.25_c, return_(w)), v * (erf(v / {n}.75_c) + w) / 2_c);
    }});
    return block(
        for_(range(unit_pos + {n}_c, x.shape(1_c), cube_dim), [=](auto c) {{
            return let(x(row, c + {n}_c) * scale,
                       [=](auto v) {{ return bend(v - {n}.125_c, total); }},
                       [=](auto v, auto bent) {{
                           return if_(bent > v + {n}_c && (count & {n}_c) != 0_c,
                                      block(total += exp(bent - {n}_c) * v, count = count * {n}_c + 1_c),
                                      total = max(total, sqrt(abs(v) + {n}_c)));
                       }});
        }}),
        y(row, unit_pos + {n}_c) = total / cast<f32>(count ^ {n}_c));
}})"""


# The same in the flat form, whose names serve every stage.
FLAT_NAMES = """\
Let<"row", usize> row; Let<"pass", u32> pass; Let<"c", usize> c; Let<"v", f32> v; Let<"bent", f32> bent;
Var<"total", f32> total; Var<"count", u32> count;
"""
FLAT_STAGE = """\
block(
    var(total = {n}.5_c, count = cast<u32>(row) + {n}_c),
    for_(c, range(unit_pos + {n}_c, x.shape(1_c), cube_dim),
        v = x(row, c + {n}_c) * scale,
        bent = fn([](auto u, auto w) {{
            return block(if_(u < -{n}.25_c, return_(w)), u * (erf(u / {n}.75_c) + w) / 2_c);
        }})(v - {n}.125_c, total),
        if_(bent > v + {n}_c && (count & {n}_c) != 0_c,
            block(total += exp(bent - {n}_c) * v, count = count * {n}_c + 1_c),
            total = max(total, sqrt(abs(v) + {n}_c)))),
    y(row, unit_pos + {n}_c) = total / cast<f32>(count ^ {n}_c))"""


def around(body: str) -> str:
    return f"""{HEADERS}
constexpr auto k = kernel(cube<64>, [](InTensor<"x", f32, 2> x, OutTensor<"y", f32, 2> y, Scalar<"scale", f32> scale) {{
    {body}
}});
int main(int argc, char** argv) {{ return cubex::generate(argc, argv, launcher("k", k)); }}
"""


def program(stages: int, flat: bool) -> str:
    """Stages in groups of four, each inside a loop and a branch of its own."""
    texts = [(FLAT_STAGE if flat else STAGE).format(n=n + 3) for n in range(stages)]
    loop = "for_(pass, range({}_c), {})" if flat else "for_(range({}_c), [=](auto pass) {{ return {}; }})"
    groups = ",\n".join(
        loop.format(first + 2, "if_(pass != row, block(" + ",\n".join(texts[first : first + 4]) + "))")
        for first in range(0, stages, 4)
    )
    if flat:
        return around(f"{FLAT_NAMES}return over_cubes(row, x.shape(0_c), {groups});")
    return around(f"return over_cubes(x.shape(0_c), [=](auto row) {{ return block({groups}); }});")

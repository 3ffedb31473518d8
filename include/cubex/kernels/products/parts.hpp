// A product with too few tiles to fill the device has its depth cut into parts (split-K). Each part's sums go to
// scratch memory, and a second launch adds them up in a fixed order.
#pragma once
#include <cubex/kernels/products/operands.hpp>

namespace cubex::detail::blocks {

// What steps tell the kernels that they have planned for.
using Choice = Scalar<"choice", u32>;  // the first of them that may run
using PartCount = Scalar<"parts", usize>;
// [matrix and part, row, column], in rows that are padded to whole lines of 4.
template <class Sum> using Partials = OutTensor<"partials", Sum, 3>;
template <class Sum> using FinishedPartials = InTensor<"partials", Sum, 3>;

// The part's share of so many steps.
constexpr auto steps_of_part(auto steps, auto part, auto parts) {
    auto each = div_ceil(steps, parts);
    return range(part * each, min(part * each + each, steps));
}

// Calls `use` with the partials of a product, which are empty if it has one part.
template <class Sum> constexpr auto with_partials(auto parts, auto matrices, auto rows, auto columns, auto use) {
    return let(
        select(parts == 1_c, 0_c, matrices * parts),
        div_ceil(columns, 4_c) * 4_c,
        [=](auto count, auto pitch) { return scratch<Sum>(count * rows * pitch); },
        [=](auto count, auto pitch, auto memory) {
            return let(as_tensor(memory, count, rows, pitch, rows * pitch, pitch, 1_c), use);
        });
}

// `lanes` neighbours in a row of the partials.
template <int lanes, class Sum> constexpr auto partial_line(auto piece, auto row, auto column) {
    constexpr FinishedPartials<Sum> partials;
    auto first = (piece * partials.shape(1_c) + row) * partials.shape(2_c);
    return as_lines<lanes>(partials.storage())[(first + column) / lit<lanes>];
}

// The body of the second kernel, for cubes of 256. A unit takes 4 columns, and where the parts are many 8 units share
// those. It joins `read(piece, row, column)` of each part, and runs `leave(total, lane, matrix, row, column)` for each
// of its columns, which may be past the last.
template <class Sum> constexpr auto join_partials(auto columns, auto identity, auto read, auto join, auto leave) {
    using Total = element_t<decltype(identity)>;
    constexpr FinishedPartials<Sum> partials;
    constexpr PartCount parts;
    constexpr int in_flight = 4;
    Let<"stretch", usize> stretch;
    Let<"matrix", usize> matrix;
    Let<"row", usize> row;
    Let<"part", usize> part;
    Let<"i", u32> i;
    Let<"whole", Total> whole;
    Var<"total", Total> total;
    VarOf<"shares", shared<Total, 256>> shares;
    auto sharers = select(parts > 8_c, 8_c, cast<usize>(1_c));
    auto width = select(parts > 8_c, 32_c, cast<usize>(256_c));
    auto across = div_ceil(columns, 4_c);
    auto place = stretch * width + unit_pos % width;
    auto column = (place - row * across) * 4_c;
    auto own = part + i * sharers;
    return over_cubes(stretch, div_ceil(partials.shape(1_c) * across, width), matrix, partials.shape(0_c) / parts,
        row = place / across,
        var(total = identity),
        for_(part, range(unit_pos / width, parts, lit<in_flight> * sharers),
            unroll(i, range(lit<in_flight>),
                total = join(total,
                    select(own < parts, read(matrix * parts + min(own, parts - 1_c), row, column), identity)))),
        if_(sharers > 1_c,
            block(var(shares),
                shares[unit_pos] = total,
                sync_cube,
                unroll(i, range(1_c, 8_c), total = join(total, shares[unit_pos % 32_c + i * 32_c])))),
        whole = total,
        if_(unit_pos < width && row < partials.shape(1_c),
            unroll(i, range(4_c), leave(whole, i, matrix, row, column + i))));
}

// The same for plain sums, with `leave(sum, matrix, row, column)`.
template <class Sum> constexpr auto add_up_parts(auto leave) {
    auto read = [](auto... at) { return partial_line<4, Sum>(at...); };
    auto leave_lane = [=](auto sums, auto lane, auto... at) { return leave(sums[lane], at...); };
    return join_partials<Sum>(FinishedPartials<Sum>{}.shape(2_c), empty<Line<Sum, 4>>(), read, plus, leave_lane);
}

}  // namespace cubex::detail::blocks

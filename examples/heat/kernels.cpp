// Heat spreads through a square plate, from a warm spot inside rings that insulate but for a gap each.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

using FirstRow = Scalar<"first_row", u32>;

// The cells of a ring take no part. The gaps lie left and right by turns.
constexpr auto conducts = fn([](auto row, auto column, auto size) {
    Let<"x", i32> x;  // from the plate's centre, in half cells
    Let<"y", i32> y;
    auto zone = cast<u32>(sqrt(cast<f32>(x * x + y * y)) * 32_c / cast<f32>(size));
    auto is_gap = abs(y) * 6_c < cast<i32>(size) && (x < 0_c) == (zone % 16_c < 8_c);
    return block(
        x = cast<i32>(2_c * column + 1_c) - cast<i32>(size),
        y = cast<i32>(2_c * row + 1_c) - cast<i32>(size),
        row < size && column < size && (zone % 8_c != 7_c || zone > 24_c || is_gap));
});

// For each cell, a bit for each neighbour that it shares heat with: above, below, left and right. Nothing crosses
// the plate's edge, past which a coordinate is huge.
constexpr auto connect = kernel([](FirstRow first_row, OutTensor<"links", u32, 2> links) {
    Let<"x", usize> x;
    Let<"y", usize> y;
    auto size = links.shape(1_c);
    auto row = y + first_row;
    auto bit = [=](auto value, auto down, auto across) { return select(conducts(down, across, size), value, 0_c); };
    return over(x, size, y, links.shape(0_c),
        links(y, x) = select(conducts(row, x, size),
            bit(1_c, row - 1_c, x) | bit(2_c, row + 1_c, x) | bit(4_c, row, x - 1_c) | bit(8_c, row, x + 1_c),
            0_c));
});

// One step of the five-point stencil, for a band of rows. Both grids have a halo row above and below it, which belongs
// to a neighbour. Each of the 2 x 2 cells in the middle of the plate gains 1/4.
constexpr auto spread = kernel([](InTensor<"links", u32, 2> links, FirstRow first_row,
                                   InTensor<"before", f32, 2> before, OutTensor<"after", f32, 2> after) {
    Let<"x", usize> x;
    Let<"y", usize> y;
    Let<"open", u32> open;
    Let<"here", f32> here;
    Let<"heat", f32> heat;
    auto size = links.shape(1_c);
    auto flow = [=](auto bit, auto there) { return select((open & bit) != 0_c, there - here, 0_c); };
    auto inflow = flow(1_c, before(y, x)) + flow(2_c, before(y + 2_c, x)) + flow(4_c, before(y + 1_c, x - 1_c)) +
                  flow(8_c, before(y + 1_c, x + 1_c));
    auto is_middle = [=](auto cell) { return cell + 1_c - size / 2_c < 2_c; };
    auto gain = select(is_middle(x) && is_middle(y + first_row), 0.25_c, 0_c);
    return over(x, size, y, links.shape(0_c),
        open = links(y, x),
        here = before(y + 1_c, x),
        heat = precise(here + 0.24_c * inflow + gain),
        // Subnormal numbers are slow on a CPU, and devices may differ on them.
        after(y + 1_c, x) = select(heat < 1e-20_c, 0_c, heat));
});

// From black through red and yellow to white, over five powers of ten. The rings are grey.
constexpr auto paint = kernel([](In<"links", u32> links, In<"heat", f32> heat, Out<"pixels", u32> pixels) {
    Let<"i", usize> i;
    Let<"warmth", f32> warmth;
    Let<"rgba", Line<f32, 4>> rgba;
    return over(i, pixels.len(),
        warmth = 3_c + 0.6_c * log10(max(heat[i] / 3_c, 1e-9_c)),
        rgba = clamp(line<f32>(warmth, warmth - 1_c, warmth - 2_c, 1_c), 0_c, 1_c),
        pixels[i] = select(links[i] == 0_c, 0xFF60'5850_c, bit_cast<u32>(cast<u8>(255_c * rgba))));
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        launcher("connect", connect),
        launcher("spread", spread),
        launcher("paint", paint));
}

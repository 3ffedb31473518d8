// Heat spreads through a square plate, from a warm spot inside rings that insulate but for a gap each.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

using FirstRow = Scalar<"first_row", u32>;

// The cells of a ring take no part. The gaps lie left and right by turns.
constexpr auto conducts = fn([](auto row, auto column, auto size) {
    auto offset = [=](auto cell) { return cast<i32>(2_c * cell + 1_c) - cast<i32>(size); };
    return let(offset(column), offset(row), [=](auto x, auto y) {
        auto zone = cast<u32>(sqrt(cast<f32>(x * x + y * y)) * 32_c / cast<f32>(size));
        auto is_gap = abs(y) * 6_c < cast<i32>(size) && (x < 0_c) == (zone % 16_c < 8_c);
        return row < size && column < size && (zone % 8_c != 7_c || zone > 24_c || is_gap);
    });
});

// For each cell, a bit for each neighbour that it shares heat with: above, below, left and right. Nothing crosses
// the plate's edge, past which a coordinate is huge.
constexpr auto connect = kernel([](FirstRow first_row, OutTensor<"links", u32, 2> links) {
    auto size = links.shape(1_c);
    return over(size, links.shape(0_c), [=](auto x, auto y) {
        auto row = y + first_row;
        auto bit = [=](auto value, auto down, auto across) { return select(conducts(down, across, size), value, 0_c); };
        return links(y, x) = select(
                   conducts(row, x, size),
                   bit(1_c, row - 1_c, x) | bit(2_c, row + 1_c, x) | bit(4_c, row, x - 1_c) | bit(8_c, row, x + 1_c),
                   0_c);
    });
});

// One step for a band of rows. Both grids have a further row above and below it, which belongs to a neighbour. Each of
// the 2 x 2 cells in the middle of the plate gains 1/4.
constexpr auto spread = kernel([](InTensor<"links", u32, 2> links, FirstRow first_row,
                                   InTensor<"before", f32, 2> before, OutTensor<"after", f32, 2> after) {
    auto size = links.shape(1_c);
    return over(size, links.shape(0_c), [=](auto x, auto y) {
        return let(links(y, x), before(y + 1_c, x), [=](auto open, auto here) {
            auto flow = [=](auto bit, auto there) { return select((open & bit) != 0_c, there - here, 0_c); };
            auto flows = flow(1_c, before(y, x)) + flow(2_c, before(y + 2_c, x)) + flow(4_c, before(y + 1_c, x - 1_c)) +
                         flow(8_c, before(y + 1_c, x + 1_c));
            auto is_middle = [=](auto cell) { return cell + 1_c - size / 2_c < 2_c; };
            auto gain = select(is_middle(x) && is_middle(y + first_row), 0.25_c, 0_c);
            // Subnormal numbers are slow on a CPU, and devices may differ on them.
            return let(precise(here + 0.24_c * flows + gain),
                [=](auto heat) { return after(y + 1_c, x) = select(heat < 1e-20_c, 0_c, heat); });
        });
    });
});

// From black through red and yellow to white, over five powers of ten. The rings are grey.
constexpr auto paint = kernel([](In<"links", u32> links, In<"heat", f32> heat, Out<"pixels", u32> pixels) {
    return over(pixels.len(), [=](auto i) {
        return let(3_c + 0.6_c * log10(max(heat[i] / 3_c, 1e-9_c)), [=](auto warmth) {
            auto levels = clamp(line<f32>(warmth, warmth - 1_c, warmth - 2_c, 1_c), 0_c, 1_c);
            return pixels[i] = select(links[i] == 0_c, 0xFF60'5850_c, bit_cast<u32>(cast<u8>(255_c * levels)));
        });
    });
});

int main(int argc, char** argv) {
    return cubex::generate(argc,
        argv,
        launcher("connect", connect),
        launcher("spread", spread),
        launcher("paint", paint));
}

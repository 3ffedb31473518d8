// One fn draws the picture, and its gradient finds the scene again.
#include <cubex/autodiff.hpp>
#include <cubex/generate.hpp>

#include "inverse_render/shade.hpp"

using namespace shading;
using cubex::autodiff::grad;

using Rgba = Line<u8, 4>;

// Runs `visit(row, column, x, y)` for each pixel of a square.
constexpr auto over_pixels(auto side, auto visit) {
    Let<"column", usize> column;
    Let<"row", usize> row;
    auto place = [=](auto nth) { return (2_c * cast<f32>(nth) + 1_c) / cast<f32>(side) - 1_c; };
    return over(column, side, row, side, visit(row, column, place(column), -place(row)));
}

constexpr auto draw = kernel([](Scalar<"scene", Scene> scene, Scalar<"blur", f32> blur,
                                 OutTensor<"picture", u32, 2> picture) {
    return over_pixels(picture.shape(0_c), [=](auto row, auto column, auto x, auto y) {
        Let<"level", Vector> level;
        return block(level = round(255_c * saturate(shade(scene, x, y, blur))),
            picture(row, column) = bit_cast<u32>(cast<u8>(line(level.x, level.y, level.z, 255_c))));
    });
});

// Each pixel's gradient of its squared error, which is a Scene too. The slopes are [pixel, member, lane].
constexpr auto find_slopes = kernel([](Scalar<"scene", Scene> scene, Scalar<"blur", f32> blur,
                                        InTensor<"picture", u32, 2> picture, OutTensor<"slopes", f32, 3> slopes) {
    return over_pixels(picture.shape(0_c), [=](auto row, auto column, auto x, auto y) {
        auto seen = cast<f32>(bit_cast<Rgba>(picture(row, column))) / 255_c;
        auto error = fn([=](auto guess) {
            Let<"apart", Vector> apart;
            return block(apart = saturate(shade(guess, x, y, blur)) - vec(seen[0_c], seen[1_c], seen[2_c]),
                dot(apart, apart));
        });
        Let<"slope", Scene> slope;
        Let<"lane", u32> lane;
        auto own = [=](auto nth) { return slopes(row * picture.shape(0_c) + column, nth, lane); };
        return block(slope = grad(error)(scene),
            unroll(lane, range(3_c),
                own(0_c) = slope[ball][lane], own(1_c) = slope[colour][lane],
                own(2_c) = slope[wall][lane], own(3_c) = slope[light][lane]));
    });
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        host_type<Scene, "Scene", "inverse_render/scene.hpp">,
        launcher("draw", draw),
        launcher("find_slopes", find_slopes));
}

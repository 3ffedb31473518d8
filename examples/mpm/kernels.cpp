// A step of the moving least squares material point method (MLS-MPM), for an elastic solid in a box.
#include <cubex/generate.hpp>

#include "mpm/material.hpp"

using namespace material;

using Vector = Vec3<f32>;
using Matrix = Mat3<f32>;

// The quadratic B-spline's weight for a node that is so many cells from a particle.
constexpr auto weight = fn([](auto offset) {
    Let<"w", Vector> w;
    auto d = abs(offset);
    return block(
        w = select(d < 0.5_c, 0.75_c - d * d, 0.5_c * (1.5_c - d) * (1.5_c - d)),
        w.x * w.y * w.z);
});

// The first of the 3 x 3 x 3 nodes that a particle reaches, from its position in cells.
constexpr auto first_node = fn([](auto cell) { return cast<i32>(floor(cell - 0.5_c)); });

// P2G: a particle deforms, and scatters its momentum (x, y, z) and its mass (w).
constexpr auto particles_to_grid = kernel([](In<"position", Vector> position, In<"velocity", Vector> velocity,
                                              In<"affine", Matrix> affine, Out<"deformation", Matrix> deformation,
                                              OutTensor<"grid", Vec4<f32>, 3> grid) {
    Let<"p", usize> p;
    Let<"gradient", Matrix> gradient;  // of the velocity, with the stress's impulse
    Let<"cell", Vector> cell;
    Let<"i", i32> i;
    Let<"j", i32> j;
    Let<"k", i32> k;
    Let<"node", Vec3<i32>> node;
    Let<"offset", Vector> offset;
    Let<"v", Vector> v;
    return over(p, position.len(),
        deformation[p] = (identity<Matrix>() + lit<time_step> * affine[p]) * deformation[p],
        gradient = affine[p] - lit<4 * time_step / (spacing * spacing)> * stress(deformation[p]),
        cell = position[p] / lit<spacing>,
        for_(i, range(3_c), j, range(3_c), k, range(3_c),
            node = first_node(cell) + vec(i, j, k),
            offset = cast<f32>(node) - cell,
            v = velocity[p] + gradient * offset * lit<spacing>,
            atomic_add(grid(node.x, node.y, node.z), weight(offset) * lit<volume> * vec(v, 1_c))));
});

// Momentum becomes velocity, which gravity pulls and the walls stop.
constexpr auto update_grid = kernel([](OutTensor<"grid", Vec4<f32>, 3> grid) {
    Let<"x", usize> x;
    Let<"y", usize> y;
    Let<"z", usize> z;
    Let<"mass", f32> mass;
    Var<"v", Vector> v;
    auto node = vec(x, y, z);
    return over(z, grid.shape(2_c), y, grid.shape(1_c), x, grid.shape(0_c),
        mass = grid(x, y, z).w,
        if_(mass == 0_c, return_),
        var(v = swizzle<"xyz">(grid(x, y, z)) / mass),
        v.y -= lit<time_step * gravity>,
        v = select((node < 3_c && v < 0_c) || (node > lit<nodes - 3> && v > 0_c), 0_c, v),
        grid(x, y, z) = vec(v, mass));
});

// G2P: a particle gathers its velocity and that velocity's gradient, and moves.
constexpr auto grid_to_particles = kernel([](InTensor<"grid", Vec4<f32>, 3> grid, Out<"position", Vector> position,
                                              Out<"velocity", Vector> velocity, Out<"affine", Matrix> affine) {
    Let<"p", usize> p;
    Let<"cell", Vector> cell;
    Let<"i", i32> i;
    Let<"j", i32> j;
    Let<"k", i32> k;
    Let<"node", Vec3<i32>> node;
    Let<"offset", Vector> offset;
    Let<"share", Vector> share;
    Var<"v", Vector> v;
    Var<"gradient", Matrix> gradient;
    return over(p, position.len(),
        var(v = 0_c, gradient = empty<Matrix>()),
        cell = position[p] / lit<spacing>,
        for_(i, range(3_c), j, range(3_c), k, range(3_c),
            node = first_node(cell) + vec(i, j, k),
            offset = cast<f32>(node) - cell,
            share = weight(offset) * swizzle<"xyz">(grid(node.x, node.y, node.z)),
            v += share,
            gradient += outer(share, offset) * lit<4 / spacing>),
        velocity[p] = v,
        affine[p] = gradient,
        position[p] += lit<time_step> * v);
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        launcher("particles_to_grid", particles_to_grid),
        launcher("update_grid", update_grid),
        launcher("grid_to_particles", grid_to_particles));
}

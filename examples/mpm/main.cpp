// Takes a few steps on the device and in plain C++, and compares the particles.
#include <algorithm>
#include <array>
#include <cmath>
#include <cubex/evaluate.hpp>
#include <iostream>
#include <map>
#include <random>
#include <vector>

#include "mpm.cubex.hpp"
#include "mpm/material.hpp"

namespace {

using namespace material;
using Vector = Vec3<float>;
using Matrix = Mat3<float>;
using Node = std::array<int, 3>;

struct Particles {
    std::vector<Vector> position;
    std::vector<Vector> velocity;
    std::vector<Matrix> affine;
    std::vector<Matrix> deformation;
};

// A squeezed block that falls on the floor.
Particles falling_block(std::size_t count) {
    std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): every run is to be the same
    std::uniform_real_distribution<float> place(0.15F, 0.4F);
    Particles particles{.position = {},
        .velocity = std::vector(count, Vector{0.5F, -1, 0}),
        .affine = std::vector(count, Matrix{{{0, 2, 0}, {-2, 0, 1}, {0, 0, 3}}}),
        .deformation = std::vector(count, Matrix{{{1, 0.1F, 0}, {0, 0.9F, 0}, {0, 0, 1}}})};
    for (std::size_t p = 0; p < count; ++p) particles.position.push_back({place(random), place(random), place(random)});
    return particles;
}

// Calls `visit(node, offset, weight)` for the 27 nodes around a position. The offset is in cells.
void for_each_node(Vector position, auto visit) {
    for (int corner = 0; corner < 27; ++corner) {
        Node node{corner / 9, corner / 3 % 3, corner % 3};
        Vector offset{};
        float weight = 1;
        for (int a = 0; a < 3; ++a) {
            node[a] += static_cast<int>(position[a] / spacing - 0.5F);
            offset[a] = static_cast<float>(node[a]) - position[a] / spacing;
            const float d = std::abs(offset[a]);
            weight *= d < 0.5F ? 0.75F - d * d : 0.5F * (1.5F - d) * (1.5F - d);
        }
        visit(node, offset, weight);
    }
}

void reference_step(Particles& particles) {
    std::map<Node, Vec4<float>> grid;
    // Particles to grid.
    for (std::size_t p = 0; p < particles.position.size(); ++p) {
        const Matrix c = particles.affine[p];
        const Matrix old = particles.deformation[p];
        Matrix& f = particles.deformation[p];
        for (int a = 0; a < 3; ++a) {
            for (int b = 0; b < 3; ++b) {
                for (int k = 0; k < 3; ++k) f[a][b] += time_step * c[a][k] * old[k][b];
            }
        }
        const Matrix tau = cubex::evaluate(stress, f);
        for_each_node(particles.position[p], [&](Node node, Vector offset, float weight) {
            for (int a = 0; a < 3; ++a) {
                float v = particles.velocity[p][a];
                for (int b = 0; b < 3; ++b) v += (c[a][b] * spacing - 4 * time_step / spacing * tau[a][b]) * offset[b];
                grid[node][a] += weight * volume * v;
            }
            grid[node].w += weight * volume;
        });
    }
    // The grid's update.
    for (auto& [node, v] : grid) {
        for (int a = 0; a < 3 && v.w > 0; ++a) {
            v[a] = v[a] / v.w - (a == 1 ? time_step * gravity : 0);
            if (v[a] < 0 ? node[a] < 3 : node[a] > nodes - 3) v[a] = 0;
        }
    }
    // Grid to particles.
    for (std::size_t p = 0; p < particles.position.size(); ++p) {
        Vector& v = particles.velocity[p] = {};
        Matrix& c = particles.affine[p] = {};
        for_each_node(particles.position[p], [&](Node node, Vector offset, float weight) {
            for (int a = 0; a < 3; ++a) {
                v[a] += weight * grid[node][a];
                for (int b = 0; b < 3; ++b) c[a][b] += 4 / spacing * weight * grid[node][a] * offset[b];
            }
        });
        for (int a = 0; a < 3; ++a) particles.position[p][a] += time_step * v[a];
    }
}

bool is_close(Vector a, Vector b) { return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z) < 1e-4F; }

}  // namespace

int main() {
    Particles expected = falling_block(200);
    const cubex::Device device = cubex::Device::best();
    const cubex::Stream& stream = device.stream();
    auto position = device.upload(expected.position);
    auto velocity = device.upload(expected.velocity);
    auto affine = device.upload(expected.affine);
    auto deformation = device.upload(expected.deformation);
    auto storage = device.allocate<Vec4<float>>(std::size_t{nodes} * nodes * nodes);
    const auto grid = cubex::tensor(storage, {nodes, nodes, nodes});

    for (int n = 0; n < 4; ++n) {
        stream.fill(storage, {});
        mpm::particles_to_grid(stream, position, velocity, affine, deformation, grid);
        mpm::update_grid(stream, grid);
        mpm::grid_to_particles(stream, grid, position, velocity, affine);
        reference_step(expected);
    }

    const bool agree = std::ranges::equal(position.download(), expected.position, is_close) &&
                       std::ranges::equal(velocity.download(), expected.velocity, is_close);
    std::cout << (agree ? "the particles agree\n" : "the particles differ\n");  // prints the particles agree
}

// For random fns, grad agrees with jvp and with finite differences.
#include <cmath>
#include <random>

#include "gradient_programs.cubex.hpp"
#include "support/sequences.hpp"

namespace {

using Numbers = std::array<double, 8>;

Scene scene_of(const Numbers& n) { return {n[0], {n[1], n[2], n[3]}, {{{n[4], n[5]}, {n[6], n[7]}}}}; }

template <class Probe> void check_slopes(const Probe& probe, unsigned key) {
    if (!test::device().properties().features.f64) SKIP("this device has no f64");
    constexpr double step = 1e-6;
    constexpr std::size_t count = 24;
    std::mt19937 random(key);
    const auto any = [&] { return static_cast<double>(random()) / 0x1p31 - 1; };
    std::vector<Scene> points;
    std::vector<Scene> directions;
    for (std::size_t i = 0; i < count; ++i) {
        Numbers at{};
        Numbers along{};
        std::ranges::generate(at, any);
        std::ranges::generate(along, any);
        for (const double shift : {0.0, -step, step}) {
            Numbers moved{};
            std::ranges::transform(at, along, moved.begin(), [&](double x, double dx) { return x + shift * dx; });
            points.push_back(scene_of(moved));
            directions.push_back(scene_of(along));
        }
    }
    auto results = test::filled<cubex::linear::Vec3<double>>(points.size());
    probe(test::stream(), test::upload(points), test::upload(directions), key, results);
    const auto found = results.download();
    for (std::size_t i = 0; i < found.size(); i += 3) {
        const auto [value, forward, reverse] = found[i];
        const double difference = (found[i + 2].x - found[i + 1].x) / (2 * step);
        CAPTURE(key, i, value, forward, reverse, difference);
        CHECK(std::abs(reverse - forward) <= 1e-11 * (1 + std::abs(forward)));
        CHECK(std::abs(difference - forward) <= 1e-6 * (1 + std::abs(forward)));
    }
}

}  // namespace

TEST_CASE("grad of a random fn agrees with jvp and with finite differences") {
    for (unsigned key = 0; key < fixed_programs; ++key) check_slopes(gradient_programs::first_order, key);
}

TEST_CASE("so does the gradient of a gradient") {
    for (unsigned key = 0; key < 2; ++key) check_slopes(gradient_programs::second_order, key);
}

TEST_CASE("so does the gradient of sums over a loop") {
    for (unsigned key = 0; key < 4; ++key) check_slopes(gradient_programs::lighting, key);
}

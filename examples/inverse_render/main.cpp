// Draws a scene, forgets it, and finds it again from the picture by gradient descent (inverse rendering).
#include <bit>
#include <cubex/ops.hpp>
#include <iomanip>
#include <random>

#include "inverse_render.cubex.hpp"
#include "options.hpp"
#include "picture.hpp"

namespace {

constexpr const char* usage = R"(usage: inverse_render [OPTIONS]

  --output FILE   the given picture, the first guess and the last, side by side (default: recovered.png)
  --size N        of a picture, in pixels (default: 192)
  --steps N       (default: 600)
  --seed N        of the scene (default: 1))";

constexpr std::size_t count = sizeof(Scene) / sizeof(float);
using Numbers = std::array<float, count>;
constexpr float sharp = 0.02F;

Scene random_scene(unsigned seed) {
    std::mt19937 random(seed);
    const auto within = [&](float low, float high) {
        return low + (high - low) * static_cast<float>(random()) * 0x1p-32F;
    };
    return {{within(-0.3F, 0.3F), within(-0.3F, 0.3F), within(0.35F, 0.55F)},
        {within(0.6F, 0.8F), within(0.1F, 0.5F), within(0.1F, 0.3F)},
        {within(0.3F, 0.5F), within(0.6F, 0.9F), within(0.7F, 0.9F)},
        {within(-0.6F, 0.6F), within(0.2F, 0.6F), within(0.5F, 0.7F)}};
}

Scene recover(const cubex::Stream& stream, const cubex::Tensor<const unsigned, 2>& picture, Scene start,
    unsigned steps) {
    const std::size_t pixels = picture.shape()[0] * picture.shape()[1];
    cubex::Buffer<float> slopes = stream.allocate<float>(pixels * count);
    cubex::Buffer<float> guess = stream.upload(std::bit_cast<Numbers>(start));
    cubex::Buffer<float> gradient = stream.allocate<float>(count);
    cubex::Buffer<float> means = stream.upload(Numbers{});
    cubex::Buffer<float> squares = stream.upload(Numbers{});
    const std::array<cubex::ops::Parameter, 1> parameters{{{guess, gradient, means, squares}}};
    const auto current = [&] {
        Numbers numbers{};
        stream.read(guess, numbers);
        return std::bit_cast<Scene>(numbers);
    };
    Progress progress(steps);
    for (unsigned step = 1; step <= steps; ++step) {
        // Soft edges reach further, so they come first.
        const float left = 1 - static_cast<float>(step) / static_cast<float>(steps);
        inverse_render::find_slopes(stream, current(), sharp + 0.4F * std::max(left - 0.6F, 0.0F), picture,
            cubex::tensor(slopes, {pixels, 4, 3}));
        cubex::ops::mean(stream, cubex::tensor(slopes, {pixels, count}), 0, gradient);
        cubex::ops::adamw(stream, parameters, step, {.rate = 0.02 * left, .betas = {0.9, 0.99}, .decay = 0});
        progress.show(step);
    }
    return current();
}

}  // namespace

int main(int argc, char** argv) try {
    const Options options(argc, argv,
        {{"--output", "recovered.png"}, {"--size", "192"}, {"--steps", "600"}, {"--seed", "1"}}, 0, usage);
    const auto size = options.number<std::size_t>("--size", 16, 4096);
    const auto steps = options.number<unsigned>("--steps", 1, 1'000'000);
    const Scene truth = random_scene(options.number<unsigned>("--seed", 0, ~0U));
    const Scene start{{0, 0, 0.4F}, {0.5F, 0.4F, 0.3F}, {0.6F, 0.6F, 0.6F}, {0, 0.2F, 0.7F}};

    const cubex::Device device = cubex::Device::best();
    cubex::Buffer<unsigned> all = device.allocate<unsigned>(3 * size * size);
    const auto draw = [&](const Scene& scene, std::size_t nth) {
        const auto picture = cubex::tensor(all.view(nth * size, all.size() - nth * size), {size, size}, {3 * size, 1});
        inverse_render::draw(device.stream(), scene, sharp, picture);
        return picture;
    };
    const Scene found = recover(device.stream(), draw(truth, 0), start, steps);
    draw(start, 1);
    draw(found, 2);
    write_png(options.text("--output"), all.download(), 3 * size);

    const std::array names{"x", "y", "radius", "ball red", "ball green", "ball blue", "wall red", "wall green",
        "wall blue", "light x", "light y", "light z"};
    std::cout << "               true   found\n"
              << std::fixed << std::setprecision(4);
    for (std::size_t i = 0; i < count; ++i) {
        std::cout << std::left << std::setw(11) << names.at(i) << std::right
                  << std::setw(8) << std::bit_cast<Numbers>(truth)[i]
                  << std::setw(8) << std::bit_cast<Numbers>(found)[i] << '\n';
    }
    std::cout << "drew " << options.text("--output") << " on " << device.name() << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

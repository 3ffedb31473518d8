// Draws spheres by tracing paths of light. Every device follows the same paths, but for rounding.
#include "options.hpp"
#include "path_tracer.cubex.hpp"
#include "picture.hpp"

namespace {

constexpr const char* usage = R"(usage: path_tracer [OPTIONS]

  --output FILE   (default: spheres.png)
  --width N       in pixels (default: 960)
  --height N      (default: 540)
  --samples N     paths for each pixel (default: 256))";

std::vector<Sphere> scene() {
    std::vector<Sphere> spheres{{{0, -200, 0}, {0.6F, 0.6F, 0.6F}, 200, 0, 0},
        {{-2.1F, 1, 1}, {0.8F, 0.15F, 0.1F}, 1, 0.05F, 0},
        {{0, 1, 1.5F}, {0.9F, 0.9F, 0.9F}, 1, 1, 0},
        {{2.1F, 1, 1}, {0.9F, 0.65F, 0.2F}, 1, 0.6F, 0},
        {{-9, 12, -7}, {1, 0.9F, 0.75F}, 5, 0, 5}};
    for (int i = 0; i < 5; ++i) {
        const float share = static_cast<float>(i) / 4;
        spheres.push_back(
            {{3 * share - 1.5F, 0.25F, -1}, {0.1F, 0.2F + 0.6F * share, 0.8F - 0.6F * share}, 0.25F, 0.1F, 0});
    }
    return spheres;
}

}  // namespace

int main(int argc, char** argv) try {
    const Options options(argc,
        argv,
        {{"--output", "spheres.png"}, {"--width", "960"}, {"--height", "540"}, {"--samples", "256"}},
        0,
        usage);
    const auto width = options.number<std::size_t>("--width", 1, 16384);
    const auto height = options.number<std::size_t>("--height", 1, 16384);
    const auto samples = options.number<unsigned>("--samples", 1, 1'000'000);

    const cubex::Device device = cubex::Device::best();
    const cubex::Stream& stream = device.stream();
    const cubex::Buffer<Sphere> spheres = device.upload(scene());
    cubex::Buffer<float> sums = device.allocate<float>(height * width * 4);
    stream.fill(sums, 0);
    Progress progress(samples);
    for (unsigned sample = 0; sample < samples; ++sample) {
        path_tracer::trace(stream, spheres, sample, cubex::tensor(sums, {height, width * 4}));
        stream.synchronize();
        progress.show(sample + 1);
    }

    cubex::Buffer<unsigned> pixels = device.allocate<unsigned>(height * width);
    path_tracer::resolve(stream, sums, samples, pixels);
    write_png(options.text("--output"), pixels.download(), width);
    std::cout << "drew " << options.text("--output") << " on " << device.name() << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

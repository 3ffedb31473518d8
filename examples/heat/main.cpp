// A stencil in one process.
#include "heat/band.hpp"
#include "heat/job.hpp"

int main(int argc, char** argv) try {
    const Job job(argc, argv);
    const cubex::Device device = cubex::Device::best();
    const cubex::Stream& stream = device.stream();
    Band plate(stream, job.size, 0, job.size);

    // An even number, so that the two grids end in the places where they began.
    constexpr std::size_t batch = 100;
    const cubex::Graph graph = device.record([&](const cubex::Stream& recording) {
        for (std::size_t i = 0; i < batch; ++i) plate.step(recording);
    });
    Progress progress(job.steps);
    for (std::size_t done = batch; done <= job.steps; done += batch) {
        stream.replay(graph);
        stream.synchronize();
        progress.show(done);
    }
    for (std::size_t i = 0; i < job.steps % batch; ++i) plate.step(stream);
    progress.show(job.steps);
    job.finish(plate.cells().download(), plate.pixels(stream));
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

// The command line and the results, which are the same for one process and for many.
#pragma once
#include <numeric>

#include "options.hpp"
#include "picture.hpp"

class Job {
    Options options_;

public:
    Job(int argc, char** argv)
        : options_(argc, argv, {{"--output", "heat.png"}, {"--size", "512"}, {"--steps", "50000"}}, 0, usage) {}

    /// Takes the whole plate.
    void finish(const std::vector<float>& cells, const std::vector<unsigned>& pixels) const {
        write_png(options_.text("--output"), pixels, size);
        const std::string_view bytes(reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof(float));
        std::cout << "the plate holds " << std::accumulate(cells.begin(), cells.end(), 0.0) << " of the " << steps
                  << " put in; its checksum is " << std::hex << std::hash<std::string_view>{}(bytes) << '\n';
    }

    const std::size_t size = options_.number<std::size_t>("--size", 16, 16384);
    const std::size_t steps = options_.number<std::size_t>("--steps", 1, 1'000'000'000);

private:
    static constexpr const char* usage = R"(usage: heat [OPTIONS], or mpiexec -n RANKS heat_mpi [OPTIONS]

  --output FILE   (default: heat.png)
  --size N        cells along each side (default: 512)
  --steps N       (default: 50000))";
};

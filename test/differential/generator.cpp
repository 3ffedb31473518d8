// A generator whose kernels are the first CUBEX_RANDOM_PROGRAMS random programs, behind the launcher `run`.
#include <cstdio>

#include "driver/compile.hpp"
#include "driver/outputs.hpp"
#include "driver/variants.hpp"
#include "maker.hpp"

using namespace cubex::detail::gen;

int main(int argc, char** argv) try {
    const Options options = parse_options({argv + 1, argv + argc});
    KernelSet set{options.name, {}, {}};
    // One overload takes a CubeDim, and the other does not.
    for (const bool fixed : {false, true}) {
        std::vector<Kernel> kernels;
        for (cubex::u32 seed = 0; seed < CUBEX_RANDOM_PROGRAMS; ++seed) {
            if (differential::shape_of(seed).fixed_dim == fixed) kernels.push_back(differential::random_kernel(seed));
        }
        set.launchers.push_back(make_launcher("run", std::move(kernels), options));
    }
    compile_images(set, options);
    write_outputs(set, {}, options);
} catch (const std::exception& error) {
    std::fprintf(stderr, "cubex: %s\n", error.what());
    return 1;
}

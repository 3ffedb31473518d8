// The library's matmul on the CPU, beside OpenBLAS with as many threads.
#include <dlfcn.h>

#include <cstdlib>
#include <cubex/interop/host.hpp>
#include <cubex/ops.hpp>

#include "support/race.hpp"

namespace {

using Sgemm = void(int order, int turns_a, int turns_b, int rows, int columns, int depth, float alpha, const float* a,
                   int a_stride, const float* b, int b_stride, float beta, float* c, int c_stride);

template <int side> void beside_openblas(benchmark::State& state, const cubex::Device& device) {
    constexpr int by_rows = 101;
    constexpr int as_it_lies = 111;
    constexpr std::size_t count = std::size_t{side} * side;
    // Its own guess, or the environment's, may be a processor without AVX-512.
    if (device.properties().architecture == "avx512") setenv("OPENBLAS_CORETYPE", "SkylakeX", 1);
    void* const library = dlopen("libopenblas.so.0", RTLD_NOW);
    if (library == nullptr) return state.SkipWithMessage("OpenBLAS is not installed");
    auto* const sgemm = reinterpret_cast<Sgemm*>(dlsym(library, "cblas_sgemm"));
    reinterpret_cast<void (*)(int)>(dlsym(library, "openblas_set_num_threads"))(
        static_cast<int>(device.properties().cores));

    const cubex::Buffer<float> a = device.upload(bench::random_floats(count, -1, 1));
    const cubex::Buffer<float> b = device.upload(bench::random_floats(count, -2, 1));
    cubex::Buffer<float> c = device.allocate<float>(count);
    const auto ours = [&] {
        cubex::ops::matmul(device.stream(), tensor(a, {side, side}), tensor(b, {side, side}), tensor(c, {side, side}));
    };
    const auto theirs = [&] {
        sgemm(by_rows,
              as_it_lies,
              as_it_lies,
              side,
              side,
              side,
              1,
              cubex::host_pointer(a),
              side,
              cubex::host_pointer(b),
              side,
              0,
              cubex::host_pointer(c),
              side);
    };
    ours();
    const std::vector<float> found = c.download();
    theirs();
    if (bench::check(
            state,
            count,
            1e-3,
            [&](std::size_t i) { return found[i]; },
            [&](std::size_t i) { return cubex::host_pointer(c)[i]; }))
        bench::race(state,
                    2e-9 * count * side,
                    "GFLOP/s",
                    bench::on(device, ours),
                    {{theirs, [] {}}},
                    {.batch_seconds = 0.1, .warm_up_seconds = 0.1, .pause_seconds = 0.15});
}

const bench::Registered all[] = {{"cpu/matmul/openblas/512", bench::is_cpu, beside_openblas<512>},
                                 {"cpu/matmul/openblas/1000", bench::is_cpu, beside_openblas<1000>},
                                 {"cpu/matmul/openblas/1024", bench::is_cpu, beside_openblas<1024>},
                                 {"cpu/matmul/openblas/2048", bench::is_cpu, beside_openblas<2048>}};

}  // namespace

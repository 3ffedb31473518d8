// cubex-ops beside its peers on CUDA, and on any other GPU back end beside itself on CUDA. Then a sweep of sizes.
#include <algorithm>
#include <cubex/interop/cuda.hpp>

#include "ops/cub_peers.hpp"
#include "ops/jobs.hpp"
#include "ops/torch_peer.hpp"

namespace {

using namespace bench;
using cubex::bf16, cubex::Device, cubex::f32;

struct Peer {
    const char* name;
    std::function<std::optional<Contender>(const Device&, const Job&)> make;
};

// Of as many bytes as the job reads and writes together, and on the job's own memory where that has the room.
// Vulkan's own copy is far slower than CUDA's, so that is the peer of both.
const Peer copy{"a device copy", [](const Device& own, const Job& job) {
                    const Device device = Device::open("cuda");
                    const std::size_t bytes = job.bytes / 2;
                    if (is_first_cuda_gpu(own) && job.input.size() == bytes)
                        return on(device, [=] { device.stream().copy(job.input, job.output); });
                    const auto both = std::make_shared<cubex::Buffer<cubex::u32>>(
                        device.allocate<cubex::u32>(bytes / 256 * 128 + 128));
                    cubex::ops::random_bits(device.stream(), *both, {});
                    const std::size_t half = both->size() / 2;
                    return on(device, [=] { device.stream().copy(both->view(0, half), both->view(half, half)); });
                }};

Peer cub(void (*call)(const void*, void*, int)) {
    return {"CUB", [=](const Device& device, const Job& job) {
                const void* input = cubex::cuda_pointer(device.stream(), job.input);
                void* output = cubex::cuda_pointer(device.stream(), job.output);
                const int count = static_cast<int>(job.input.size() / 4);
                return Contender{[=] { call(input, output, count); }, peer::cub_wait};
            }};
}

Peer torch(const char* name, const std::string& operation, Shape shape) {
    return {name, [=](const Device&, const Job&) {
                return peer::torch(operation + ' ' + std::to_string(shape.rows) + ' ' + std::to_string(shape.columns));
            }};
}

void compare(benchmark::State& state, const Device& device, const Maker& make, const Peer& peer, Effort effort) {
    const Job job = make(device);
    job.run();
    if (!job.is_right(state)) return;
    const std::optional<Contender> other = peer.make(device, job);
    if (!other) return state.SkipWithMessage(std::string("there is no ") + peer.name);
    state.SetLabel(peer.name);
    race(state, 1e-9 * static_cast<double>(job.bytes), "GB/s", on(device, job.run), {*other}, effort);
}

// The peers are CUDA's, so beside Vulkan one works on the same job made there.
void headline(const std::string& name, const Maker& make, const Peer& peer) {
    const Peer on_cuda{peer.name, [=](const Device&, const Job&) {
                           const Device cuda = Device::open("cuda");
                           const Job job = make(cuda);
                           std::optional<Contender> other = peer.make(cuda, job);
                           if (other) other->queue = [kept = job.run, queue = other->queue] { queue(); };
                           return other;
                       }};
    const Registered added("ops/" + name, is_first_cuda_card, [=](benchmark::State& state, const Device& device) {
        compare(state, device, make, is_first_cuda_gpu(device) ? peer : on_cuda, {});
    });
}

void sweep(const std::string& name, const Maker& make) {
    const Registered added(
        "sweep/" + name,
        is_first_cuda_card,
        [=](benchmark::State& state, const Device& device) {
            compare(state, device, make, copy, {.batch_seconds = 0.004, .warm_up_seconds = 0.04});
        },
        5);
}

constexpr std::pair<Norm, const char*> norms[] = {
    {Norm::softmax, "softmax"}, {Norm::layernorm, "layernorm"}, {Norm::rmsnorm, "rmsnorm"}};

template <class T> void norm_headlines(const std::string& type) {
    for (const auto& [kind, name] : norms) {
        const std::string stem = name + ('/' + type) + '/';
        for (const Shape shape : {Shape{16384, 4096}, Shape{131072, 1024}})
            headline(stem + shape.name(), norm<T>(kind, shape), copy);
        const Shape wide{2048, 131072};
        headline(stem + wide.name(), norm<T>(kind, wide), torch("torch.compile", name + (' ' + type), wide));
    }
}

// About 2^26 elements in rows of this length.
Shape in_rows(std::size_t columns) { return {std::max<std::size_t>((1 << 26) / columns, 1), columns}; }

template <class T> void sweep_matrices(const std::string& type) {
    for (const std::size_t columns :
         {3U, 17U, 64U, 127U, 257U, 768U, 1021U, 4099U, 8200U, 50257U, 1'000'003U, 16'777'216U}) {
        const Shape shape = in_rows(columns);
        const std::string suffix = '/' + type + '/' + shape.name();
        sweep("sum_rows" + suffix, sum<T>(shape, 1));
        sweep("sum_columns" + suffix, sum<T>(shape, 0));
        sweep("scan_rows" + suffix, scan<T>(shape, 1));
        sweep("scan_columns" + suffix, scan<T>(shape, 0));
        sweep("softmax" + suffix, norm<T>(Norm::softmax, shape));
        sweep("softmax_columns" + suffix, softmax_columns<T>(shape));
        sweep("layernorm" + suffix, norm<T>(Norm::layernorm, shape));
        sweep("add_row" + suffix, add_row<T>(shape));
        sweep("transpose" + suffix, transpose<T>(shape));
    }
    const Shape shape = in_rows(1024);
    const std::string suffix = '/' + type + '/' + shape.name();
    sweep("mean_rows" + suffix, mean<T>(shape));
    sweep("gelu" + suffix, gelu<T>(shape.size()));
    sweep("scatter_add" + suffix, scatter_rows<T>(shape));
}

void sweep_lengths() {
    for (const std::size_t count : {1U, 1009U, 65'537U, 1'000'003U, 67'108'859U}) {
        const Shape shape{1, count};
        const std::string suffix = '/' + shape.name();
        sweep("sum" + suffix, sum<f32>(shape, 1));
        sweep("argmax" + suffix, argmax(shape));
        sweep("scan" + suffix, scan<f32>(shape, 1));
        sweep("compact" + suffix, compact(count));
        sweep("histogram" + suffix, histogram(count));
        sweep("uniform" + suffix, random(count, false));
        sweep("normal" + suffix, random(count, true));
        sweep("sort" + suffix, sort(count, false));
        sweep("sort_pairs" + suffix, sort(count, true));
    }
    for (const std::size_t columns : {768U, 4099U}) {
        sweep("gather/" + in_rows(columns).name(), gather_rows(in_rows(columns)));
        sweep("quantize/" + in_rows(columns).name(), quantize(in_rows(columns), 128));
    }
}

[[maybe_unused]] const bool registered = [] {
    constexpr Shape flat{1, 1 << 28};
    headline("sum/f32/" + flat.name(), sum<f32>(flat, 1), cub(peer::cub_sum));
    headline("scan/f32/" + flat.name(), scan<f32>(flat, 1), cub(peer::cub_scan));
    headline("sort/u32/" + std::to_string(1 << 27), sort(1 << 27, false), cub(peer::cub_sort));
    headline("transpose/f32/16384x16384", transpose<f32>({16384, 16384}), copy);
    headline("uniform/f32/" + flat.name(), random(flat.size(), false), torch("PyTorch", "uniform f32", flat));
    norm_headlines<f32>("f32");
    norm_headlines<bf16>("bf16");
    sweep_matrices<f32>("f32");
    sweep_matrices<bf16>("bf16");
    sweep_lengths();
    return true;
}();

}  // namespace

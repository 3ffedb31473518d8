// What models do that is bound by memory, and sorts.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "models/layer.hpp"
#include "ops/jobs.hpp"

namespace bench {
namespace {

using namespace cubex;
using Four = std::array<std::size_t, 4>;

// `axes` has a bit for each of the shape's that the operation works along.
struct Streaming {
    std::string kind;
    const char* model;
    Four shape;
    unsigned axes = 8;

    [[nodiscard]] bool has(std::size_t axis) const { return (axes >> axis & 1) != 0; }
    [[nodiscard]] int axis() const { return std::countr_zero(axes); }
    [[nodiscard]] bool reduces() const { return kind == "sum" || kind == "mean" || kind == "argmax"; }
    [[nodiscard]] std::size_t size() const { return shape[0] * shape[1] * shape[2] * shape[3]; }
    // With an extent of 1 along the axes that are worked along, or along the others.
    [[nodiscard]] Four without(bool worked_along) const {
        Four part = shape;
        for (std::size_t i = 0; i < 4; ++i) part[i] = has(i) == worked_along ? 1 : shape[i];
        return part;
    }
};

// What the operation makes of one line along its axes.
Numbers streamed(const std::string& kind, Numbers line, const Numbers& row) {
    const double sum = std::accumulate(line.begin(), line.end(), 0.0);
    if (kind == "sum" || kind == "mean") return {kind == "sum" ? sum : sum / static_cast<double>(line.size())};
    if (kind == "argmax") return {static_cast<double>(std::ranges::max_element(line) - line.begin())};
    if (kind == "softmax") return normed(Norm::softmax, line, row, row);
    if (kind.ends_with("norm")) return normed(kind == "rmsnorm" ? Norm::rmsnorm : Norm::layernorm, line, row, row);
    if (kind == "scan") std::partial_sum(line.begin(), line.end(), line.begin());
    if (kind == "sort") std::ranges::sort(line);
    if (kind == "add_row") std::ranges::transform(line, row, line.begin(), std::plus());
    if (kind == "gelu") {
        for (double& x : line) x *= std::erfc(-x / std::numbers::sqrt2) / 2;
    }
    return line;
}

template <class T> Run stream_through(const Device& device, std::size_t copies, const Streaming& n) {
    Four of_output = n.reduces() ? n.without(true) : n.shape;
    std::array<int, 4> order{0, 1, 2, 3};
    if (n.kind == "swap") {
        const auto first = static_cast<std::size_t>(n.axis());
        const auto second = static_cast<std::size_t>(std::bit_width(n.axes)) - 1;
        std::swap(order[first], order[second]);
        std::swap(of_output[first], of_output[second]);
    }
    const std::size_t results = of_output[0] * of_output[1] * of_output[2] * of_output[3];
    const Copies<T> x(device, n.size(), copies, 1);
    const Copies<T> row(device, n.shape[3], 1, 2);
    const Copies<T> y(device, results);
    // PyTorch's sort also gives each key's place.
    const Copies<i64> places(device, n.kind == "sort" ? results : 1);
    const Copies<i64> indices(device, n.kind == "sort" || n.kind == "argmax" ? results : 1);
    const auto call = [=](const Stream& stream, std::size_t copy) {
        const auto from = tensor(x[copy], n.shape);
        const auto to = tensor(y[0], of_output);
        if (n.kind == "sum") ops::sum(stream, from, to);
        if (n.kind == "mean") ops::mean(stream, from, to);
        if (n.kind == "argmax") ops::argmax(stream, from, n.axis(), tensor(indices[0], of_output));
        if (n.kind == "softmax") ops::softmax(stream, from, n.axis(), to);
        if (n.kind == "scan") ops::inclusive_sum(stream, from, n.axis(), to);
        if (n.kind == "layernorm") ops::layernorm(stream, from, row[0], row[0], to);
        if (n.kind == "rmsnorm") ops::rmsnorm(stream, from, row[0], to);
        if (n.kind == "add_row") ops::add(stream, from, row[0], to);
        if (n.kind == "gelu") ops::gelu(stream, from, to);
        if (n.kind == "swap") ops::permute(stream, from, order, to);
        if (n.kind == "sort") ops::sort_pairs(stream, x[copy], places[0], y[0], indices[0]);
    };
    // Of the last line.
    const auto is_right = [=](benchmark::State& state) {
        const auto last_line = [&](const Copies<T>& of, Four strides) {
            std::size_t first = 0;
            for (std::size_t i = 0; i < 4; ++i) first += (n.without(true)[i] - 1) * strides[i];
            return of.part(first, n.without(false), strides);
        };
        const Four dense = tensor(y[0], of_output).strides();
        Four strides{};
        for (std::size_t i = 0; i < 4; ++i) strides[i] = dense[static_cast<std::size_t>(order[i])];
        const Numbers line = last_line(x, tensor(x[0], n.shape).strides());
        const Numbers found = n.kind == "argmax" ? indices.part(results - 1, 1)
                              : n.reduces()      ? y.part(results - 1, 1)
                                                 : last_line(y, strides);
        const auto length = static_cast<double>(line.size());
        const double scale = n.kind == "softmax" ? length
                             : n.kind == "mean"  ? std::sqrt(length)
                             : n.kind == "scan"  ? 1 / std::sqrt(length)
                                                 : 1;
        return agree(state,
                     found,
                     streamed(n.kind, line, row.part(0, n.shape[3])),
                     n.kind == "argmax" ? 0 : tolerance<T>,
                     scale);
    };
    return {call, is_right};
}

template <class T> void add_streaming(std::initializer_list<Streaming> all) {
    for (const Streaming& n : all) {
        const Extents shape(std::ranges::find_if(n.shape, [](std::size_t extent) { return extent > 1; }),
                            n.shape.end());
        Extents numbers{n.axes >> (4 - shape.size())};
        numbers.insert(numbers.end(), shape.begin(), shape.end());
        const std::size_t bytes = n.size() * sizeof(T);
        add({.name = "memory/" + n.kind + '/' + n.model + '/' + name_of<T>() + '/' + crossed(shape),
             .kind = n.kind,
             .type = name_of<T>(),
             .numbers = numbers,
             .copied_bytes = bytes,
             .flops = 0,
             .bytes = n.reduces() ? bytes : 2 * bytes,
             .make = [=](const Device& device, std::size_t copies) { return stream_through<T>(device, copies, n); }});
    }
}

[[maybe_unused]] const bool has_streaming = [] {
    add_streaming<bf16>({{"rmsnorm", "llama", {1, 1, 8192, 4096}},
                         {"rmsnorm", "llama", {1, 1, 32, 4096}},
                         {"rmsnorm", "qwen_heads", {1, 1, 131072, 128}},
                         {"layernorm", "vit", {1, 1, 12608, 768}},
                         {"layernorm", "unet", {1, 1, 32768, 320}},
                         {"softmax", "vit", {1, 1, 75648, 197}},
                         {"softmax", "gpt2", {1, 1, 1024, 50257}},
                         {"gelu", "bert", {1, 1, 8192, 3072}},
                         {"add_row", "whisper", {1, 1, 12000, 1280}},
                         {"sum", "bias_gradient", {1, 1, 16384, 3072}, 4},
                         {"mean", "pooling", {1, 128, 49, 2048}, 4},
                         {"mean", "group_norm", {2, 16384, 32, 10}, 2 | 8},
                         {"swap", "heads", {8, 2048, 32, 128}, 2 | 4},
                         {"swap", "channels", {1, 64, 256, 3136}, 4 | 8}});
    add_streaming<f32>({{"mean", "batch_norm", {64, 64, 56, 56}, 1 | 4 | 8},
                        {"softmax", "llama", {1, 1, 64, 128256}},
                        {"softmax", "segmentation", {1, 8, 21, 65536}, 4},
                        {"argmax", "qwen", {1, 1, 128, 151936}},
                        {"scan", "top_p", {1, 1, 64, 128256}},
                        {"sort", "top_p", {1, 1, 1, 128256}},
                        {"sort", "splats", {1, 1, 1, 4'000'000}}});
    return true;
}();

}  // namespace
}  // namespace bench

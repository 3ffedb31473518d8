// Backward passes. One is checked by a sum of products: that of a gradient with its operand is that of the seed with
// the output, where the output is linear in that operand.
#include <cmath>

#include "models/conv.hpp"
#include "models/layer.hpp"

namespace bench {
namespace {

using namespace cubex;

template <class T> double inner_product(const Device& device, const View<T>& a, const View<T>& b) {
    const Stream& stream = device.stream();
    Buffer<f32> left = stream.allocate<f32>(a.size());
    Buffer<f32> right = stream.allocate<f32>(a.size());
    Buffer<f32> sum = stream.allocate<f32>(1);
    ops::cast(stream, a, left);
    ops::cast(stream, b, right);
    ops::multiply(stream, left, right, left);
    ops::sum(stream, left, sum);
    return sum.download()[0];
}

template <class T> bool are_adjoint(benchmark::State& state, const Device& device, std::array<View<T>, 4> all) {
    const double typical = std::sqrt(inner_product(device, all[2], all[2]) + inner_product(device, all[0], all[0]));
    return agree(state,
                 {inner_product(device, all[0], all[1])},
                 {inner_product(device, all[2], all[3])},
                 0.02,
                 1 / typical);
}

void add_attention(std::array<std::size_t, 4> shape, bool causal) {
    const std::size_t size = shape[0] * shape[1] * shape[2] * shape[3];
    const auto make = [=](const Device& device, std::size_t) {
        const Copies<bf16> given(device, size, 4, 1);  // the query, the key, the value and the seed
        const Copies<bf16> made(device, size, 4, 2);   // their gradients, and the output
        const Copies<f32> log_sums(device, size / shape[3]);
        const auto heads = [=](const Copies<bf16>& all, std::size_t nth) { return tensor(all[nth], shape); };
        const auto sums = [=] { return tensor(log_sums[0], {shape[0], shape[1], shape[2]}); };
        ops::attention_forward(device.stream(),
                               heads(given, 0),
                               heads(given, 1),
                               heads(given, 2),
                               heads(made, 3),
                               sums(),
                               {.causal = causal});
        return Run{[=](const Stream& stream, std::size_t) {
                       ops::attention_backward(stream,
                                               heads(given, 0),
                                               heads(given, 1),
                                               heads(given, 2),
                                               heads(made, 3),
                                               sums(),
                                               heads(given, 3),
                                               heads(made, 0),
                                               heads(made, 1),
                                               heads(made, 2),
                                               {.causal = causal});
                   },
                   [=](benchmark::State& state) {
                       // The scores are as linear in the queries as in the keys.
                       return are_adjoint<bf16>(state, device, {made[2], given[2], made[3], given[3]}) &&
                              are_adjoint<bf16>(state, device, {made[0], given[0], made[1], given[1]});
                   }};
    };
    add({.name = "attention_backward/bf16/" + crossed({shape.begin(), shape.end()}) + (causal ? "/causal" : "/full"),
         .kind = "attention_backward",
         .type = "bf16",
         .numbers = {shape[0], shape[1], shape[2], shape[3], causal ? 1U : 0U},
         .copied_bytes = 1UL << 30,
         .flops = (causal ? 5 : 10) * static_cast<double>(size * shape[2]),
         .bytes = 16 * size,
         .make = make},
        "training/");
}

void add_conv(const Conv& n, bool of_filter) {
    const auto make = [=](const Device& device, std::size_t) {
        const Copies<bf16> x(device, n.inputs(), 2, 1);  // each with its gradient
        const Copies<bf16> w(device, n.features * n.depth(), 2, 2);
        const Copies<bf16> y(device, n.outputs(), 2, 3);
        ops::conv2d(device.stream(), n.input(x[0]), n.filter(w[0]), n.output(y[0]), n.options());
        return Run{
            [=](const Stream& stream, std::size_t) {
                if (of_filter)
                    ops::conv2d_backward_filter(stream, n.input(x[0]), n.output(y[1]), n.filter(w[1]), n.options());
                else
                    ops::conv2d_backward_input(stream, n.output(y[1]), n.filter(w[0]), n.input(x[1]), n.options());
            },
            [=](benchmark::State& state) {
                const Copies<bf16>& own = of_filter ? w : x;
                return are_adjoint<bf16>(state, device, {own[1], own[0], y[0], y[1]});
            }};
    };
    Extents numbers = n.numbers();
    numbers.push_back(of_filter ? 1 : 0);
    add({.name = std::string("conv_backward/") + (of_filter ? "filter/" : "input/") + n.model + '/' + n.name(),
         .kind = "conv_backward",
         .type = "bf16",
         .numbers = numbers,
         .copied_bytes = 1UL << 30,
         .flops = 2 * static_cast<double>(n.outputs() * n.depth()),
         .bytes = 2 * (n.inputs() + n.outputs()),
         .make = make},
        "training/");
}

[[maybe_unused]] const bool has_backward_passes = [] {
    for (const bool causal : {false, true}) {
        add_attention({4, 32, 4096, 64}, causal);
        add_attention({4, 16, 4096, 128}, causal);
    }
    add_attention({32, 12, 1024, 64}, true);
    add_attention({64, 12, 197, 64}, false);

    // Every layer of ResNet-50. The picture needs no gradient.
    std::vector<Conv> convs{{"resnet", 64, 56, 64, 64, 1}};
    add_conv({"resnet", 64, 224, 3, 64, 7, 2}, true);
    for (std::size_t side = 56, width = 64; side >= 7; side /= 2, width *= 2) {
        convs.insert(convs.end(),
                     {{"resnet", 64, side, width, width},
                      {"resnet", 64, side, width, 4 * width, 1},
                      {"resnet", 64, side, 4 * width, width, 1}});
        if (side == 7) continue;
        convs.insert(convs.end(),
                     {{"resnet", 64, side, 4 * width, 2 * width, 1},
                      {"resnet", 64, side, 2 * width, 2 * width, 3, 2},
                      {"resnet", 64, side, 4 * width, 8 * width, 1, 2}});
    }
    convs.insert(convs.end(),
                 {{"unet", 2, 64, 640, 640},
                  {"resnext", 64, 14, 512, 512, 3, 1, 32},
                  {"mobilenet", 64, 28, 192, 192, 3, 1, 192}});
    for (const Conv& n : convs) {
        for (const bool of_filter : {false, true}) add_conv(n, of_filter);
    }
    return true;
}();

}  // namespace
}  // namespace bench

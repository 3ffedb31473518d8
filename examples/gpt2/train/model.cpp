#include "gpt2/train/model.hpp"

#include <cmath>

#include "gpt2/weights.hpp"

namespace gpt2 {

Slot Model::add(const std::string& name, const models::Shape& shape, std::size_t room) {
    const std::size_t size = shape[0] * (shape.size() == 2 ? shape[1] : 1);
    slots.push_back({name, shape, size_, size});
    size_ += (std::max(size, room) + 63) / 64 * 64;
    return slots.back();
}

Model::Model(const Config& shape, const cubex::Stream& queue)
    : config(shape), stream(queue), padded_vocabulary((shape.vocabulary + 63) / 64 * 64) {
    if (config.inner_width % 8 != 0) throw std::runtime_error(R"(to train, "n_inner" must be a multiple of 8)");
    const std::size_t width = config.width;
    const auto affine = [&](const std::string& name, const models::Shape& of_weight) {
        return AffineSlots{add("transformer." + name + ".weight", of_weight),
            add("transformer." + name + ".bias", {of_weight.back()})};
    };
    words = add("transformer.wte.weight", {config.vocabulary, width}, padded_vocabulary * width);
    places = add("transformer.wpe.weight", {config.positions, width});
    for (std::size_t i = 0; i < config.layers; ++i) {
        const std::string layer = "h." + std::to_string(i);
        layers.push_back({affine(layer + ".ln_1", {width}),
            affine(layer + ".attn.c_attn", {width, 3 * width}),
            affine(layer + ".attn.c_proj", {width, width}),
            affine(layer + ".ln_2", {width}),
            affine(layer + ".mlp.c_fc", {width, config.inner_width}),
            affine(layer + ".mlp.c_proj", {config.inner_width, width})});
    }
    last_norm = affine("ln_f", {width});
    head = config.is_tied ? words : add("lm_head.weight", words.shape, padded_vocabulary * width);

    for (cubex::Buffer<float>* buffer : {&weights, &means, &squares, &gradients}) {
        *buffer = stream.allocate<float>(size_ + (buffer == &gradients ? 1 : 0));
        stream.fill(*buffer, 0);
    }
}

void Model::randomise(unsigned seed) {
    for (const Slot& slot : slots) {
        // What is added to the residual starts smaller.
        const double terms = slot.name.ends_with("c_proj.weight") ? 2 * static_cast<double>(config.layers) : 1;
        if (slot.shape.size() == 2)
            cubex::ops::normal(stream, slot.in(weights.view()), {seed, slot.first}, 0, 0.02 / std::sqrt(terms));
        else
            stream.fill(slot.in(weights.view()), slot.name.ends_with("weight") ? 1 : 0);
    }
}

void Model::load(const models::Tensors& tensors) {
    require_no_more_layers(tensors, config);
    for (const Slot& slot : slots)
        stream.write(slot.in(weights.view()), read_floats(tensors.get(key_of(tensors, slot.name), slot.shape)));
}

}  // namespace gpt2

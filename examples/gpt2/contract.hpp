// What the kernels and the host agree on.
#pragma once

namespace gpt2 {

constexpr unsigned head_size = 64;
constexpr unsigned most_positions = 4096;

/// What a linear layer does with each result, once it has its bias.
enum Finish : unsigned { store,
    activate,
    accumulate };

}  // namespace gpt2

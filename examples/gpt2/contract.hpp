// What the kernels and the host agree on.
#pragma once

namespace gpt2 {

constexpr unsigned head_size = 64;
constexpr unsigned most_positions = 4096;

/// What a linear layer does with each result, once it has its bias.
enum Epilogue : unsigned {
    store,
    gelu,      // stores its GELU
    residual,  // adds it to what is there
};

/// In training, the rows whose terms of a gradient one unit adds up.
inline constexpr unsigned strip_rows = 32;

}  // namespace gpt2

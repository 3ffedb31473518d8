// Backward passes, a loss and an optimiser. Those of images are in conv.hpp.
#pragma once
#include <cubex/kernels/training/attention.hpp>
#include <cubex/kernels/training/cross_entropy.hpp>
#include <cubex/kernels/training/embedding.hpp>
#include <cubex/kernels/training/matmul.hpp>
#include <cubex/kernels/training/norms.hpp>
#include <cubex/kernels/training/optimiser.hpp>

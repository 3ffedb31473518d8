// Small vectors, matrices and complex numbers in kernels, in namespace cubex::linear.
#pragma once
#include <cubex/linear/complex.hpp>
#include <cubex/linear/matrices.hpp>
#include <cubex/linear/vectors.hpp>

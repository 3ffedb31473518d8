// The building blocks, in namespace cubex::kernels, which also has all of cubex::lang. Each header of kernels/ also
// stands alone, but those in its folders are private.
#pragma once
#include <cubex/kernels/attention.hpp>
#include <cubex/kernels/compact.hpp>
#include <cubex/kernels/conv.hpp>
#include <cubex/kernels/fft.hpp>
#include <cubex/kernels/gather.hpp>
#include <cubex/kernels/histogram.hpp>
#include <cubex/kernels/matmul.hpp>
#include <cubex/kernels/norms.hpp>
#include <cubex/kernels/quantize.hpp>
#include <cubex/kernels/random.hpp>
#include <cubex/kernels/reduce.hpp>
#include <cubex/kernels/register_tiles.hpp>
#include <cubex/kernels/ring.hpp>
#include <cubex/kernels/sample.hpp>
#include <cubex/kernels/scan.hpp>
#include <cubex/kernels/segments.hpp>
#include <cubex/kernels/sort.hpp>
#include <cubex/kernels/training.hpp>
#include <cubex/kernels/transpose.hpp>

// A lowered kernel as CUDA C++ that includes no header.
#pragma once
#include "ir/kernel.hpp"
#include "passes/pipeline.hpp"
#include "targets/arguments.hpp"

namespace cubex::detail::gen::cuda {

std::string emit_cuda(const Kernel& kernel, const Lowered& lowered, const ArgumentBlock& block, int architecture);

}  // namespace cubex::detail::gen::cuda

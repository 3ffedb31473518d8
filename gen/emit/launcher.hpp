// The C++ that presents a kernel set.
#pragma once
#include "emit/kernel_set.hpp"

namespace cubex::detail::gen {

// The C++ types of a generated function's parameters, after the stream. Kernels that agree in them are variants.
std::vector<std::string> host_signature(const Kernel& kernel, const std::vector<NamedType>& named_types);

std::string emit_header(const KernelSet& set);
std::string emit_report(const KernelSet& set);

// The bodies of the functions. The program must link `objects`, and hold `code` under the name `symbol`.
struct Bodies {
    std::string source;
    std::string symbol;
    std::string code;
    std::vector<const std::string*> objects{};
};
Bodies emit_bodies(const KernelSet& set, const std::string& header_name);

}  // namespace cubex::detail::gen

// The C++ that presents a kernel set.
#pragma once
#include "launchers/kernel_set.hpp"

namespace cubex::detail::gen {

std::string scalar_name(Elem elem);
// The C++ type of a parameter, or of each item if it is a sequence or a list.
std::string item_type(const Parameter& parameter, const std::vector<NamedType>& named_types);
// The C++ types of a generated function's parameters, after the stream. Kernels that agree in them are variants.
std::vector<std::string> host_signature(const Kernel& kernel, const std::vector<NamedType>& named_types);

std::string emit_header(const KernelSet& set);
std::string emit_report(const KernelSet& set);

// The bodies of the functions, and the object file that the program must link with them.
struct Bodies {
    std::string source;
    Contents contents;
};

Bodies emit_bodies(const KernelSet& set, const std::string& header_name);

struct PythonModule {
    std::string source;
    std::string stubs;
};

PythonModule emit_python(const KernelSet& set);

}  // namespace cubex::detail::gen

// From a launcher's kernels to its overloads, each with its variants lowered and spelled for every target.
#pragma once
#include "driver/options.hpp"
#include "launchers/kernel_set.hpp"

namespace cubex::detail::gen {

// Images that need a compiler get their source, and not yet their code. Throws UserError if a target is left with
// nothing to run.
std::vector<Launcher> make_overloads(const std::string& name, const std::vector<Exported>& kernels,
                                     const std::vector<NamedType>& named_types, const Options& options);

// The same for kernels that are IR already, and have one host signature.
Launcher make_launcher(const std::string& name, std::vector<Kernel> kernels, const Options& options);

}  // namespace cubex::detail::gen

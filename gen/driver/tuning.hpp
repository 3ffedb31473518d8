// Embedding tuning results.
#pragma once
#include "launchers/kernel_set.hpp"

namespace cubex::detail::gen {

// Gives each launcher the results of these files that are for its kernels, and warns of those that were for others of
// its name. Throws UserError for a file that cannot be read whole.
void attach_tuning(KernelSet& set, const std::vector<std::string>& paths);

}  // namespace cubex::detail::gen

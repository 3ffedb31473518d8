// The files that a generator leaves.
#pragma once
#include "driver/options.hpp"
#include "launchers/launcher.hpp"

namespace cubex::detail::gen {

// Replaces none of them until it has made all.
void write_outputs(const KernelSet& set, const Options& options);

}  // namespace cubex::detail::gen

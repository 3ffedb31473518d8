// The files that a generator leaves.
#pragma once
#include "driver/options.hpp"
#include "ir/listing.hpp"
#include "launchers/launcher.hpp"

namespace cubex::detail::gen {

// Replaces none of them until it has made all.
void write_outputs(const KernelSet& set, std::span<const Listing> listings, const Options& options);

// It is absolute, since a profiler may run anywhere. But an assembler may not take a path that needs escapes, and then
// it starts from the outputs' folder.
std::string listing_path(const Options& options, const std::string& launcher);

}  // namespace cubex::detail::gen

// The pipeline cache on disk: a file for each pipeline, so that a program reads only what it launches.
#pragma once
#include <cubex/ir/elements.hpp>
#include <string>

namespace cubex::detail::vulkan {

// `key` is a digest of the driver and of all that the pipeline is made from. A driver may crash on data that it did not
// write, so this gives nothing for a file that is not whole, or not for this key.
std::string read_pipeline_file(u64 key);

void write_pipeline_file(u64 key, const std::string& data);

}  // namespace cubex::detail::vulkan

#include "vulkan/pipeline_files.hpp"

#include <cubex/ir/digest.hpp>
#include <mutex>

#include "common/cache_files.hpp"

namespace cubex::detail::vulkan {
namespace {

constexpr const char* folder = "pipelines";
constexpr u64 max_file_bytes = 64 << 20;
constexpr u64 max_folder_bytes = 256 << 20;

std::filesystem::path name_of(u64 key) { return std::filesystem::path(folder) / hexadecimal(key); }

std::string heading(u64 key, std::string_view data) {
    return "cubex pipeline 1 " + hexadecimal(Digest().add(key).add(data).value()) + '\n';
}

}  // namespace

std::string read_pipeline_file(u64 key) {
    const std::string file = read_cache_file(name_of(key), max_file_bytes);
    const std::string data = file.substr(file.find('\n') + 1);
    return file.starts_with(heading(key, data)) ? data : "";
}

void write_pipeline_file(u64 key, const std::string& data) {
    static std::once_flag pruned;
    std::call_once(pruned, prune_cache_folder, folder, max_folder_bytes);
    write_cache_file(name_of(key), heading(key, data) + data);
}

}  // namespace cubex::detail::vulkan

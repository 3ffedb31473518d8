// Large copies within a GPU's memory, by a kernel. NVIDIA's vkCmdCopyBuffer has a fifth of the memory's bandwidth.
#pragma once
#include "vulkan/pipelines.hpp"

namespace cubex::detail::vulkan {

class Copier {
public:
    Copier(const Gpu& gpu, const Pipelines& pipelines);

    [[nodiscard]] bool suits(Region source, Region destination) const;
    // As one dispatch or more.
    void copy(Commands& to, Region source, Region destination);

private:
    void copy_part(Commands& to, Region source, Region destination) const;

    const Gpu& gpu_;
    const Pipelines& pipelines_;
    const Variant& variant_;
    const Image* image_ = nullptr;  // unless the driver's copy is better, or the device cannot run this
    std::once_flag is_loaded_;
    std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace cubex::detail::vulkan

#include "targets/toolchain.hpp"
#include "targets/vulkan/ladder.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {

namespace {

class Spirv final : public Toolchain {
public:
    using Toolchain::Toolchain;

private:
    [[nodiscard]] std::vector<tiling::Machine> machines() const override { return Profile().machines(); }

    [[nodiscard]] std::vector<Image> make_images(const Request& request) const override {
        std::vector<Image> images;
        const auto spell = [&](const Lowered& lowered, Dialect dialect) {
            Image& image = images.emplace_back(image_of(lowered));
            const SpirvModule module =
                emit_spirv(request.kernel, lowered.function, image.block, image.shared_bytes, dialect);
            image.features = module.features | lowered.features;
            image.source = check_spirv(module);
            image.code = compact(module.words);
            if ((request.kernel.flags & export_any_plane_size) != 0 && (image.features & feature_planes) != 0)
                image.registers = count_registers(lowered.function, request.kernel, Profile().target);
            return image.features;
        };
        Ladder{request.kernel, request.trace, [&](const Profile& profile) { return lower(request, profile); }, spell}
            .descend();
        return images;
    }
};

std::unique_ptr<Toolchain> open(const std::string& name, const std::vector<std::string>& /*all*/) {
    if (name != "vulkan") return nullptr;
    return std::make_unique<Spirv>(Toolchain::Description{.backend = "vulkan",
                                                          .name = name,
                                                          .architecture = 0,
                                                          .exact = false,
                                                          .portable = true,
                                                          .toolkit = 0,
                                                          .rank = 0,
                                                          .left_out_by = export_not_for_vulkan,
                                                          .source_suffix = ".spvasm",
                                                          .is_device = true});
}

}  // namespace

const Family family{"vulkan for SPIR-V", ".spvasm", open};

}  // namespace cubex::detail::gen::vulkan

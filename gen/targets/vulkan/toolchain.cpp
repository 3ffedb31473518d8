#include "targets/toolchain.hpp"
#include "targets/vulkan/emit.hpp"
#include "targets/vulkan/lowering.hpp"

namespace cubex::detail::gen::vulkan {

namespace {

class Spirv final : public Toolchain {
public:
    using Toolchain::Toolchain;

private:
    [[nodiscard]] std::vector<tiling::Machine> machines() const override { return Profile().machines(); }

    // A device that lacks a feature takes a later image. Only one with narrow planes has small matrices.
    [[nodiscard]] std::vector<Image> make_images(const Request& request) const override {
        std::vector<Image> images;
        for (u32 lacking = 0;;) {
            const u32 features = images.emplace_back(make_image(request, Profile(lacking))).features;
            const bool has_matrices = (features & (feature_matrix_f16 | feature_matrix_i8)) != 0;
            if (has_matrices && (features & feature_matrix_bf16) == 0 && request.kernel.plane < warp_units)
                images.push_back(make_image(request, Profile(lacking, true)));
            const auto* rarest =
                std::ranges::find_if(quickening_features, [&](u32 one) { return (features & ~lacking & one) != 0; });
            if (rarest == std::end(quickening_features)) return images;
            lacking |= *rarest;
        }
    }

    [[nodiscard]] Image make_image(const Request& request, const Profile& profile) const {
        const Lowered lowered = lower(request, profile);
        Image image = image_of(lowered);
        const SpirvModule module = emit_spirv(request.kernel, lowered.function, image.block, image.shared_bytes);
        image.features = module.features;
        image.source = check_spirv(module);
        image.code.assign(reinterpret_cast<const char*>(module.words.data()), module.words.size() * sizeof(u32));
        return image;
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

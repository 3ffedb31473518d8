#include "driver/bundles.hpp"

#include <algorithm>
#include <cubex/ir/packing.hpp>

namespace cubex::detail::gen {
namespace {

constexpr std::size_t least_packed_set = 256 << 10;
// A kernel's first launch unpacks its whole bundle, at about a byte a nanosecond.
constexpr std::size_t bundle_bytes = 64 << 10;
constexpr std::size_t checked_bundle_bytes = 1 << 20;  // where nothing is timed

void bundle(std::span<Image* const> images) {
    std::string code;
    for (Image* image : images) {
        image->first = code.size();
        code += image->code;
        code.resize((code.size() + code_alignment - 1) / code_alignment * code_alignment);
    }
    const auto made = std::make_shared<const Bundle>(Bundle{pack(code), code.size()});
    for (Image* image : images) image->bundle = made->packed.empty() ? nullptr : made;
}

}  // namespace

void bundle_images(KernelSet& set) {
    std::map<std::string, std::vector<Image*>> by_target;
    std::size_t total = 0;
    for_each_variant(set.launchers, [&](Variant& variant, bool /*is_step*/) {
        for (Image& image : variant.images) {
            if (image.original != nullptr || !image.symbol.empty()) continue;
            by_target[image.toolchain->about.name].push_back(&image);
            total += image.code.size();
        }
    });
    if (total < least_packed_set) return;

    for (auto& [name, images] : by_target) {
        // Images of one size are often one kernel for two types.
        std::ranges::stable_sort(images, {}, [](const Image* image) { return image->code.size(); });
        const std::size_t most = images[0]->toolchain->about.is_device ? bundle_bytes : checked_bundle_bytes;
        for (auto first = images.begin(), end = first; first != images.end(); first = end) {
            std::size_t bytes = (*end++)->code.size();
            while (end != images.end() && (bytes += (*end)->code.size()) <= most) ++end;
            bundle({first, end});
        }
    }
}

}  // namespace cubex::detail::gen

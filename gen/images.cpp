#include "images.hpp"

#include <algorithm>
#include <cubex/ir/geometry.hpp>

#include "config.hpp"
#include "emit/cpu.hpp"
#include "emit/cuda.hpp"
#include "emit/sim.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "passes/matrices/passes.hpp"
#include "passes/passes.hpp"
#include "pipeline.hpp"
#include "tools/tools.hpp"

namespace cubex::detail::gen {
namespace {

// A device with less shared memory than this leaves the variant out when it is launched.
Target describe(const TargetName& target) {
    const int sm = target.architecture;
    if (target.format == ImageFormat::spirv)
        return {on_vulkan | (CUBEX_TOOLS_KNOW_MATRICES ? 0U : without_matrices), 0, 48 << 10};
    if (target.format == ImageFormat::native) return {on_cpu, 0, cpu_shared_bytes};
    const u32 kibibytes = sm < 80 ? 64 : sm == 80 || sm == 87 ? 163 : sm >= 90 && sm < 120 ? 227 : 99;
    u32 traits = on_cuda | (sm < 80 ? before_sm_80 : from_sm_80);
    if (sm >= 89) traits |= from_sm_89;
    if (sm >= 90) traits |= from_sm_90;
    if (sm == 90 && target.text.ends_with('a')) traits |= on_sm_90a;
    return {traits, 32, kibibytes << 10};
}

// The simulator takes the kernel as it was read, but for its matrices, so that no other pass can affect what it
// finds.
void add_ir(Variant& variant, const TargetName& name) {
    const Function lowered = lower_simulated_matrices(variant.kernel.device, variant.kernel);
    Encoded encoded = emit_sim(variant.kernel, prepare_simulation(lowered, variant.kernel.flags), variant.messages);
    Image& image = variant.images.emplace_back();
    image.target = name;
    image.target.architecture = static_cast<int>(variant.kernel.flags & export_for_none);
    const bool for_hopper = contains(variant.kernel.device.body, [](const Inst& inst) { return is_hopper(inst.op); });
    if (variant.kernel.cluster > 1 || for_hopper)
        image.target.architecture |= export_not_for_vulkan | export_not_for_cpu;
    image.block = std::move(encoded.block);
    image.code = std::move(encoded.code);
}

bool is_for(const Kernel& kernel, const TargetName& target) {
    const u64 excuse = describe(target).is(on_sm_90a)        ? export_not_for_cuda
                       : target.is_cuda()                    ? export_not_for_other_cuda
                       : target.format == ImageFormat::spirv ? export_not_for_vulkan
                                                             : export_not_for_cpu;
    return target.format == ImageFormat::ir || (kernel.flags & excuse) == 0;
}

}  // namespace

ImageMaker::ImageMaker(const Options& options)
    : set_name_(options.name), targets_(options.targets), trace_(options.prints_ir ? stdout : nullptr) {
    // A launch takes the first image that runs: a cubin before PTX, and the newest architecture first.
    std::ranges::stable_sort(targets_, {}, [](const TargetName& target) {
        return std::tuple(target.format, -target.architecture, !target.text.ends_with('a'));
    });
}

void ImageMaker::lower(Variant& variant) {
    const Kernel& kernel = variant.kernel;
    announce(kernel, "the host");
    variant.plan = lower_host(kernel, trace_);
    if (kernel.geometry == Geometry::steps) return;
    variant.counts_units = counts_units(kernel);
    for (const TargetName& target : targets_) {
        if (!is_for(kernel, target)) continue;
        if (target.format == ImageFormat::ir) {
            // It is the last target, so any other has made these checks.
            if (variant.images.empty()) check_device(kernel);
            add_ir(variant, target);
        } else {
            add_images(variant, target);
        }
    }
}

void ImageMaker::require_code(Launcher& launcher) const {
    std::vector<const Unsupported*> reasons;
    for (const TargetName& target : targets_) {
        const Unsupported* why = nullptr;
        if (runs(launcher, target, why)) {
            launcher.runs_on.push_back(target);
        } else if (why != nullptr) {
            launcher.lacks.push_back(target);
            reasons.push_back(why);
        }
    }
    const bool has_cuda = std::ranges::any_of(launcher.runs_on, &TargetName::is_cuda);
    for (std::size_t i = 0; i < reasons.size(); ++i) {
        const TargetName& target = launcher.lacks[i];
        const std::string words = concat("the launcher ",
                                         launcher.name,
                                         " has nothing that runs on ",
                                         target.text,
                                         ": ",
                                         reasons[i]->what(),
                                         ". Add a variant that does, or export it with only_for<...>");
        if (!has_cuda || !target.is_cuda()) throw UserError(words, reasons[i]->statement);
        std::fputs(concat("cubex: warning: ", words, '\n').c_str(), stderr);
    }
}

bool ImageMaker::runs(const Launcher& launcher, const TargetName& target, const Unsupported*& why) const {
    return std::ranges::any_of(launcher.variants, [&](const Variant& variant) {
        if (!is_for(variant.kernel, target)) return false;
        const auto gap = gaps_.find({variant.kernel.name, target.text});
        if (gap != gaps_.end() && why == nullptr) why = &gap->second;
        return gap == gaps_.end() &&
               std::ranges::all_of(variant.steps, [&](const Launcher& step) { return runs(step, target, why); });
    });
}

void ImageMaker::announce(const Kernel& kernel, const std::string& target) const {
    if (trace_ != nullptr) std::fputs(concat("kernel ", kernel.name, " for ", target, '\n').c_str(), trace_);
}

// A Vulkan device that lacks a feature takes a later image. Only one with narrow planes has small matrices.
void ImageMaker::add_with_fallbacks(Variant& variant, const TargetName& name, const Target& target) {
    const u32 features = variant.images.emplace_back(make_image(variant, name, target)).features;
    const auto add = [&](u32 trait) {
        add_with_fallbacks(variant, name, {target.traits | trait, target.plane_dim, target.max_shared_bytes});
    };
    if ((features & feature_atomic_add_f32) != 0 && !target.is(with_small_matrices)) add(without_atomic_add_f32);
    const bool has_matrices = (features & (feature_matrix_f16 | feature_matrix_i8)) != 0;
    if (has_matrices && (features & feature_matrix_bf16) == 0 && variant.kernel.plane < warp_units)
        add(with_small_matrices);
}

void ImageMaker::add_images(Variant& variant, const TargetName& name) {
    Target target = describe(name);
    if (target.is(on_cpu)) target.plane_dim = variant.kernel.plane != 0 ? variant.kernel.plane : cpu_plane_dim;
    try {
        add_with_fallbacks(variant, name, target);
    } catch (const Unsupported& reason) {
        const std::string why = concat("in kernel ", variant.kernel.name, ", ", reason.what());
        gaps_.try_emplace({variant.kernel.name, name.text}, why, reason.statement);
    }
}

Image ImageMaker::make_image(Variant& variant, const TargetName& name, const Target& target) const {
    const std::string entry = concat("cubex_", set_name_.size(), set_name_, '_', variant.kernel.name, '_', name.text);
    // Every level of CPU has the same source.
    if (name.format == ImageFormat::native && !variant.images.empty() &&
        variant.images.back().target.format == ImageFormat::native) {
        Image image = variant.images.back();
        image.target = name;
        image.entry = entry;
        return image;
    }
    announce(variant.kernel, name.text);
    const Lowered lowered = lower_device(variant.kernel, target, variant.messages, trace_);
    Image image{name, 0, lowered.shared_bytes, ArgumentBlock(lowered.function), {}, {}};
    if (name.is_cuda()) {
        image.source = emit_cuda(variant.kernel, lowered.function, image.block, target);
        return image;
    }
    if (name.format == ImageFormat::native) {
        CpuModule module = emit_cpu(variant.kernel, lowered.function, image.block, image.shared_bytes);
        image.source = std::move(module.source);
        image.frame_bytes = module.frame_bytes;
        image.entry = entry;
        return image;
    }
    const SpirvModule module = emit_spirv(variant.kernel, lowered.function, image.block, image.shared_bytes);
    image.features = module.features;
    image.local_bytes = lowered.local_bytes;
    image.constants = lowered.constants;
    image.source = check_spirv(module);
    image.code.assign(reinterpret_cast<const char*>(module.words.data()), module.words.size() * sizeof(u32));
    return image;
}

}  // namespace cubex::detail::gen

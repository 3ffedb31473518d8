#include <algorithm>

#include "driver/images.hpp"
#include "ir/text.hpp"
#include "passes/tiles/lower.hpp"

namespace cubex::detail::gen {

namespace {

bool is_for(const Kernel& kernel, const Toolchain& target) {
    if (kernel.form && target.about.is_device && std::ranges::count(kernel.form->targets, target.about.name) == 0)
        return false;
    if (kernel.form && !target.about.is_device && !kernel.form->is_checked) return false;
    return (kernel.flags & target.about.left_out_by) == 0;
}

}  // namespace

// Targets that have the same machines share their forms.
std::vector<Kernel> ImageMaker::forms_of(Kernel kernel) {
    std::map<std::size_t, std::vector<const Toolchain*>> alike;  // by the first of them
    for (const auto& target : options_.targets) {
        if (!target->about.is_device || !is_for(kernel, *target)) continue;
        const auto first = std::ranges::find(options_.targets, target->machines(), &Toolchain::machines);
        alike[static_cast<std::size_t>(first - options_.targets.begin())].push_back(target.get());
    }
    const std::string name = kernel.name;
    const tiling::Lowerer lowerer(std::move(kernel), options_.prints_ir ? stdout : nullptr);
    std::vector<Kernel> forms{lowerer.oracle()};
    for (const auto& [first, targets] : alike) {
        try {
            for (Kernel& form : lowerer.forms(targets[0]->machines())) {
                for (const Toolchain* target : targets) form.form.value().targets.push_back(target->about.name);
                forms.push_back(std::move(form));
            }
        } catch (const Unsupported& reason) {
            for (const Toolchain* target : targets)
                gaps_.try_emplace({forms[0].name, target},
                                  concat("in kernel ", name, ", ", reason.what()),
                                  reason.statement);
        }
    }
    return forms;
}

void ImageMaker::lower(Variant& variant) {
    const Kernel& kernel = variant.kernel;
    std::FILE* const trace = options_.prints_ir ? stdout : nullptr;
    if (trace != nullptr) std::fputs(concat("kernel ", kernel.name, " for the host\n").c_str(), trace);
    variant.plan = lower_host(kernel, trace);
    if (kernel.geometry == Geometry::steps) return;

    variant.counts_units = counts_units(kernel);
    for (const auto& target : options_.targets) {
        if (!is_for(kernel, *target)) continue;
        try {
            for (Image& image : target->make_images({kernel, variant.messages, variant.images, options_.name, trace})) {
                image.entry = kernel.name;
                variant.images.push_back(std::move(image));
            }
        } catch (const Unsupported& reason) {
            if (!target->about.is_device) throw;
            gaps_.try_emplace({kernel.name, target.get()},
                              concat("in kernel ", kernel.name, ", ", reason.what()),
                              reason.statement);
        }
    }
}

void ImageMaker::require_code(Launcher& launcher) const {
    if (const Kernel& last = launcher.variants.back().kernel; last.passes_on())
        throw UserError(concat("the last variant of ",
                               launcher.name,
                               " launches later_variants, and there are none with its parameters"));
    std::vector<const Unsupported*> reasons;
    for (const auto& target : options_.targets) {
        const Unsupported* why = nullptr;
        if (runs(launcher, *target, why)) {
            launcher.runs_on.push_back(target.get());
        } else if (why != nullptr) {
            launcher.lacks.push_back(target.get());
            reasons.push_back(why);
        }
    }
    for (std::size_t i = 0; i < reasons.size(); ++i) {
        const Toolchain::Description& target = launcher.lacks[i]->about;
        const std::string words = concat("the launcher ",
                                         launcher.name,
                                         " has nothing that runs on ",
                                         target.name,
                                         ": ",
                                         reasons[i]->what(),
                                         ". Add a variant that does, or export it with only_for<...>");
        const auto is_kin = [&](const Toolchain* other) {
            return std::string_view(other->about.backend) == target.backend;
        };
        if (std::ranges::none_of(launcher.runs_on, is_kin)) throw UserError(words, reasons[i]->statement);
        std::fputs(concat("cubex: warning: ", words, '\n').c_str(), stderr);
    }
}

bool ImageMaker::runs(const Launcher& launcher, const Toolchain& target, const Unsupported*& why) const {
    return std::ranges::any_of(launcher.variants, [&](const Variant& variant) {
        const auto gap = gaps_.find({variant.kernel.name, &target});
        if (gap != gaps_.end() && why == nullptr) why = &gap->second;
        if (!is_for(variant.kernel, target) || variant.kernel.passes_on()) return false;
        return gap == gaps_.end() &&
               std::ranges::all_of(variant.steps, [&](const Launcher& step) { return runs(step, target, why); });
    });
}

}  // namespace cubex::detail::gen

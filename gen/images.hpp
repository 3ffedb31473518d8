// Lowers and spells the variants of one launcher for every target, and remembers why a target lacks any.
#pragma once
#include <cstdio>

#include "emit/kernel_set.hpp"
#include "ir/errors.hpp"
#include "ir/target.hpp"
#include "options.hpp"

namespace cubex::detail::gen {

class ImageMaker {
public:
    explicit ImageMaker(const Options& options);

    // Gives the variant its plan and its images.
    void lower(Variant& variant);
    // Notes where it runs. Throws UserError if a back end is left with nothing to run, and warns if only some of CUDA's
    // architectures are: Device::best() passes over such a GPU.
    void require_code(Launcher& launcher) const;

private:
    // Leaves `why` null if all that is missing was declared to be.
    bool runs(const Launcher& launcher, const TargetName& target, const Unsupported*& why) const;
    void announce(const Kernel& kernel, const std::string& target) const;
    void add_images(Variant& variant, const TargetName& name);
    void add_with_fallbacks(Variant& variant, const TargetName& name, const Target& target);
    Image make_image(Variant& variant, const TargetName& name, const Target& target) const;

    std::string set_name_;
    std::vector<TargetName> targets_;
    std::FILE* trace_;
    std::map<std::pair<std::string, std::string>, Unsupported> gaps_;  // why a kernel cannot run on a target
};

}  // namespace cubex::detail::gen

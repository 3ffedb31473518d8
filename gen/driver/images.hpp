// Lowers and spells the variants of one launcher for every target, and remembers why a target lacks any.
#pragma once
#include <map>

#include "driver/options.hpp"
#include "ir/errors.hpp"
#include "launchers/kernel_set.hpp"

namespace cubex::detail::gen {

class ImageMaker {
public:
    explicit ImageMaker(const Options& options) : options_(options) {}

    // Those of a kernel with tiles: its oracle, and then the forms for each target.
    std::vector<Kernel> forms_of(Kernel kernel);

    // Gives the variant its plan and its images.
    void lower(Variant& variant);

    // Notes where it runs. Throws UserError if a back end is left with nothing to run, and warns if only some of its
    // architectures are: Device::best() passes over such a device.
    void require_code(Launcher& launcher) const;

private:
    // Leaves `why` null if all that is missing was declared to be.
    bool runs(const Launcher& launcher, const Toolchain& target, const Unsupported*& why) const;

    const Options& options_;
    std::map<std::pair<std::string, const Toolchain*>, Unsupported> gaps_;  // why a kernel cannot run on a target
};

}  // namespace cubex::detail::gen
